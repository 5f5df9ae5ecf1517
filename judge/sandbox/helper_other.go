//go:build !linux

package sandbox

import "syscall"

func helperRoles() map[string]func(args []string) error {
	return map[string]func([]string) error{
		superviseOnHost: func([]string) error { return supervise(inheritedChannel(), killGroup) },
	}
}

// killGroup misses a child that left the group: only Linux lets us adopt those.
func killGroup(group int) {
	_ = syscall.Kill(-group, syscall.SIGKILL) // The group may be empty.
}
