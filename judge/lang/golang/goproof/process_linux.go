package goproof

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// seesProcesses is set where awaitChildren can tell.
const seesProcesses = true

// ownGroup also ends the test with the shim, as a signal to the command's group misses it.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// awaitChildren waits for a process to end, and reports whether it had waited
// for others. The kernel counts their page faults until it is reaped itself.
func awaitChildren(pid int) bool {
	const childFaults = 11
	for {
		if err := unix.Waitid(unix.P_PID, pid, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil); !errors.Is(err, unix.EINTR) {
			return statField(pid, childFaults) > 0
		}
	}
}

func residentBytes(pid int) int64 {
	const residentPages = 24
	return statField(pid, residentPages) * int64(os.Getpagesize())
}

// statField numbers fields as proc_pid_stat(5) does. It is 0 for a process that is gone.
func statField(pid, number int) int64 {
	const firstAfterName = 3
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if number-firstAfterName >= len(fields) {
		return 0
	}
	value, _ := strconv.ParseInt(string(fields[number-firstAfterName]), 10, 64)
	return value
}
