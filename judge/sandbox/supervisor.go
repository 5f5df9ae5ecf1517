package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"time"
)

const (
	// patience is how long the judge waits for a helper to stop.
	patience = 5 * time.Second
	// outputGrace is how long it waits on a process that the host could not end
	// and that still holds the output.
	outputGrace = 100 * time.Millisecond
)

var errClosed = errors.New("the session is closed")

// supervisor is the judge's end of a helper process that runs commands.
type supervisor struct {
	process           *exec.Cmd
	lifeline, answers *os.File
	requests          *gob.Encoder
	replies           *gob.Decoder
	files             fileChannel
	complaints        bytes.Buffer
	// destroy, if set, ends the helper and all that it runs without asking it.
	destroy  func()
	stopOnce sync.Once
	stopped  bool
	// gone is closed when the process has ended.
	gone chan struct{}
}

// executable is the program to start as a helper.
func executable() (string, error) {
	if !helperInstalled {
		return "", errors.New("sandbox.Helper must be the first call in main or TestMain")
	}
	return os.Executable()
}

// helperEnds are the helper's ends of its lines to the judge.
type helperEnds struct{ requests, replies, files *os.File }

func (e helperEnds) close() {
	e.requests.Close()
	e.replies.Close()
	e.files.Close()
}

// startSupervisor starts a process that inherits its ends.
func startSupervisor(process *exec.Cmd) (*supervisor, error) {
	s, theirs, err := newSupervisor(process)
	if err != nil {
		return nil, err
	}
	defer theirs.close()
	process.Stdin, process.Stdout, process.ExtraFiles = theirs.requests, theirs.replies, []*os.File{theirs.files}
	return s, s.start()
}

// newSupervisor leaves it to the caller to start the process, and to get the ends to the helper.
func newSupervisor(process *exec.Cmd) (*supervisor, helperEnds, error) {
	s := &supervisor{process: process, gone: make(chan struct{})}
	var theirs helperEnds
	var channel fileChannel
	var faults [3]error
	theirs.requests, s.lifeline, faults[0] = os.Pipe()
	s.answers, theirs.replies, faults[1] = os.Pipe()
	s.files, channel, faults[2] = newFileChannel()
	theirs.files = channel.socket
	if err := errors.Join(faults[:]...); err != nil {
		s.closeEnds()
		theirs.close()
		return nil, helperEnds{}, err
	}
	s.requests, s.replies = gob.NewEncoder(s.lifeline), gob.NewDecoder(s.answers)
	process.Stderr, process.WaitDelay = &s.complaints, cmp.Or(process.WaitDelay, patience)
	detach(process)
	return s, theirs, nil
}

// detach gives a helper nothing of the judge's environment, folder or terminal.
func detach(process *exec.Cmd) {
	process.Env, process.Dir = append([]string{}, process.Env...), "/"
	if process.SysProcAttr == nil {
		process.SysProcAttr = &syscall.SysProcAttr{}
	}
	// Ctrl-C is for the judge, which then ends the command in good order.
	process.SysProcAttr.Setsid = true
}

func (s *supervisor) closeEnds() {
	s.lifeline.Close()
	s.answers.Close()
	s.files.socket.Close()
}

// start reserves a thread for as long as the helper lives: to bubblewrap, the
// end of the thread that started it is the death of its parent.
func (s *supervisor) start() error {
	started := make(chan error)
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(s.gone)
		err := s.process.Start()
		if started <- err; err == nil {
			_ = s.process.Wait() // Its complaints say more than its exit code.
		}
	}()
	err := <-started
	if err != nil {
		s.stopped = true
		s.closeEnds()
	}
	return err
}

// stop ends the helper and whatever it runs, and waits for that.
func (s *supervisor) stop() {
	s.stopOnce.Do(func() {
		s.stopped = true
		if s.destroy != nil {
			s.destroy()
		}
		s.lifeline.Close()
		force := time.AfterFunc(s.process.WaitDelay, func() { _ = s.process.Process.Kill() })
		defer force.Stop()
		<-s.gone
		s.closeEnds()
	})
}

// fault stops a helper that has failed, and explains err in the helper's words.
func (s *supervisor) fault(err error) error {
	s.stop()
	if complaints := bytes.TrimSpace(s.complaints.Bytes()); len(complaints) > 0 {
		return errors.New(string(complaints))
	}
	return fmt.Errorf("the sandbox's helper stopped: %w", err)
}

// exceeded is the cause that ends a command's context when it passes a limit.
type exceeded string

func (e exceeded) Error() string { return string(e) }

func withTimeLimit(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if limit <= 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, limit, exceeded("time limit of "+limit.String()))
}

// ask sends a request, and the files that go with it.
func (s *supervisor) ask(r request, files ...*os.File) error {
	var err error
	for _, file := range files {
		err = cmp.Or(err, s.files.send(file))
	}
	if err == nil {
		err = s.requests.Encode(r)
	}
	if err != nil {
		return s.fault(err)
	}
	return nil
}

// run carries out one request. If ctx ends first, the supervisor is stopped.
func (s *supervisor) run(ctx context.Context, r request, output io.Writer) (Exit, error) {
	if ctx.Err() != nil {
		return interrupted(ctx)
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return Exit{}, err
	}
	defer reader.Close()
	err = s.ask(r, writer)
	writer.Close()
	if err != nil {
		return Exit{}, err
	}

	copied := make(chan error, 1)
	go func() { copied <- drain(output, reader) }()
	keep := context.AfterFunc(ctx, s.stop)
	var code int
	if err := s.replies.Decode(&code); err != nil {
		// Either ctx ended, or the command brought its supervisor down.
		s.stop()
		code = killed
	}
	finished := keep()
	if !finished {
		s.stop()
	}
	_ = reader.SetReadDeadline(time.Now().Add(outputGrace)) // Pipes support deadlines.
	if err := <-copied; err != nil {
		return Exit{}, fmt.Errorf("saving the command's output: %w", err)
	}
	if !finished {
		return interrupted(ctx)
	}
	return Exit{Code: code}, nil
}

func interrupted(ctx context.Context) (Exit, error) {
	if limit, ok := errors.AsType[exceeded](context.Cause(ctx)); ok {
		return Exit{Code: killed, Exceeded: string(limit)}, nil
	}
	return Exit{}, ctx.Err()
}

// drain copies a command's output until the pipe ends or its deadline passes.
func drain(output io.Writer, pipe *os.File) error {
	if output == nil {
		output = io.Discard
	}
	_, err := io.Copy(output, pipe)
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return drainRemainder(output, pipe)
	case err != nil:
		_, _ = io.Copy(io.Discard, pipe) // The command must not block on a full pipe.
	}
	return err
}

// drainRemainder takes what the pipe holds now, without waiting for more.
func drainRemainder(output io.Writer, pipe *os.File) error {
	raw, err := pipe.SyscallConn()
	if err != nil {
		return err
	}
	const largestPipe = 1 << 20
	remainder, length := make([]byte, largestPipe), 0
	// The read fails when the pipe is empty.
	if err := raw.Control(func(descriptor uintptr) { length, _ = syscall.Read(int(descriptor), remainder) }); err != nil || length <= 0 {
		return err
	}
	_, err = output.Write(remainder[:length])
	return err
}
