package knowledge

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"time"

	"lattice/judge/durable"
)

// disk is a working tree's files. Nothing is read or written through a link,
// which could lead out of the folder that a path names.
type disk struct{ root *os.Root }

func (d disk) refuseLinks(file string) error {
	for ; file != "." && file != "/"; file = path.Dir(file) {
		if info, err := d.root.Lstat(file); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return fmt.Errorf("%s is a link, which lessons are not read or written through", file)
		}
	}
	return nil
}

func (d disk) exists(file string) bool {
	_, err := d.root.Lstat(file)
	return err == nil
}

// Under lists the regular files at any depth below a folder.
func (d disk) Under(dir string) (files []string) {
	_ = fs.WalkDir(d.root.FS(), dir, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files = append(files, file)
		}
		return nil
	})
	return files
}

// Read returns a file's content.
func (d disk) Read(file string) ([]byte, error) {
	if err := d.refuseLinks(file); err != nil {
		return nil, err
	}
	if info, err := d.root.Stat(file); err == nil && (!info.Mode().IsRegular() || info.Size() > maxKnowledge) {
		return nil, fmt.Errorf("%s is not a file of up to %d MiB", file, maxKnowledge>>20)
	}
	return d.root.ReadFile(file)
}

func (d disk) modified(file string) (at time.Time) {
	if info, err := d.root.Stat(file); err == nil {
		at = info.ModTime()
	}
	return at
}

func (d disk) prepare(file string) error {
	if err := d.refuseLinks(file); err != nil {
		return err
	}
	return d.root.MkdirAll(path.Dir(file), 0o755)
}

// write replaces a file whole or not at all, and keeps its permissions.
func (d disk) write(file string, content []byte) error {
	if err := d.prepare(file); err != nil {
		return err
	}
	return durable.Replace(d.root, path.Dir(file), file, content)
}

// recordName is an unused name for an audit record, in the shell Lattice's form.
func (d disk) recordName(dir, subject string, at time.Time) string {
	for number := os.Getpid(); ; number++ {
		if file := fmt.Sprintf("%s/%s-%.100s-%d.json", dir, at.UTC().Format(stamp), slug(subject), number); !d.exists(file) {
			return file
		}
	}
}

const stamp = "20060102T150405Z"

func writeRecord[T any](d disk, file string, record T) error {
	content, err := json.MarshalIndent(record, "", "  ")
	if err != nil {
		return err
	}
	return d.write(file, append(content, '\n'))
}
