// Package memo keeps what was worked out from git objects, so that later runs
// need not read them again. It only saves time: whatever is missing, damaged or
// cannot be written is worked out afresh.
package memo

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime/debug"
	"slices"
	"sync"
	"time"
)

const (
	// kept is how many answers a folder of a store holds: enough for the branches in use at one time.
	kept = 48
	// maxDerived bounds an answer about one file, and so the disk that a commit of huge files can take.
	maxDerived = 256 << 10
	// general is the folder of the answers about whole commits.
	general = "general"
)

// Store is a folder that no judged command can write. The empty one remembers nothing.
type Store string

// build differs between executables, so that no answer outlives the code that gave it.
var build = sync.OnceValue(func() string {
	// On Linux, this is the running program even after an upgrade has replaced its file.
	file, err := os.Stat("/proc/self/exe")
	if err != nil {
		name, _ := os.Executable()
		if file, err = os.Stat(name); err != nil {
			return ""
		}
	}
	info, _ := debug.ReadBuildInfo()
	return fmt.Sprint(file.Size(), file.ModTime().UnixNano(), info)
})

func (s Store) file(folder string, question []string) string {
	if s == "" || build() == "" {
		return ""
	}
	return filepath.Join(string(s), folder, fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q", build(), question))))
}

// Value returns the answer to a question, which must name all that the answer
// depends on. Work reports whether its answer may be kept.
func Value[T any](s Store, work func() (T, bool), question ...string) T {
	file := s.file(general, question)
	if answer, known := load[T](file); known {
		return answer
	}
	answer, lasting := work()
	if lasting {
		save(file, answer)
	}
	return answer
}

// Derive is Value for the many small answers that each depend on one file's content alone. They fill 256 folders.
func (s Store) Derive(question string, content []byte, work func(content []byte) ([]byte, error)) ([]byte, error) {
	sum := sha256.Sum256(content)
	file := s.file(fmt.Sprintf("%x", sum[:1]), []string{question, string(sum[:])})
	if answer, known := read(file); known {
		return answer, nil
	}
	answer, err := work(content)
	if err == nil && file != "" && len(answer) <= maxDerived {
		write(file, answer)
	}
	return answer, err
}

func load[T any](file string) (answer T, known bool) {
	content, known := read(file)
	return answer, known && json.Unmarshal(content, &answer) == nil
}

func save[T any](file string, answer T) {
	if file == "" {
		return
	}
	// JSON drops some fields and mends invalid text, and either could change a verdict.
	var reread T
	if content, err := json.Marshal(answer); err == nil && json.Unmarshal(content, &reread) == nil && reflect.DeepEqual(answer, reread) {
		write(file, content)
	}
}

func read(file string) (content []byte, whole bool) {
	content, err := os.ReadFile(file)
	if err != nil || len(content) < sha256.Size || [sha256.Size]byte(content) != sha256.Sum256(content[sha256.Size:]) {
		return nil, false
	}
	now := time.Now()
	_ = os.Chtimes(file, now, now)
	return content[sha256.Size:], true
}

func write(file string, content []byte) {
	dir := filepath.Dir(file)
	_ = os.MkdirAll(dir, 0o700)
	// The checksum shows a write that was cut short or overlapped, and costs less than a sync.
	sum := sha256.Sum256(content)
	_ = os.WriteFile(file, append(sum[:], content...), 0o600)
	for _, name := range Idle(dir, kept) {
		_ = os.Remove(name)
	}
}

// Idle lists what a folder holds beyond its newest entries.
func Idle(dir string, newest int) (paths []string) {
	entries, _ := os.ReadDir(dir)
	if len(entries) <= newest {
		return nil
	}
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, old := range files[min(newest, len(files)):] {
		paths = append(paths, filepath.Join(dir, old.Name()))
	}
	return paths
}
