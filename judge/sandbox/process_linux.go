package sandbox

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// process is one entry of a proc file system.
type process struct {
	dir     string
	pid     int
	parent  int
	threads int
}

// listProcesses leaves out those that end while it reads.
func listProcesses(proc string) []process {
	entries, _ := os.ReadDir(proc)
	var processes []process
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		dir := filepath.Join(proc, entry.Name())
		stat, _ := os.ReadFile(filepath.Join(dir, "stat"))
		// The name, in brackets, may hold anything. proc_pid_stat(5) numbers the field after it 3.
		const firstField, parentField, threadsField = 3, 4, 20
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) <= threadsField-firstField {
			continue
		}
		parent, _ := strconv.Atoi(fields[parentField-firstField])
		threads, _ := strconv.Atoi(fields[threadsField-firstField])
		if fields[0] == "Z" && threads > 1 {
			dir = liveThread(dir)
		}
		processes = append(processes, process{dir: dir, pid: pid, parent: parent, threads: threads})
	}
	return processes
}

// liveThread finds the entry that speaks for a process whose first thread has ended.
func liveThread(dir string) string {
	threads, _ := os.ReadDir(filepath.Join(dir, "task"))
	for _, thread := range threads {
		if thread.Name() != filepath.Base(dir) {
			return filepath.Join(dir, "task", thread.Name())
		}
	}
	return dir
}

// memoryUse leaves out the pages of files on disk, which the kernel can drop.
type memoryUse struct{ private, shared Size }

func (p process) residentMemory() memoryUse {
	sizes, _ := p.readSizes("status") // One that has ended uses none.
	return memoryUse{sizes["RssAnon"] + sizes["VmSwap"] + sizes["VmPTE"], sizes["RssShmem"]}
}

// proportionalMemory divides each page among the processes that share it. It is slow.
func (p process) proportionalMemory() memoryUse {
	shares, err := p.readSizes("smaps_rollup")
	if err != nil {
		return p.residentMemory()
	}
	sizes, _ := p.readSizes("status")
	return memoryUse{shares["Pss_Anon"] + shares["SwapPss"] + sizes["VmPTE"], shares["Pss_Shmem"]}
}

// readSizes reads the lines of the form "Name: 12 kB".
func (p process) readSizes(file string) (map[string]Size, error) {
	text, err := os.ReadFile(filepath.Join(p.dir, file))
	sizes := map[string]Size{}
	for line := range strings.Lines(string(text)) {
		if entry, ok := strings.CutSuffix(line, " kB\n"); ok {
			name, value, _ := strings.Cut(entry, ":")
			kibibytes, _ := strconv.ParseInt(strings.TrimSpace(value), 10, 64)
			sizes[name] = Size(kibibytes << 10)
		}
	}
	return sizes, err
}
