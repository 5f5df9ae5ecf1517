package sandbox

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

func TestTheSystemCallFilterDecides(t *testing.T) {
	const native, allow, deny = unix.AUDIT_ARCH_X86_64, unix.SECCOMP_RET_ALLOW, unix.SECCOMP_RET_ERRNO
	machine, err := bpf.NewVM(systemCallFilter(native))
	require.NoError(t, err)
	for name, c := range map[string]struct {
		architecture, number, argument uint32
		want                           int
	}{
		"read":                 {native, unix.SYS_READ, unix.AF_VSOCK, allow},
		"internet socket":      {native, unix.SYS_SOCKET, unix.AF_INET, allow},
		"hypervisor socket":    {native, unix.SYS_SOCKET, unix.AF_VSOCK, deny | int(unix.EAFNOSUPPORT)},
		"thread":               {native, unix.SYS_CLONE, unix.CLONE_THREAD, allow},
		"user namespace":       {native, unix.SYS_CLONE, unix.CLONE_NEWUSER | unix.CLONE_NEWNS, deny | int(unix.EPERM)},
		"keyring":              {native, unix.SYS_KEYCTL, 0, deny | int(unix.ENOSYS)},
		"another architecture": {unix.AUDIT_ARCH_I386, unix.SYS_READ, 0, deny | int(unix.ENOSYS)},
		"x32":                  {native, 0x40000000 | unix.SYS_SOCKET, unix.AF_INET, deny | int(unix.ENOSYS)},
	} {
		// The interpreter, unlike the kernel, loads words in network order.
		call, err := binary.Append(nil, binary.BigEndian, []uint32{c.number, c.architecture, 0, 0, c.argument})
		require.NoError(t, err)
		answer, err := machine.Run(call)
		require.NoError(t, err)
		assert.Equal(t, c.want, answer, name)
	}
}
