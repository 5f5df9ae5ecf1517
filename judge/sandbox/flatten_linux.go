package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// flatten builds, from hard links, the one tree that an overlay of upper on
// lower shows, and returns its size. The lower layer may be "".
func flatten(target, upper, lower string) (Size, error) {
	if err := makeFolders(target); err != nil {
		return 0, err
	}
	if isOpaque(upper) {
		lower = ""
	}
	// sources holds, for each name, the paths to take it from.
	type source struct {
		kind         fs.FileMode
		upper, lower string
	}
	sources := map[string]source{}
	for _, layer := range []string{lower, upper} {
		if layer == "" {
			continue
		}
		entries, err := os.ReadDir(layer)
		if err != nil {
			return 0, err
		}
		for _, entry := range entries {
			next := source{kind: entry.Type(), upper: filepath.Join(layer, entry.Name())}
			if below := sources[entry.Name()]; below.kind.IsDir() {
				next.lower = below.upper
			}
			sources[entry.Name()] = next
		}
	}

	size := Size(smallestFootprint)
	for name, from := range sources {
		var bytes Size
		var err error
		// The other kinds are of no use in a cache, and one of them marks a deletion.
		switch from.kind {
		case fs.ModeDir:
			bytes, err = flatten(filepath.Join(target, name), from.upper, from.lower)
		case 0, fs.ModeSymlink:
			bytes, err = link(from.upper, filepath.Join(target, name))
		}
		if err != nil {
			return 0, err
		}
		size += bytes
	}
	return size, nil
}

// isOpaque is true for a folder that replaced the lower one of its name.
func isOpaque(folder string) bool {
	mark := make([]byte, 1)
	_, err := unix.Lgetxattr(folder, "user.overlay.opaque", mark)
	return err == nil && mark[0] == 'y'
}

func link(from, to string) (Size, error) {
	var stat unix.Stat_t
	if err := unix.Lstat(from, &stat); err != nil {
		return 0, err
	}
	return max(allocated(&stat), smallestFootprint), os.Link(from, to)
}
