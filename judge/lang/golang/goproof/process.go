package goproof

import (
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// process is one start of a test's executable.
type process struct {
	args, env []string
	dir       string
	timeout   time.Duration
	// memory, when set, is the most bytes that it may hold.
	memory int64
}

// exit is how a process ended.
type exit struct {
	// code is negative when a signal ended it.
	code              int
	timedOut, spawned bool
	// memory is the most that it was seen to hold.
	memory int64
}

// run ends the process and all in its group before it returns.
func (p process) run(read func(output io.Reader)) (exit, error) {
	output, input, err := os.Pipe()
	if err != nil {
		return exit{}, err
	}
	defer output.Close()
	command := exec.Command(p.args[0], p.args[1:]...)
	command.Dir, command.Stdout, command.Stderr, command.SysProcAttr = p.dir, input, input, ownGroup()
	command.Env = append(command.Environ(), p.env...)
	err = command.Start()
	input.Close()
	if err != nil {
		return exit{}, err
	}
	pid := command.Process.Pid
	drained, waited := make(chan struct{}), make(chan bool)
	go func() {
		read(output)
		close(drained)
	}()
	go func() {
		hadChildren := awaitChildren(pid)
		_ = command.Wait() // The state has the exit code.
		waited <- hadChildren
	}()

	var ended exit
	deadline, checks := time.After(p.timeout), time.Tick(50*time.Millisecond)
	for running := true; running; {
		select {
		case <-deadline:
			ended.timedOut = true
			_ = command.Process.Kill() // It may have ended just now.
		case <-checks:
			if ended.memory = max(ended.memory, residentBytes(pid)); p.memory > 0 && ended.memory > p.memory {
				_ = command.Process.Kill() // Likewise.
			}
		case hadChildren := <-waited:
			leftChildren := syscall.Kill(-pid, syscall.SIGKILL) == nil
			ended.spawned, running = hadChildren || leftChildren, false
		}
	}
	ended.code = command.ProcessState.ExitCode()
	// A process that left the group may hold the pipe open.
	err = output.SetReadDeadline(time.Now().Add(time.Second))
	<-drained
	return ended, err
}
