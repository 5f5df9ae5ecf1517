package author

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"lattice/judge/spec"
	"lattice/judge/workspace"
)

// evidenceDir holds briefs, packages and evidence. No decision rests on what is in it.
const evidenceDir = ".lattice/sdd"

// read returns nil for a file that is not there.
func (d *Desk) read(file string) ([]byte, error) {
	folder := workspace.Unlisted(d.Root)
	if folder.ID(file) == "" {
		return nil, nil
	}
	return folder.Read(file)
}

// frontMatter parses none of the text below it. It is empty for a file that cannot be read.
func (d *Desk) frontMatter(file string) map[string]spec.Passage {
	const rule = "\n---"
	content, _ := d.read(file)
	end := bytes.Index(content, []byte(rule))
	if end < 0 {
		return nil
	}
	note, _ := spec.ParseNote(content[:end+len(rule)])
	return note.Fields
}

// write replaces a file of the working tree at one stroke, and follows no link out of it.
func (d *Desk) write(file string, content []byte) error {
	root, err := os.OpenRoot(d.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	// The folder ignores itself, so no snapshot that runs meanwhile sees the temporary file.
	temporary := fmt.Sprintf("%s/.writing-%s", evidenceDir, rand.Text())
	err = errors.Join(root.MkdirAll(evidenceDir, 0o777), root.MkdirAll(path.Dir(file), 0o777))
	if ignore := evidenceDir + "/.gitignore"; err == nil && workspace.Unlisted(d.Root).ID(ignore) == "" {
		err = root.WriteFile(ignore, []byte("*\n"), 0o666)
	}
	if err == nil {
		err = root.WriteFile(temporary, content, 0o666)
	}
	if info, missing := root.Stat(file); err == nil && missing == nil {
		err = root.Chmod(temporary, info.Mode())
	}
	if err == nil {
		err = root.Rename(temporary, file)
	}
	if err != nil {
		_ = root.Remove(temporary)
		return fmt.Errorf("write %s: %w", file, err)
	}
	return nil
}

func writeJSON[T any](d *Desk, file string, value T) error {
	content, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return d.write(file, append(content, '\n'))
}

// readJSON leaves the value as it is when there is no file.
func readJSON[T any](file string, into *T) error {
	content, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := json.Unmarshal(content, into); err != nil {
		return fmt.Errorf("%s is damaged: %w", file, err)
	}
	return nil
}

// locked keeps other processes from editing plans, specs and memories meanwhile.
func (d *Desk) locked(work func() error) (err error) {
	dir := filepath.Join(d.CommonDir, "lattice")
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, "author.lock"), flock.SetPermissions(0o666))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	return work()
}

// fileName makes one name of an id, which may hold slashes.
func fileName(id string) string { return strings.TrimLeft(strings.ReplaceAll(id, "/", "_"), ".") }

func evidenceRoot(specID, task string) string { return path.Join(evidenceDir, fileName(specID), task) }
