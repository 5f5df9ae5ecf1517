package workspace

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// Spare is a folder in which a checkout waits between runs. Moving it to the next
// commit writes only the files that differ, and leaves the rest with the times by
// which compilers know them. It trusts what is there, so it is for one's own code.
type Spare string

// index is named after the attributes, which decide how files that never change are written.
func (s Spare) index(tree *Tree) string {
	attributes := sha256.New()
	for _, file := range tree.paths {
		if path.Base(file) == ".gitattributes" {
			fmt.Fprintf(attributes, "%q %s\n", file, tree.ID(file))
		}
	}
	return filepath.Join(string(s), fmt.Sprintf("index-%.8x", attributes.Sum(nil)))
}

func (s Spare) files() string { return filepath.Join(string(s), "files") }

// take moves the spare files to dir, with the index that describes them, and reports whether it could.
func (s Spare) take(dir string, tree *Tree) bool {
	gitDir := filepath.Join(dir, ".git")
	return os.Rename(s.files(), dir) == nil && os.Mkdir(gitDir, 0o755) == nil && os.Rename(s.index(tree), filepath.Join(gitDir, "index")) == nil
}

// note copies a new checkout's index, before any command can change it.
func (s Spare) note(dir string, tree *Tree) error {
	if err := errors.Join(RemoveAll(string(s)), os.MkdirAll(string(s), 0o700)); err != nil {
		return err
	}
	return copyIndex(filepath.Join(dir, ".git", "index"), s.index(tree))
}

// Keep moves a checkout of a tree to the spare, without anything that commands
// added. What they changed, git notices by the index. A failure only costs time.
func (s Spare) Keep(dir string, tree *Tree) {
	if s != "" && sweep(dir, "", tree) == nil {
		_ = os.Rename(dir, s.files())
	}
}

func sweep(root, dir string, tree *Tree) error {
	folder := filepath.Join(root, dir)
	// Git mends a file's permissions, and not a folder's.
	if info, err := os.Lstat(folder); err != nil || !info.IsDir() || info.Mode().Perm()&0o700 != 0o700 {
		return errors.Join(err, fs.ErrPermission)
	}
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		switch name := path.Join(dir, entry.Name()); {
		case entry.IsDir() && len(tree.Under(name)) > 0:
			err = errors.Join(err, sweep(root, name, tree))
		case !entry.Type().IsRegular() || tree.ID(name) == "":
			err = errors.Join(err, RemoveAll(filepath.Join(root, name)))
		}
	}
	return err
}
