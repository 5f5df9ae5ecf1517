//go:build !linux

package jsproof

import "syscall"

// ownGroup makes a process lead a group.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
