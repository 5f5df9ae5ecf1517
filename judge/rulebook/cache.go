package rulebook

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

// withCache is a working tree as it will be once its cache holds some pages.
type withCache struct {
	folder Folder
	dir    string
	pages  map[string][]byte
}

func (c withCache) Under(dir string) []string {
	files := slices.DeleteFunc(c.folder.Under(dir), func(file string) bool { return within(file, c.dir) })
	for name := range c.pages {
		if file := c.dir + "/" + name; within(file, dir) {
			files = append(files, file)
		}
	}
	return files
}

func (c withCache) Read(file string) ([]byte, error) {
	if name, cached := strings.CutPrefix(file, c.dir+"/"); cached {
		return c.pages[name], nil
	}
	return c.folder.Read(file)
}

func (c withCache) compare(layout Layout, result *Synced) {
	result.Pages = len(c.pages)
	for _, name := range slices.Sorted(maps.Keys(c.pages)) {
		if old, err := c.folder.Read(c.dir + "/" + name); err != nil {
			result.Added = append(result.Added, name)
		} else if !bytes.Equal(old, c.pages[name]) {
			result.Updated = append(result.Updated, name)
		}
	}
	for _, file := range c.folder.Under(c.dir) {
		name := strings.TrimPrefix(file, c.dir+"/")
		_, kept := c.pages[name]
		if _, _, isPage := layout.Classify(file); isPage && !kept {
			result.Removed = append(result.Removed, name)
		}
	}
}

// replace writes the new cache beside the old, and then swaps them.
func (c withCache) replace() error {
	root, err := os.OpenRoot(string(c.folder))
	if err != nil {
		return err
	}
	defer root.Close()
	staging := path.Join(path.Dir(c.dir), stagingName)
	next, old := staging+"/next", staging+"/old"
	if err := root.RemoveAll(staging); err != nil {
		return err
	}
	if err = c.write(root, next); err == nil {
		if err = root.Rename(c.dir, old); err == nil || errors.Is(err, fs.ErrNotExist) {
			if err = root.Rename(next, c.dir); err != nil {
				// The staging folder stays, in case it still holds the old cache.
				return errors.Join(err, root.Rename(old, c.dir))
			}
		}
	}
	return errors.Join(err, root.RemoveAll(staging))
}

func (c withCache) write(root *os.Root, dir string) error {
	if err := root.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	cache, err := root.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer cache.Close()
	if err := cache.WriteFile(".gitignore", []byte(cacheMark), 0o644); err != nil {
		return err
	}
	for name, content := range c.pages {
		if err := errors.Join(cache.MkdirAll(path.Dir(name), 0o755), cache.WriteFile(name, content, 0o644)); err != nil {
			return err
		}
	}
	return nil
}
