//go:build !linux

package goproof

import "syscall"

// seesProcesses is not set, as only Linux shows a process's children and memory in files.
const seesProcesses = false

func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func awaitChildren(int) bool { return false }

func residentBytes(int) int64 { return 0 }
