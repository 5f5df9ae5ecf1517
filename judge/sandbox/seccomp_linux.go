package sandbox

import (
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// deniedCalls reach past the namespaces or the limits. Each fails as it does on
// a system without the feature, so that programs take their usual fallback.
var deniedCalls = map[uint32]unix.Errno{
	// The judge's keyrings.
	unix.SYS_ADD_KEY: unix.ENOSYS, unix.SYS_KEYCTL: unix.ENOSYS, unix.SYS_REQUEST_KEY: unix.ENOSYS,
	// They make calls, or take flags, that this filter would not see.
	unix.SYS_IO_URING_SETUP: unix.ENOSYS, unix.SYS_CLONE3: unix.ENOSYS,
	// Common ways into the kernel, and of no use to a build.
	unix.SYS_BPF: unix.ENOSYS, unix.SYS_PERF_EVENT_OPEN: unix.ENOSYS, unix.SYS_USERFAULTFD: unix.ENOSYS,
	// It fills a disk faster than any watchdog looks.
	unix.SYS_FALLOCATE: unix.EOPNOTSUPP,
}

var architectures = map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}

func systemCallFilter(architecture uint32) []bpf.Instruction {
	// Offsets in struct seccomp_data, and the bit that marks x32's own numbers.
	const numberAt, architectureAt, firstArgumentAt, x32 = 0, 4, 16, 0x40000000
	var program []bpf.Instruction
	load := func(offset uint32) { program = append(program, bpf.LoadAbsolute{Off: offset, Size: 4}) }
	answerIf := func(test bpf.JumpTest, value, answer uint32) {
		program = append(program, bpf.JumpIf{Cond: test, Val: value, SkipFalse: 1}, bpf.RetConstant{Val: answer})
	}
	failure := func(errno unix.Errno) uint32 { return unix.SECCOMP_RET_ERRNO | uint32(errno) }

	load(architectureAt)
	answerIf(bpf.JumpNotEqual, architecture, failure(unix.ENOSYS))
	load(numberAt)
	answerIf(bpf.JumpGreaterOrEqual, x32, failure(unix.ENOSYS))
	for number, errno := range deniedCalls {
		answerIf(bpf.JumpEqual, number, failure(errno))
	}
	refuseIf := func(call uint32, test bpf.JumpTest, firstArgument uint32, errno unix.Errno) {
		load(numberAt)
		program = append(program, bpf.JumpIf{Cond: bpf.JumpEqual, Val: call, SkipFalse: 3})
		load(firstArgumentAt)
		answerIf(test, firstArgument, failure(errno))
	}
	// A virtual machine's socket to its host ignores network namespaces.
	refuseIf(unix.SYS_SOCKET, bpf.JumpEqual, unix.AF_VSOCK, unix.EAFNOSUPPORT)
	// In a user namespace of its own, a command could mount what no limit counts.
	refuseIf(unix.SYS_CLONE, bpf.JumpBitsSet, unix.CLONE_NEWUSER, unix.EPERM)
	refuseIf(unix.SYS_UNSHARE, bpf.JumpBitsSet, unix.CLONE_NEWUSER, unix.EPERM)
	return append(program, bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW})
}

// filterSystemCalls binds every thread of this process, and all that they start.
func filterSystemCalls() error {
	architecture, ok := architectures[runtime.GOARCH]
	if !ok {
		return fmt.Errorf("the sandbox runs on amd64 and arm64, not %s", runtime.GOARCH)
	}
	raw, err := bpf.Assemble(systemCallFilter(architecture))
	if err != nil {
		return err
	}
	filter := make([]unix.SockFilter, len(raw))
	for i, instruction := range raw {
		filter[i] = unix.SockFilter{Code: instruction.Op, Jt: instruction.Jt, Jf: instruction.Jf, K: instruction.K}
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	const flags = unix.SECCOMP_FILTER_FLAG_TSYNC | unix.SECCOMP_FILTER_FLAG_TSYNC_ESRCH
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return fmt.Errorf("seccomp: %w", errno)
	}
	return nil
}
