package jsproof

import "runtime"

// Starting node takes about three times as long as a small test.
const mostSpares = 3

// spares keeps processes ahead, so that node starts while other trials run.
type spares struct {
	launch  *launch
	waiting []*process
}

func (s *spares) take(l *launch, dir string) (*process, error) {
	if s.launch != l {
		s.close()
	}
	// They grow by one a trial, as all are wasted when the next is in another file.
	wanted := 1 + min(len(s.waiting)+1, max(1, runtime.GOMAXPROCS(0)-1), mostSpares)
	for s.launch = l; len(s.waiting) < wanted; {
		p, err := start(l, dir)
		if err != nil {
			return nil, err
		}
		s.waiting = append(s.waiting, p)
	}
	p := s.waiting[0]
	s.waiting = s.waiting[1:]
	return p, nil
}

func (s *spares) close() {
	for _, p := range s.waiting {
		p.end()
	}
	*s = spares{}
}
