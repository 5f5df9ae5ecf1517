package sandbox

import (
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// The first arguments that make this executable a part of the jail.
const (
	enterJail       = "__sandbox-enter"
	superviseInJail = "__sandbox-init"
)

// becomeBubblewrap does what bubblewrap cannot, then turns into it.
func becomeBubblewrap(command []string) error {
	// Should memory run out between two looks of the watchdog, commands die first.
	if err := os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0); err != nil {
		return err
	}
	if os.Geteuid() == 0 {
		if err := protectDevices(); err != nil {
			return fmt.Errorf("making /dev read-only, which needs Linux 5.12 or later: %w", err)
		}
	}
	// Bubblewrap passes on every open file, even those that the judge itself inherited.
	if err := unix.CloseRange(channelDescriptor+1, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return fmt.Errorf("closing inherited files, which needs Linux 5.12 or later: %w", err)
	}
	return unix.Exec(command[0], command, nil)
}

// protectDevices keeps commands from changing the mode of the host's /dev/null
// and its like, which they own when the judge is root. The devices still work.
func protectDevices() error {
	return unix.MountSetattr(unix.AT_FDCWD, "/dev", unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
}

// superviseJail is the jail's first process. Its arguments are the process and disk limits.
func superviseJail(args []string) error {
	// Anywhere else, killEveryone would end all the user's processes.
	if os.Getpid() != 1 || len(args) != 2 {
		return errors.New("only the sandbox may start " + superviseInJail)
	}
	processes, processesErr := strconv.ParseUint(args[0], 10, 64)
	disk, diskErr := strconv.ParseUint(args[1], 10, 64)
	files := inheritedChannel()
	if err := errors.Join(processesErr, diskErr, confine(processes, disk)); err != nil {
		return err
	}
	if err := handOutInstruments(files); err != nil {
		return err
	}
	return supervise(files, killEveryone)
}

func confine(processes, disk uint64) error {
	unix.Umask(0o022)
	// The kernel's limits lie above ours, so that the watchdog sees ours passed and can name it.
	const spareThreads, spareBytes = 256, 1 << 20
	return errors.Join(
		// Commands run as the same user, but must not trace this process or open its files.
		unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0),
		lowerLimit(unix.RLIMIT_NPROC, processes+spareThreads),
		lowerLimit(unix.RLIMIT_FSIZE, disk+spareBytes),
		// Unlike 0, 1 also keeps dumps from the host's crash handler.
		lowerLimit(unix.RLIMIT_CORE, 1),
		filterSystemCalls(),
	)
}

func lowerLimit(resource int, value uint64) error {
	var limit unix.Rlimit
	if err := unix.Getrlimit(resource, &limit); err != nil {
		return err
	}
	value = min(value, limit.Max)
	return unix.Setrlimit(resource, &unix.Rlimit{Cur: value, Max: value})
}

// handOutInstruments sends the files of a jail, in the order of its fields.
func handOutInstruments(files fileChannel) error {
	self, err := unix.PidfdOpen(os.Getpid(), 0)
	if err != nil {
		return fmt.Errorf("pidfd_open: %w", err)
	}
	proc, procErr := os.Open("/proc")
	segments, segmentsErr := os.Open("/proc/sysvipc/shm")
	if errors.Is(segmentsErr, os.ErrNotExist) {
		segments, segmentsErr = os.Open(os.DevNull) // This kernel has no System V memory.
	}
	if err := errors.Join(procErr, segmentsErr); err != nil {
		return err
	}
	for _, file := range []*os.File{os.NewFile(uintptr(self), "pidfd"), proc, segments} {
		if err := errors.Join(files.send(file), file.Close()); err != nil {
			return err
		}
	}
	return nil
}

// killEveryone signals the whole jail at once, so that no fork outruns it.
func killEveryone(int) {
	_ = unix.Kill(-1, unix.SIGKILL) // There may be no one.
	for {
		if _, err := unix.Wait4(-1, nil, unix.WALL, nil); err == unix.ECHILD {
			return
		}
	}
}
