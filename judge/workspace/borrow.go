package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// caches are the folders that tools keep among installed packages.
var caches = []string{".cache", ".tmp", ".vite", ".vite-temp", ".vitest", ".experimental-vitest-cache"}

// Borrow makes a user's installed dependencies, such as node_modules, appear
// in a checkout. It links each entry rather than the folder, so a command that
// empties the folder removes only links.
func Borrow(from, to string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(to, 0o755); err != nil {
		return err
	}
	for _, entry := range entries {
		source, target := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		switch {
		case slices.Contains(caches, entry.Name()):
			// Tools write here, and would write through a link.
		case entry.Type() == fs.ModeSymlink:
			err = copyLink(source, target)
		case entry.IsDir() && (entry.Name() == ".bin" || strings.HasPrefix(entry.Name(), "@")):
			err = Borrow(source, target)
		default:
			err = os.Symlink(source, target)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// copyLink keeps a workspace package pointing into the checkout. A link that
// would lead nowhere from there goes to the user's link instead.
func copyLink(source, target string) error {
	text, err := os.Readlink(source)
	if err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(filepath.Dir(target), text)); err != nil {
		text = source
	}
	return os.Symlink(text, target)
}
