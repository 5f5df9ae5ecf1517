//go:build !linux

package sandbox

import "syscall"

func helperRoles() map[string]func(args []string) error {
	return map[string]func([]string) error{
		superviseOnHost: func(args []string) error {
			killGroup := func(group int) { signalGroup(group, syscall.SIGKILL) }
			return runner{files: inheritedChannel(channelDescriptor), bash: args[0], sweep: killGroup}.supervise()
		},
		keepService: func(args []string) error { return keep(args[0], signalGroup) },
	}
}

// signalGroup misses a child that left the group: only Linux lets us adopt those.
func signalGroup(group int, signal syscall.Signal) {
	_ = syscall.Kill(-group, signal) // The group may be empty.
}
