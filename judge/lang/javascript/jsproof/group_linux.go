package jsproof

import "syscall"

// ownGroup makes a process lead a group, and die with this one.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
