package sandbox

import (
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// How often the watchdog looks. Files have their own pace, so that a slow walk
// never delays a look at processes.
const (
	processInterval = 20 * time.Millisecond
	fileInterval    = 100 * time.Millisecond
)

// watchdog enforces the limits that the kernel cannot without a cgroup.
type watchdog struct {
	jail   *jail
	disk   *diskMeter
	limits Limits
	// memoryFiles is the size of the files that live in memory.
	memoryFiles   atomic.Int64
	wasOverMemory bool
}

// watch trips the jail when a limit is passed. It looks until stop is called.
func watch(jail *jail, disk *diskMeter, limits Limits) (stop func()) {
	w := &watchdog{jail: jail, disk: disk, limits: limits}
	done := make(chan struct{})
	var watchers sync.WaitGroup
	every := func(interval time.Duration, check func() exceeded) {
		watchers.Go(func() {
			for {
				select {
				case <-done:
					return
				case <-time.After(interval):
				}
				if limit := check(); limit != "" {
					jail.trip(limit)
					return
				}
			}
		})
	}
	every(processInterval, w.checkProcesses)
	every(fileInterval, w.checkFiles)
	return sync.OnceFunc(func() {
		close(done)
		watchers.Wait()
	})
}

// processes are the command's and the services': all but the helper.
func (w *watchdog) processes() []process {
	return slices.DeleteFunc(listProcesses(descriptorPath(w.jail.proc)), func(p process) bool { return p.pid == 1 })
}

func (l Limits) ofProcesses() exceeded {
	return exceeded(fmt.Sprintf("process limit of %d", l.Processes))
}

func (l Limits) ofMemory() exceeded { return exceeded("memory limit of " + l.Memory.String()) }

func (w *watchdog) checkProcesses() exceeded {
	processes := w.processes()
	threads := 0
	for _, process := range processes {
		threads += max(process.threads, 1)
	}
	if threads > w.limits.Processes {
		return w.limits.ofProcesses()
	}

	// The quick figure counts the pages that forked processes share once for each.
	over := w.memory(processes, process.residentMemory) > w.limits.Memory &&
		w.memory(processes, process.proportionalMemory) > w.limits.Memory
	// Between vfork and exec, both figures count the parent twice.
	if over && w.wasOverMemory {
		return w.limits.ofMemory()
	}
	w.wasOverMemory = over
	return ""
}

func (w *watchdog) memory(processes []process, measure func(process) memoryUse) Size {
	var total memoryUse
	for _, process := range processes {
		use := measure(process)
		total.private += use.private
		total.shared += use.shared
	}
	// Shared memory may be mapped, held as a file, or both.
	return total.private + max(total.shared, Size(w.memoryFiles.Load()))
}

// checkFiles includes the files that have no name, which no walk finds.
func (w *watchdog) checkFiles() exceeded {
	type identity struct{ device, inode uint64 }
	seen := map[identity]bool{}
	inMemory, onDisk := w.systemVMemory(), Size(0)
	for _, process := range w.processes() {
		descriptors, _ := os.ReadDir(filepath.Join(process.dir, "fd")) // It may have ended.
		for _, descriptor := range descriptors {
			path := filepath.Join(process.dir, "fd", descriptor.Name())
			var stat unix.Stat_t
			if unix.Stat(path, &stat) != nil || stat.Nlink != 0 || seen[identity{stat.Dev, stat.Ino}] {
				continue
			}
			seen[identity{stat.Dev, stat.Ino}] = true
			if name, _ := os.Readlink(path); strings.HasPrefix(name, "/memfd:") {
				inMemory += allocated(&stat)
			} else {
				onDisk += allocated(&stat)
			}
		}
	}
	w.memoryFiles.Store(int64(inMemory))
	return w.disk.check(onDisk)
}

// systemVKinds are the kernel's objects that outlast the processes that filled
// them, with the bytes that one unit in a column of their table stands for.
var systemVKinds = [...]struct {
	name    string
	columns map[string]Size
}{
	{"shm", map[string]Size{"rss": 1, "swap": 1}},
	{"sem", map[string]Size{"nsems": 64}},
	{"msg", map[string]Size{"cbytes": 1, "qnum": 64}},
}

func (w *watchdog) systemVMemory() Size {
	var total Size
	for i, kind := range systemVKinds {
		table, _ := io.ReadAll(io.NewSectionReader(w.jail.systemV[i], 0, math.MaxInt64))
		heading, rows, _ := strings.Cut(string(table), "\n")
		names := strings.Fields(heading)
		for row := range strings.Lines(rows) {
			cells := strings.Fields(row)
			for column, name := range names[:min(len(names), len(cells))] {
				units, _ := strconv.ParseInt(cells[column], 10, 64) // The columns that count are numbers.
				total += Size(units) * kind.columns[name]
			}
		}
	}
	return total
}
