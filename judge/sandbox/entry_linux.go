package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

const (
	// enterContainer is the first argument of a container's first process.
	enterContainer = "__sandbox-contain"
	// leaveRootVar asks the code in unshare_linux.go for a user namespace.
	leaveRootVar = "LATTICE_SANDBOX_LEAVE_ROOT"

	doorFolder = "door"
	doorName   = "socket"
	doorInside = "/lattice/" + doorFolder
)

// becomeSupervisor does what an engine cannot, then turns into the jail's first
// process. Its arguments are jailArguments, and the command that starts this executable.
func becomeSupervisor(args []string) error {
	if os.Getpid() != 1 || len(args) < 3 {
		return errors.New("only the sandbox may start " + enterContainer)
	}
	bash, err := exec.LookPath("bash")
	if _, shErr := os.Stat("/bin/sh"); err != nil || shErr != nil {
		return errors.New("an image needs /bin/sh, and bash on its PATH")
	}
	if err := errors.Join(giveWay(), leaveRoot()); err != nil {
		return err
	}
	_ = os.Chmod("/dev/pts/ptmx", 0o666) // Podman's has no rights at all. Docker's needs no change.
	ends, err := callAtDoor()
	if err != nil {
		return fmt.Errorf("reaching the judge, which must run on the engine's own host: %w", err)
	}
	defer ends.close()
	channel := int(ends.files.Fd())
	err = errors.Join(unix.Dup2(int(ends.requests.Fd()), 0), unix.Dup2(int(ends.replies.Fd()), 1), closeOnExec(3))
	if _, keepErr := unix.FcntlInt(uintptr(channel), unix.F_SETFD, 0); err != nil || keepErr != nil {
		return errors.Join(err, keepErr)
	}
	// Starting afresh drops the capabilities that came with the user namespace.
	limits, self := args[:2], args[2:]
	return unix.Exec(self[0], slices.Concat(self, []string{superviseInJail, bash, strconv.Itoa(channel)}, limits), nil)
}

// leaveRoot makes the container's root an ordinary user, who owns the same
// files. Postgres, for one, refuses to run as root.
func leaveRoot() error {
	if os.Getenv(leaveRootVar) == "" {
		return nil
	}
	for _, setting := range [][2]string{{"setgroups", "deny"}, {"gid_map", userID + " 0 1"}, {"uid_map", userID + " 0 1"}} {
		if os.Geteuid() == 0 {
			return errors.New("the container cannot make a user namespace: allow them, and build Lattice with cgo")
		}
		if err := os.WriteFile("/proc/self/"+setting[0], []byte(setting[1]), 0); err != nil {
			return fmt.Errorf("becoming an ordinary user: %w", err)
		}
	}
	return nil
}

func callAtDoor() (ends helperEnds, err error) {
	descriptor, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return ends, err
	}
	channel := inheritedChannel(descriptor)
	defer channel.socket.Close()
	if err := unix.Connect(descriptor, &unix.SockaddrUnix{Name: doorInside + "/" + doorName}); err != nil {
		return ends, err
	}
	err = channel.receiveInto(&ends.requests, &ends.replies, &ends.files)
	return ends, err
}
