package sandbox

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

func helperRoles() map[string]func(args []string) error {
	return map[string]func([]string) error{
		superviseOnHost: superviseDescendants,
		keepService:     keepDescendants,
		enterJail:       becomeBubblewrap,
		enterContainer:  becomeSupervisor,
		superviseInJail: superviseJail,
	}
}

// adoptOrphans lets no descendant escape by calling setsid.
func adoptOrphans() error {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("adopting orphans: %w", err)
	}
	return nil
}

func superviseDescendants(args []string) error {
	if err := adoptOrphans(); err != nil {
		return err
	}
	return runner{files: inheritedChannel(channelDescriptor), bash: args[0], sweep: killDescendants}.supervise()
}

func keepDescendants(args []string) error {
	if err := errors.Join(adoptOrphans(), forbidInspection()); err != nil {
		return err
	}
	return keep(args[0], signalDescendants)
}

func signalDescendants(_ int, signal unix.Signal) {
	offspring := map[int][]int{}
	for _, process := range listProcesses("/proc") {
		offspring[process.parent] = append(offspring[process.parent], process.pid)
	}
	for queue := offspring[os.Getpid()]; len(queue) > 0; queue = queue[1:] {
		_ = unix.Kill(queue[0], signal) // It may have just ended.
		queue = append(queue, offspring[queue[0]]...)
		delete(offspring, queue[0])
	}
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
