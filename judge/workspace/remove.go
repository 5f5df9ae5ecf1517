package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
)

// RemoveAll removes a folder, even where a command has taken away the
// permission to enter or change its subfolders.
func RemoveAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}
