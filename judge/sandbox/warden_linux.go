package sandbox

import (
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// warden is a jail's first process, to which every orphan falls. A service's
// orphans fall to its keeper instead, which tells them from a command's.
type warden struct {
	runner
	// keepers holds a pidfd for each pid, since a pid can be used again.
	keepers map[int]int
}

func (w *warden) startKeeper() error {
	var stdin, stdout, stderr *os.File
	if err := w.files.receiveInto(&stdin, &stdout, &stderr); err != nil {
		return err
	}
	defer stdin.Close()
	defer stdout.Close()
	defer stderr.Close()
	var pidfd int
	pid, err := syscall.ForkExec(selfInside, []string{selfInside, keepService, w.bash}, &syscall.ProcAttr{
		Files: []uintptr{stdin.Fd(), stdout.Fd(), stderr.Fd()},
		Sys:   &syscall.SysProcAttr{Setsid: true, PidFD: &pidfd},
	})
	if err != nil {
		fmt.Fprintln(stderr, "cannot start the service:", err)
		return nil
	}
	w.keepers[pid] = pidfd
	return nil
}

func (w *warden) killAllButServices(int) {
	for pid, pidfd := range w.keepers {
		if unix.PidfdSendSignal(pidfd, 0, nil, 0) != nil {
			unix.Close(pidfd)
			delete(w.keepers, pid)
		}
	}
	if len(w.keepers) == 0 {
		killEveryone()
		return
	}
	// No fork outruns this. Whatever a command left descends from a child of
	// ours, and that child stays in the list, dead or alive, until we collect it.
	for {
		var doomed []int
		for _, process := range listProcesses("/proc") {
			if _, kept := w.keepers[process.pid]; process.parent == 1 && !kept {
				_ = unix.Kill(process.pid, unix.SIGKILL) // It is ours, so this cannot fail.
				doomed = append(doomed, process.pid)
			}
		}
		if len(doomed) == 0 {
			return
		}
		for _, pid := range doomed {
			_, _ = unix.Wait4(pid, nil, unix.WALL, nil)
		}
	}
}

// killEveryone signals the whole jail at once.
func killEveryone() {
	_ = unix.Kill(-1, unix.SIGKILL) // There may be no one.
	for {
		if _, err := unix.Wait4(-1, nil, unix.WALL, nil); err == unix.ECHILD {
			return
		}
	}
}
