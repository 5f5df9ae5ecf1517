package sandbox

import (
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// cacheStore is the cache folder:
//
//	sessions/NAME/            one session's throwaway files
//	shared/KEY/NUMBER-BYTES/  one generation of a repository's caches
//
// A generation never changes: a base run publishes the next, and a removal adds
// one of no bytes, which outdates the others. Whoever uses a
// folder holds a lock on it, which the kernel drops on a crash, and sweep
// removes the unlocked ones. A lock on the root orders these steps.
type cacheStore struct {
	root   string
	budget Size
}

const noBudget = Size(math.MaxInt64)

func openCacheStore(folder string, budget Size) (cacheStore, error) {
	if folder == "" {
		return cacheStore{}, errors.New("none is set")
	}
	if err := makeFolders(filepath.Join(folder, "sessions"), filepath.Join(folder, "shared")); err != nil {
		return cacheStore{}, err
	}
	root, err := realPath(folder)
	if err != nil {
		return cacheStore{}, err
	}
	store := cacheStore{root: root, budget: budget}
	return store, store.sweep()
}

// folderLock is a lock on a folder itself, so it follows the folder through a rename.
type folderLock struct{ folder *os.File }

func lockFolder(path string, how int) (folderLock, error) {
	folder, err := os.Open(path)
	if err != nil {
		return folderLock{}, err
	}
	if err := unix.Flock(int(folder.Fd()), how); err != nil {
		folder.Close()
		return folderLock{}, fmt.Errorf("locking %s: %w", path, err)
	}
	return folderLock{folder}, nil
}

func (l folderLock) release() {
	// Closing alone would leave the lock with any child that is between fork and exec.
	_ = unix.Flock(int(l.folder.Fd()), unix.LOCK_UN)
	l.folder.Close()
}

func (c cacheStore) exclusively(work func() error) error {
	lock, err := lockFolder(c.root, unix.LOCK_EX)
	if err != nil {
		return err
	}
	defer lock.release()
	return work()
}

func (c cacheStore) newSessionPath() string { return filepath.Join(c.root, "sessions", rand.Text()) }

// generation is one state of a repository's caches.
type generation struct {
	path   string
	number int
	size   Size
}

const generationName = "%012d-%d"

// generations lists a repository's, newest first.
func generations(repository string) []generation {
	var all []generation
	for _, path := range slices.Backward(children(repository)) {
		g := generation{path: path}
		if _, err := fmt.Sscanf(filepath.Base(path), generationName, &g.number, &g.size); err == nil {
			all = append(all, g)
		}
	}
	return all
}

func nextGeneration(repository string, size Size) string {
	number := 1
	if all := generations(repository); len(all) > 0 {
		number = all[0].number + 1
	}
	return filepath.Join(repository, fmt.Sprintf(generationName, number, size))
}

// children lists a folder in order. A missing one has none.
func children(folder string) []string {
	entries, _ := os.ReadDir(folder)
	var paths []string
	for _, entry := range entries {
		paths = append(paths, filepath.Join(folder, entry.Name()))
	}
	return paths
}

// writablePart is the subfolder of a session's folder that commands can fill.
const writablePart = "writable"

// sessionFolder is one session's claim on the store.
type sessionFolder struct {
	store cacheStore
	root  string
	// repository is empty when the session shares no caches.
	repository string
	// shared is the generation under the session's own layer, if there is one.
	shared string
	locks  []folderLock
}

// begin keeps the caches of each image apart. The host's toolchains have no imageID.
func (c cacheStore) begin(key, imageID string) (*sessionFolder, error) {
	f := &sessionFolder{store: c, root: c.newSessionPath()}
	err := c.exclusively(func() error {
		if err := errors.Join(makeFolders(f.root), f.hold(f.root)); err != nil || key == "" {
			return err
		}
		f.repository = filepath.Join(c.root, "shared", CacheID(key))
		if imageID != "" {
			f.repository += imageMark + imageID
		}
		all := generations(f.repository)
		if len(all) == 0 || all[0].size == 0 {
			return nil
		}
		f.shared = all[0].path
		return errors.Join(f.hold(f.shared), markUsed(f.repository))
	})
	if err != nil {
		return nil, errors.Join(err, f.end())
	}
	return f, nil
}

func markUsed(repository string) error { return os.Chtimes(repository, time.Time{}, time.Now()) }

func (f *sessionFolder) hold(path string) error {
	lock, err := lockFolder(path, unix.LOCK_SH)
	if err == nil {
		f.locks = append(f.locks, lock)
	}
	return err
}

func (f *sessionFolder) path(parts ...string) string {
	return filepath.Join(f.root, filepath.Join(parts...))
}

func (f *sessionFolder) upperLayer(cache string) string { return f.path(writablePart, "caches", cache) }

func (f *sessionFolder) sharedLayer(cache string) string {
	if f.shared == "" {
		return ""
	}
	return filepath.Join(f.shared, cache)
}

// publish makes the caches, as the session left them, its repository's next generation.
func (f *sessionFolder) publish() error {
	unlockFolders(f.path(writablePart))
	changed := slices.ContainsFunc(cacheNames, func(cache string) bool { return len(children(f.upperLayer(cache))) > 0 })
	if f.repository == "" || !changed {
		return nil
	}
	var size Size
	for _, cache := range cacheNames {
		bytes, err := flatten(f.path("next", cache), f.upperLayer(cache), f.sharedLayer(cache))
		if err != nil {
			return err
		}
		size += bytes
	}
	return f.store.exclusively(func() error {
		next := nextGeneration(f.repository, size)
		return errors.Join(makeFolders(f.repository), os.Rename(f.path("next"), next), markUsed(f.repository))
	})
}

// end removes the session's files, and any generation that only it still used.
func (f *sessionFolder) end() error {
	err := removeTree(f.root)
	for _, lock := range f.locks {
		lock.release()
	}
	return errors.Join(err, f.store.sweep())
}

func (c cacheStore) sweep() error {
	// Removal is slow, so it happens out of sight and after the root is unlocked.
	doomed := map[string]folderLock{}
	err := c.exclusively(func() error {
		for _, path := range append(children(filepath.Join(c.root, "sessions")), c.surplusGenerations()...) {
			lock, err := lockFolder(path, unix.LOCK_EX|unix.LOCK_NB)
			if err != nil {
				continue // It is in use.
			}
			aside := c.newSessionPath()
			doomed[aside] = lock
			if err := os.Rename(path, aside); err != nil && !errors.Is(err, os.ErrNotExist) {
				return err
			}
		}
		for _, repository := range children(filepath.Join(c.root, "shared")) {
			if all := generations(repository); len(all) == 1 && all[0].size == 0 {
				_ = os.Remove(all[0].path) // The next sweep tries again.
			}
			_ = os.Remove(repository) // Only an empty one goes.
		}
		return nil
	})
	for path, lock := range doomed {
		err = errors.Join(err, removeTree(path))
		lock.release()
	}
	return err
}

// surplusGenerations are the outdated ones, and those of the least recently
// used repositories that do not fit the budget.
func (c cacheStore) surplusGenerations() []string {
	repositories := children(filepath.Join(c.root, "shared"))
	lastUse := map[string]time.Time{}
	for _, repository := range repositories {
		if info, err := os.Stat(repository); err == nil {
			lastUse[repository] = info.ModTime()
		}
	}
	slices.SortFunc(repositories, func(a, b string) int { return lastUse[b].Compare(lastUse[a]) })

	var surplus []string
	room := c.budget
	for _, repository := range repositories {
		for age, g := range generations(repository) {
			if age == 0 && g.size <= room {
				room -= g.size
			} else {
				surplus = append(surplus, g.path)
			}
		}
	}
	return surplus
}
