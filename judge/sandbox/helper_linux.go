package sandbox

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

func helperRoles() map[string]func(args []string) error {
	return map[string]func([]string) error{
		superviseOnHost: superviseDescendants,
		enterJail:       becomeBubblewrap,
		superviseInJail: superviseJail,
	}
}

// superviseDescendants adopts orphans, so that none escapes by calling setsid.
func superviseDescendants([]string) error {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("adopting orphans: %w", err)
	}
	return supervise(inheritedChannel(), killDescendants)
}

// killDescendants works a generation at a time: each death hands us the next.
func killDescendants(group int) {
	_ = unix.Kill(-group, unix.SIGKILL) // The group may be empty.
	for {
		ended, err := unix.Wait4(-1, nil, unix.WNOHANG, nil)
		if err == unix.ECHILD {
			return
		}
		if ended > 0 {
			continue
		}
		var doomed []int
		for _, process := range listProcesses("/proc") {
			if process.parent == os.Getpid() && unix.Kill(process.pid, unix.SIGKILL) == nil {
				doomed = append(doomed, process.pid)
			}
		}
		if len(doomed) == 0 {
			return // What is left belongs to another user, as after sudo.
		}
		for _, pid := range doomed {
			_, _ = unix.Wait4(pid, nil, 0, nil)
		}
	}
}
