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
		processes = append(processes, process{dir: dir, pid: pid, parent: parent, threads: threads})
	}
	return processes
}
