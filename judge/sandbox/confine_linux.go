package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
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
	if err := giveWay(); err != nil {
		return err
	}
	if os.Geteuid() == 0 {
		if err := protectDevices(); err != nil {
			return fmt.Errorf("making /dev read-only, which needs Linux 5.12 or later: %w", err)
		}
	}
	// Bubblewrap passes on every open file, even those that the judge itself inherited.
	if err := closeOnExec(channelDescriptor + 1); err != nil {
		return err
	}
	return unix.Exec(command[0], command, nil)
}

// giveWay puts the program that this thread becomes behind the judge, in the
// queue for processors and for memory.
func giveWay() error {
	runtime.LockOSThread() // A priority belongs to one thread.
	const niceness = 10
	_ = unix.Setpriority(unix.PRIO_PROCESS, 0, niceness) // It fails when the judge is nicer still.
	// Should memory run out between two looks of the watchdog, commands die first.
	return os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
}

func closeOnExec(first uint) error {
	if err := unix.CloseRange(first, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return fmt.Errorf("closing inherited files, which needs Linux 5.12 or later: %w", err)
	}
	return nil
}

// protectDevices keeps commands from changing the mode of the host's /dev/null
// and its like, which they own when the judge is root. The devices still work.
func protectDevices() error {
	return unix.MountSetattr(unix.AT_FDCWD, "/dev", unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
}

// Where the kernel has a limit, it lies above ours, so that the watchdog sees ours passed and can name it.
const spareThreads, spareBytes = 256, 1 << 20

func (l Limits) kernelThreads() int { return l.Processes + spareThreads }

// kernelMemory leaves room for what the kernel holds on a command's behalf.
func (l Limits) kernelMemory() int64 { return int64(l.Memory + l.Memory/4 + 64<<20) }

// jailArguments are the last arguments of superviseJail. No threads means no limit on them.
func jailArguments(threads int, limits Limits) []string {
	return []string{strconv.Itoa(threads), strconv.FormatInt(int64(limits.Disk)+spareBytes, 10)}
}

// superviseJail is the jail's first process. Its arguments are the path of
// bash, the descriptor of the file channel, and jailArguments.
func superviseJail(args []string) error {
	// Anywhere else, its sweep would end all the user's processes.
	if os.Getpid() != 1 || len(args) != 4 {
		return errors.New("only the sandbox may start " + superviseInJail)
	}
	descriptor, descriptorErr := strconv.Atoi(args[1])
	threads, threadsErr := strconv.ParseUint(args[2], 10, 64)
	fileSize, fileSizeErr := strconv.ParseUint(args[3], 10, 64)
	if err := errors.Join(descriptorErr, threadsErr, fileSizeErr, confine(threads, fileSize)); err != nil {
		return err
	}
	w := &warden{runner: runner{files: inheritedChannel(descriptor), bash: args[0]}, keepers: map[int]int{}}
	w.sweep, w.keep = w.killAllButServices, w.startKeeper
	if err := handOutInstruments(w.files); err != nil {
		return err
	}
	return w.supervise()
}

func confine(threads, fileSize uint64) error {
	unix.Umask(0o022)
	return errors.Join(
		forbidInspection(),
		lowerLimit(unix.RLIMIT_NPROC, cmp.Or(threads, unix.RLIM_INFINITY)),
		lowerLimit(unix.RLIMIT_FSIZE, fileSize),
		// Unlike 0, 1 also keeps dumps from the host's crash handler.
		lowerLimit(unix.RLIMIT_CORE, 1),
		// No command may win back its place in the queue.
		lowerLimit(unix.RLIMIT_NICE, 0), lowerLimit(unix.RLIMIT_RTPRIO, 0),
		filterSystemCalls(),
	)
}

// forbidInspection keeps commands, which run as the same user, from tracing this process or opening its files.
func forbidInspection() error { return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) }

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
	proc, err := os.Open("/proc")
	if err != nil {
		return err
	}
	instruments := []*os.File{os.NewFile(uintptr(self), "pidfd"), proc}
	// A table shows the namespace of whoever opened it.
	for _, kind := range systemVKinds {
		table, err := os.Open("/proc/sysvipc/" + kind.name)
		if errors.Is(err, os.ErrNotExist) {
			table, err = os.Open(os.DevNull) // This kernel has no System V memory.
		}
		if err != nil {
			return err
		}
		instruments = append(instruments, table)
	}
	for _, file := range instruments {
		if err := errors.Join(files.send(file), file.Close()); err != nil {
			return err
		}
	}
	return nil
}
