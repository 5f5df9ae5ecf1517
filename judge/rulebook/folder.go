package rulebook

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// maxFileBytes is above what a parser accepts, and only keeps a huge file out of memory.
const maxFileBytes = 4 << 20

// Folder is the top of a working tree. As in a commit, a link is not a file.
type Folder string

// Under lists the regular files at any depth below a folder.
func (f Folder) Under(dir string) []string {
	if f.linkOn(dir) != "" {
		return nil
	}
	return f.walk(dir, nil)
}

func (f Folder) walk(dir string, files []string) []string {
	entries, err := os.ReadDir(filepath.Join(string(f), dir))
	if errors.Is(err, fs.ErrPermission) {
		// Reading its route page will fail too, and so tell of the folder.
		return append(files, path.Join(dir, "index.md"))
	}
	prefix := dir + "/"
	if dir == "." {
		prefix = ""
	}
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			files = append(files, prefix+entry.Name())
		} else if entry.IsDir() && entry.Name() != ".git" {
			files = f.walk(prefix+entry.Name(), files)
		}
	}
	return files
}

// linkOn returns a link that a path is or leads through, if there is one.
func (f Folder) linkOn(file string) string {
	for ; file != "." && file != "/"; file = path.Dir(file) {
		if info, err := os.Lstat(filepath.Join(string(f), file)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return file
		}
	}
	return ""
}

// Read returns a file's content, in half the system calls of os.ReadFile.
func (f Folder) Read(file string) ([]byte, error) {
	content, err := readWhole(string(f) + "/" + file)
	if err != nil {
		return nil, &fs.PathError{Op: "read", Path: file, Err: err}
	}
	return content, nil
}

func readWhole(name string) ([]byte, error) {
	fd, err := unix.Open(name, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = unix.Close(fd) }()
	var info unix.Stat_t
	if err := unix.Fstat(fd, &info); err != nil {
		return nil, err
	}
	if info.Size > maxFileBytes {
		return nil, fmt.Errorf("it is larger than %d MiB", maxFileBytes>>20)
	}
	content, filled := make([]byte, info.Size), 0
	for filled < len(content) {
		n, err := unix.Read(fd, content[filled:])
		if err != nil || n == 0 {
			return content[:filled], err
		}
		filled += n
	}
	return content, nil
}
