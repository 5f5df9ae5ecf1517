package sandbox

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// stopGrace is how long a service has between SIGTERM and SIGKILL.
const stopGrace = 5 * time.Second

// Service is a started command, with every process that comes of it. A helper
// process, its keeper, holds them together.
type Service struct {
	code int
	// exited is closed when the script has ended, and gone when the keeper has.
	exited, gone chan struct{}
	stop         func()
}

// startService has spawn start a keeper with the given standard files.
func startService(r request, output io.Writer, spawn func(stdin, stdout, stderr *os.File) error) (*Service, error) {
	stdin, lifeline, inErr := os.Pipe()
	status, stdout, outErr := os.Pipe()
	log, stderr, logErr := os.Pipe()
	err := errors.Join(inErr, outErr, logErr)
	if err == nil {
		err = spawn(stdin, stdout, stderr)
	}
	closeAll(stdin, stdout, stderr)
	if err != nil {
		closeAll(lifeline, status, log)
		return nil, err
	}

	s := &Service{code: killed, exited: make(chan struct{}), gone: make(chan struct{})}
	var lines sync.WaitGroup
	// A keeper that hears nothing, or a log that is lost, shows in the service's health.
	lines.Go(func() { _ = gob.NewEncoder(lifeline).Encode(r) })
	lines.Go(func() { _ = drain(output, log) })
	go s.follow(status)
	s.stop = sync.OnceFunc(func() {
		lifeline.Close()
		_ = status.SetReadDeadline(time.Now().Add(stopGrace + patience)) // Pipes support deadlines.
		<-s.gone
		_ = log.SetReadDeadline(time.Now().Add(outputGrace))
		lines.Wait()
		closeAll(status, log)
	})
	return s, nil
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		file.Close()
	}
}

// follow reads the one byte that a keeper writes: the script's exit code.
func (s *Service) follow(status io.Reader) {
	code := make([]byte, 1)
	if _, err := status.Read(code); err == nil {
		s.code = int(code[0])
	}
	close(s.exited)
	_, _ = io.Copy(io.Discard, status) // It ends with the keeper.
	close(s.gone)
}

// Exited gives the script's exit code once it has one. A daemon that it started may run on.
func (s *Service) Exited() (code int, exited bool) {
	if !isClosed(s.exited) {
		return 0, false
	}
	return s.code, true
}

// Lost is true when the service was stopped, or went down with a command that passed a limit.
func (s *Service) Lost() bool { return isClosed(s.gone) }

// Stop ends the service's processes, and returns when all its output is written.
// Closing the session does the same.
func (s *Service) Stop() { s.stop() }

func isClosed(channel <-chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}

// keep is the keeper. It runs the request on stdin, and at the end of stdin,
// which also comes when the judge dies, stops whatever is left of it.
func keep(bash string, signalAll func(group int, signal syscall.Signal)) error {
	signal.Notify(make(chan os.Signal, 1))
	var r request
	if err := gob.NewDecoder(os.Stdin).Decode(&r); err != nil {
		return err
	}
	pid, err := r.start(bash, os.Stderr)
	if err != nil {
		return fmt.Errorf("cannot start bash: %w", err)
	}
	empty := make(chan struct{})
	go func() {
		defer close(empty)
		_, _ = os.Stdout.Write([]byte{byte(reapUntil(pid))}) // The judge may be gone.
		const nobody = 0
		reapUntil(nobody)
	}()
	_, _ = io.Copy(io.Discard, os.Stdin) // Any end will do.

	// A database that is killed outright leaves locks and shared memory behind.
	signalAll(pid, syscall.SIGTERM)
	const kills, pause = 100, 20 * time.Millisecond
	wait := stopGrace
	for range kills {
		select {
		case <-empty:
			return nil
		case <-time.After(wait):
			signalAll(pid, syscall.SIGKILL)
			wait = pause
		}
	}
	return nil // What is left belongs to another user, as after sudo.
}
