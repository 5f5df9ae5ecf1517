package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize"
)

// Folder is the regular files below a folder on disk, read as a commit's would be.
type Folder struct {
	dir   string
	paths []string
}

// OpenFolder lists a folder. Inside a git working tree, it leaves out what git ignores.
func OpenFolder(ctx context.Context, dir string) (*Folder, error) {
	// Outside a working tree git fails, and in an ignored folder it lists nothing.
	listing, _ := userGit(dir).run(ctx, "-c", "core.fsmonitor=false", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	paths := nulFields(listing)
	if len(paths) == 0 {
		err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules") {
				return fs.SkipDir
			}
			if paths = append(paths, path); len(paths) > maxFiles {
				return fmt.Errorf("%s is %w: the limit is %s files", dir, ErrTooLarge, humanize.Comma(maxFiles))
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	f := Unlisted(dir)
	slices.Sort(paths)
	f.paths = slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return f.ID(path) == "" })
	return f, nil
}

// Unlisted is a folder whose files can be read by name, for when listing it would be wasted.
func Unlisted(dir string) *Folder { return &Folder{dir: dir} }

// Paths lists the files, sorted.
func (f *Folder) Paths() []string { return f.paths }

// ID is the path itself, since a folder has one version of each file.
func (f *Folder) ID(path string) string {
	if _, ok := f.size(path); !ok {
		return ""
	}
	return path
}

// Read returns a file's content.
func (f *Folder) Read(path string) ([]byte, error) {
	size, ok := f.size(path)
	if err := checkRead(path, ok, size); err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(f.dir, path))
}

func (f *Folder) size(path string) (int64, bool) {
	info, err := os.Lstat(filepath.Join(f.dir, path))
	if err != nil || !info.Mode().IsRegular() || !filepath.IsLocal(path) {
		return 0, false
	}
	return info.Size(), true
}
