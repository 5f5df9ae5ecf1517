package judge

import (
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"lattice/judge/memo"
	"lattice/judge/workspace"
)

// keptRepositories is how many working trees the cache folder is ready for.
const keptRepositories = 8

// claimWorkDir takes the first free slot. Runs of one repository thus share a
// path, which Go's build cache is keyed on, unless they overlap.
func claimWorkDir(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	// Test runners report real paths, which must match the checkout's.
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	for slot := 0; ; slot++ {
		lock := flock.New(filepath.Join(dir, strconv.Itoa(slot)))
		if locked, err := lock.TryLock(); err != nil || locked {
			return lock, err
		}
	}
}

// keptFor returns the folder that lasts between the runs of one working tree,
// and removes those that have been idle longest. Losing one only costs time.
func keptFor(dir, key string) string {
	own, now := filepath.Join(dir, key), time.Now()
	if os.Chtimes(own, now, now) == nil {
		return own
	}
	for _, idle := range memo.Idle(dir, keptRepositories-1) {
		// Moved first, so that a run which starts now gets all of it or none.
		if os.Rename(idle, idle+".old") == nil {
			_ = workspace.RemoveAll(idle + ".old")
		}
	}
	_ = os.MkdirAll(own, 0o700)
	return own
}
