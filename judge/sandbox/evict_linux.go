package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// imageMark follows the CacheID in the name of an image's caches.
const imageMark = "@"

func cacheIDOf(repository string) string {
	id, _, _ := strings.Cut(filepath.Base(repository), imageMark)
	return id
}

// ListCaches lists what a Dirs.Cache folder holds, least recently used first.
func ListCaches(folder string) []Cache {
	var caches []Cache
	for _, repository := range children(filepath.Join(folder, "shared")) {
		info, err := os.Stat(repository)
		if err != nil {
			continue // It has just been removed.
		}
		// The folders of one key are neighbours.
		if id := cacheIDOf(repository); len(caches) == 0 || caches[len(caches)-1].ID != id {
			caches = append(caches, Cache{ID: id})
		}
		cache := &caches[len(caches)-1]
		for _, g := range generations(repository) {
			cache.Size += g.size
		}
		if info.ModTime().After(cache.LastUsed) {
			cache.LastUsed = info.ModTime()
		}
	}
	slices.SortFunc(caches, func(a, b Cache) int { return a.LastUsed.Compare(b.LastUsed) })
	return caches
}

// RemoveCache removes the caches with an ID from a Dirs.Cache folder, those of
// every image too. Any process may call it at any time. New runs start cold,
// and a run under way keeps what it has until it ends, when that goes as well.
// A run of the base branch that ends later makes a new cache.
func RemoveCache(folder, id string) error {
	if !isDir(filepath.Join(folder, "shared")) {
		return nil
	}
	store := cacheStore{root: folder, budget: noBudget}
	err := store.exclusively(func() (err error) {
		for _, repository := range children(filepath.Join(folder, "shared")) {
			if cacheIDOf(repository) == id {
				err = errors.Join(err, makeFolders(nextGeneration(repository, 0)))
			}
		}
		return err
	})
	return errors.Join(err, store.sweep())
}
