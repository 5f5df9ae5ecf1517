package sandbox

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// walker visits a tree that a command may be changing at that moment. It goes
// by descriptor and follows no link, so it cannot be led out of the tree.
type walker struct {
	// unlock gives the owner back the rights to each folder.
	unlock bool
	// visit returns false to end the walk.
	visit func(stat *unix.Stat_t, depth int) bool
	// blind is set when a folder could not be read.
	blind bool
}

func (w *walker) walk(root string) { w.enter(unix.AT_FDCWD, root, 0) }

func (w *walker) enter(parent int, name string, depth int) bool {
	var stat unix.Stat_t
	if err := unix.Fstatat(parent, name, &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return w.skip(err)
	}
	if !w.visit(&stat, depth) {
		return false
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		return true
	}
	if w.unlock && stat.Mode&unix.S_IRWXU != unix.S_IRWXU {
		if handle, err := openFolder(parent, name, unix.O_PATH); err == nil {
			_ = unix.Chmod(descriptorPath(handle), stat.Mode&0o777|unix.S_IRWXU) // A failure shows just below.
			handle.Close()
		}
	}
	folder, err := openFolder(parent, name, unix.O_RDONLY)
	if err != nil {
		return w.skip(err)
	}
	defer folder.Close()
	for {
		const batch = 1024
		names, err := folder.Readdirnames(batch)
		if err != nil {
			return true
		}
		for _, child := range names {
			if !w.enter(int(folder.Fd()), child, depth+1) {
				return false
			}
		}
	}
}

func (w *walker) skip(err error) bool {
	w.blind = w.blind || !errors.Is(err, os.ErrNotExist)
	return true
}

func openFolder(parent int, name string, mode int) (*os.File, error) {
	descriptor, err := unix.Openat(parent, name, mode|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(descriptor), name), nil
}

// unlockFolders lets an ordinary user remove a tree, whatever modes a command
// left in it. Go's module cache, for one, is read-only.
func unlockFolders(root string) {
	if os.Geteuid() != 0 {
		(&walker{unlock: true, visit: func(*unix.Stat_t, int) bool { return true }}).walk(root)
	}
}

func removeTree(root string) error {
	unlockFolders(root)
	return os.RemoveAll(root)
}

func allocated(stat *unix.Stat_t) Size { return Size(stat.Blocks) * 512 }

// smallestFootprint keeps empty files from using up the inodes.
const smallestFootprint = 4096

// footprint is the room that one name takes.
func footprint(stat *unix.Stat_t) Size {
	if stat.Mode&unix.S_IFMT == unix.S_IFDIR {
		return max(allocated(stat), smallestFootprint)
	}
	return max(allocated(stat)/max(Size(stat.Nlink), 1), smallestFootprint)
}
