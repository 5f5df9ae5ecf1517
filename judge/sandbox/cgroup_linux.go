package sandbox

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const cgroupPrefix = "lattice-"

// adoptCgroup readies the cgroup that the operator delegates, if there is one,
// and clears what a crash left in it.
func adoptCgroup(parent string) error {
	if parent == "" {
		return nil
	}
	var system unix.Statfs_t
	if err := unix.Statfs(parent, &system); err != nil || system.Type != unix.CGROUP2_SUPER_MAGIC {
		return fmt.Errorf("%s is not a cgroup v2 folder", parent)
	}
	if members, err := os.ReadFile(filepath.Join(parent, "cgroup.procs")); err != nil || len(members) > 0 {
		return errors.Join(fmt.Errorf("%s must hold no process: name an empty cgroup beside the service's own", parent), err)
	}
	if err := os.WriteFile(filepath.Join(parent, "cgroup.subtree_control"), []byte("+memory +pids"), 0); err != nil {
		return fmt.Errorf("the memory and pids controllers must be delegated: %w", err)
	}
	for _, child := range children(parent) {
		// A young one may be about to get its process.
		if info, err := os.Stat(child); err == nil && strings.HasPrefix(info.Name(), cgroupPrefix) && time.Since(info.ModTime()) > time.Minute {
			_ = unix.Rmdir(child) // One that is in use stays.
		}
	}
	return nil
}

// cgroup holds one jail. A nil one limits nothing.
type cgroup struct{ folder *os.File }

func newCgroup(parent string, limits Limits) (*cgroup, error) {
	path := filepath.Join(parent, cgroupPrefix+rand.Text())
	if err := os.Mkdir(path, 0o755); err != nil {
		return nil, err
	}
	set := func(file, value string) error { return os.WriteFile(filepath.Join(path, file), []byte(value), 0o644) }
	_ = set("memory.swap.max", "0") // A kernel that counts no swap lacks the file.
	folder, err := os.Open(path)
	if err = errors.Join(err,
		set("memory.max", strconv.FormatInt(limits.kernelMemory(), 10)),
		set("memory.oom.group", "1"),
		set("pids.max", strconv.Itoa(limits.kernelThreads())),
	); err != nil {
		folder.Close()
		return nil, errors.Join(err, unix.Rmdir(path))
	}
	return &cgroup{folder}, nil
}

// check names a limit that the kernel enforced before the watchdog could.
func (c *cgroup) check(limits Limits) exceeded {
	happened := func(file, event string) bool {
		events, _ := os.ReadFile(filepath.Join(c.folder.Name(), file)) // A removed cgroup has none.
		return slices.ContainsFunc(strings.Split(string(events), "\n"), func(line string) bool {
			count, ok := strings.CutPrefix(line, event+" ")
			return ok && count != "0"
		})
	}
	switch {
	case c == nil:
		return ""
	case happened("memory.events", "oom_kill"):
		return limits.ofMemory()
	case happened("pids.events", "max"):
		return limits.ofProcesses()
	}
	return ""
}

func (c *cgroup) remove() {
	if c != nil {
		c.folder.Close()
		_ = unix.Rmdir(c.folder.Name()) // The next start tries again.
	}
}
