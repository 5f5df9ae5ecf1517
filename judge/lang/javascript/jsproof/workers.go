package jsproof

import (
	"bufio"
	"encoding/json"
	"io"
	"net"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// mostRuns bounds the memory that a worker's finished runs hold on to.
const mostRuns = 150

// workers has Jest or Vitest, the host, keep one worker for as long as it serves.
type workers struct {
	// requests asks the host for a worker, and ended gives its word on each that has ended.
	requests *json.Encoder
	ended    chan string
	joined   chan net.Conn
	launches []*launch
	current  *worker
	// coldest is the longest that a worker's first run has taken to finish.
	coldest time.Duration
}

// worker is a process that runs one trial after another.
type worker struct {
	conn  net.Conn
	lines *bufio.Scanner
	// kind is the Worker of the launches that it can run.
	kind int
	// rewritten counts the rewritten files that there were when it started.
	rewritten int
	pid, runs int
	children  []int
}

func newWorkers(listener net.Listener, launches []*launch, fromHost *json.Decoder, toHost io.Writer) *workers {
	w := &workers{requests: json.NewEncoder(toHost), ended: make(chan string), joined: make(chan net.Conn), launches: launches}
	go func() {
		defer close(w.ended)
		for failure := ""; fromHost.Decode(&failure) == nil; {
			w.ended <- failure
		}
	}()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			w.joined <- conn
		}
	}()
	return w
}

// start leaves no current worker when the host could not start one, and says why.
func (w *workers) start(l *launch, o order) (why string, err error) {
	if err := w.requests.Encode(struct {
		Worker, Runs int
		Rewritten    map[string]string
	}{l.Worker, mostRuns, o.Rewritten}); err != nil {
		return "", err
	}
	select {
	case failure := <-w.ended:
		return failure, nil
	case conn := <-w.joined:
		w.current = &worker{conn: conn, lines: scanRecords(conn), kind: l.Worker, rewritten: len(o.Rewritten)}
		w.current.lines.Scan()
		w.current.pid, err = strconv.Atoi(w.current.lines.Text())
		return "", err
	}
}

func (w *workers) run(l *launch, o order, timeout time.Duration) (*report, error) {
	if c := w.current; c != nil && (l.fresh || c.kind != l.Worker || c.rewritten != len(o.Rewritten) || c.runs >= mostRuns) {
		w.retire()
	}
	if w.current == nil {
		if why, err := w.start(l, o); err != nil || w.current == nil {
			return &report{uncaught: why}, err
		}
		timeout += w.coldest
	}
	c, started := w.current, time.Now()
	o.Launch = slices.Index(w.launches, l)
	if err := c.conn.SetDeadline(started.Add(timeout)); err != nil {
		return nil, err
	}
	// A worker that takes no order has died or hangs, and reading will show which.
	_ = o.send(c.conn)
	seen := o.collect(c.lines)
	l.usesPackages = l.usesPackages || seen.installed
	c.children = slices.DeleteFunc(append(c.children, seen.children...), func(pid int) bool { return slices.Contains(seen.gone, pid) })
	if c.runs++; !seen.done {
		w.retire()
	} else if c.runs == 1 {
		w.coldest = max(w.coldest, time.Since(started))
	}
	return seen, nil
}

// retire ends the current worker, and what its tests have left running.
func (w *workers) retire() {
	if w.current == nil {
		return
	}
	for _, pid := range append(w.current.children, w.current.pid) {
		if pid > 1 {
			_, _ = syscall.Kill(-pid, syscall.SIGKILL), syscall.Kill(pid, syscall.SIGKILL)
		}
	}
	_ = w.current.conn.Close()
	w.current = nil
	<-w.ended
}
