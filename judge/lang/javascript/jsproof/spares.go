package jsproof

import (
	"runtime"
	"time"
)

// Starting node takes about three times as long as a small test.
const mostSpares = 3

// spares gives each trial a process of its own. It keeps some ahead, so that
// node starts while other trials run.
type spares struct {
	// dir is the runner's folder.
	dir     string
	launch  *launch
	waiting []*process
}

func (s *spares) run(l *launch, o order, timeout time.Duration) (*report, error) {
	if s.launch != l {
		s.close()
	}
	// They grow by one a trial, as all are wasted when the next is in another file.
	wanted := 1 + min(len(s.waiting)+1, max(1, runtime.GOMAXPROCS(0)-1), mostSpares)
	for s.launch = l; len(s.waiting) < wanted; {
		p, err := start(l, s.dir)
		if err != nil {
			return nil, err
		}
		s.waiting = append(s.waiting, p)
	}
	p := s.waiting[0]
	s.waiting = s.waiting[1:]
	return p.run(o, timeout)
}

func (s *spares) close() {
	for _, p := range s.waiting {
		p.end()
	}
	s.launch, s.waiting = nil, nil
}
