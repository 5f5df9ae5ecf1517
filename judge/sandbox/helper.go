package sandbox

import (
	"encoding/gob"
	"fmt"
	"net"
	"os"
	"os/signal"
	"syscall"
)

// The first arguments that make this executable a helper. The path of bash follows.
const (
	superviseOnHost = "__sandbox-supervise"
	keepService     = "__sandbox-keep"
)

// helperInstalled guards against starting a copy of a program that would run
// its own main, or all its tests, in place of the helper.
var helperInstalled bool

// Helper must be the first call in main and in TestMain. In a process that a
// sandbox started as its helper, it does that work and exits. In any other, it
// returns at once.
func Helper() {
	helperInstalled = true
	if len(os.Args) < 3 {
		return
	}
	role, ok := helperRoles()[os.Args[1]]
	if !ok {
		return
	}
	if err := role(os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		syscall.Exit(1)
	}
	// os.Exit would run the slow exit hooks of race and coverage builds.
	syscall.Exit(0)
}

// request asks the helper to run one command. The command's output file
// arrives beside it, on the file channel.
type request struct {
	// Listen asks instead for a listening loopback socket, on the file channel.
	Listen bool
	// Keep asks instead for a service's keeper, whose three standard files arrive.
	Keep   bool
	Script string
	Dir    string
	Env    []string
}

// Exit codes, as a shell reports them.
const (
	cannotExecute = 126
	signalled     = 128
	killed        = signalled + int(syscall.SIGKILL)
)

// runner is the helper's end of a supervisor.
type runner struct {
	files fileChannel
	bash  string
	// sweep ends whatever a command left running.
	sweep func(group int)
	// keep starts a keeper. Only a jail is asked to.
	keep func() error
}

// supervise answers each request on stdin with an exit code on stdout, after
// the sweep. The end of stdin, which also comes when the judge dies, ends the
// current command and the loop.
func (h runner) supervise() error {
	// A command that signals its parent must not end it.
	signal.Notify(make(chan os.Signal, 1))

	requests := make(chan request)
	hungUp := make(chan struct{})
	go func() {
		defer close(hungUp)
		for decoder := gob.NewDecoder(os.Stdin); ; {
			var next request
			if decoder.Decode(&next) != nil {
				return
			}
			requests <- next
		}
	}()

	replies := gob.NewEncoder(os.Stdout)
	answer := func(r request) error {
		if r.Listen {
			return sendListener(h.files)
		}
		if r.Keep {
			return h.keep()
		}
		output, err := h.files.receive()
		if err != nil {
			return err
		}
		return replies.Encode(h.execute(r, output, hungUp))
	}
	for {
		select {
		case <-hungUp:
			return nil
		case next := <-requests:
			if err := answer(next); err != nil {
				return err
			}
		}
	}
}

func sendListener(files fileChannel) error {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return err
	}
	defer listener.Close()
	socket, err := listener.File()
	if err != nil {
		return err
	}
	defer socket.Close()
	return files.send(socket)
}

func (h runner) execute(r request, output *os.File, abort <-chan struct{}) int {
	defer output.Close()
	pid, err := r.start(h.bash, output)
	if err != nil {
		fmt.Fprintln(output, "cannot start bash:", err)
		return cannotExecute
	}
	ended := make(chan int, 1)
	go func() { ended <- reapUntil(pid) }()
	defer h.sweep(pid)
	select {
	case code := <-ended:
		return code
	case <-abort:
		_ = syscall.Kill(pid, syscall.SIGKILL) // It may have just ended.
		return <-ended
	}
}

func (r request) start(bash string, output *os.File) (int, error) {
	nothing, err := os.Open(os.DevNull)
	if err != nil {
		return 0, err
	}
	defer nothing.Close()
	return syscall.ForkExec(bash, []string{"bash", "-c", "--", r.Script}, &syscall.ProcAttr{
		Dir:   r.Dir,
		Env:   r.Env,
		Files: []uintptr{nothing.Fd(), output.Fd(), output.Fd()},
		Sys:   &syscall.SysProcAttr{Setsid: true},
	})
}

// reapUntil collects ended children, adopted ones too, and returns pid's exit code.
func reapUntil(pid int) int {
	for {
		var status syscall.WaitStatus
		ended, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case err == syscall.ECHILD:
			return killed
		case ended != pid:
		case status.Signaled():
			return signalled + int(status.Signal())
		default:
			return status.ExitStatus()
		}
	}
}
