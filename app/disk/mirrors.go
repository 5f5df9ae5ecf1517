// Package disk keeps a worker's mirrors and caches sound, and within a budget.
package disk

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"lattice/judge/workspace"
)

// Disk is the mirrors and caches of one data folder, which no other process uses.
type Disk struct {
	mirrorFolder, cacheFolder string

	mu      sync.Mutex
	mirrors map[int64]*mirror
}

// New touches neither folder yet.
func New(mirrorFolder, cacheFolder string) *Disk {
	return &Disk{mirrorFolder: mirrorFolder, cacheFolder: cacheFolder, mirrors: map[int64]*mirror{}}
}

// CacheKey names a repository's caches in the sandbox.
func CacheKey(repository int64) string { return strconv.FormatInt(repository, 10) }

// WarmMark is a file in which to note what filled a repository's caches. It goes
// when they or the mirror do.
func (d *Disk) WarmMark(repository int64) string {
	return filepath.Join(d.mirror(repository).path, warmMark)
}

const (
	warmMark     = "lattice-warm"
	mirrorSuffix = ".git"
	trashSuffix  = ".trash"
)

type mirror struct {
	path string
	// turn is held to open the mirror, and for all of its upkeep.
	turn sync.Mutex

	mu sync.Mutex
	// claims counts those who use the mirror or wait to, and users only the first.
	claims, users int
	// interrupt ends the upkeep under way.
	interrupt context.CancelFunc
	// size is 0 until it is measured, and again after each use.
	size int64
}

func (d *Disk) mirror(repository int64) *mirror {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.mirrors[repository] == nil {
		d.mirrors[repository] = &mirror{path: filepath.Join(d.mirrorFolder, CacheKey(repository)+mirrorSuffix), interrupt: func() {}}
	}
	return d.mirrors[repository]
}

func (m *mirror) locked(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
}

// OpenMirror opens a repository's mirror, which it makes or repairs if need be.
// The mirror and the repository's caches stay as they are until release.
func (d *Disk) OpenMirror(ctx context.Context, repository int64) (_ *workspace.Repo, release func(), err error) {
	m := d.mirror(repository)
	m.locked(func() {
		m.claims++
		m.interrupt()
	})
	m.turn.Lock()
	defer m.turn.Unlock()
	var alone bool
	m.locked(func() { m.users, alone = m.users+1, m.users == 0 })
	leave := func() {
		_ = os.Chtimes(m.useMark(), time.Time{}, time.Now())
		m.locked(func() { m.claims, m.users, m.size = m.claims-1, m.users-1, 0 })
	}
	if alone {
		err = m.repair(ctx)
	}
	var repo *workspace.Repo
	if err == nil {
		repo, err = workspace.OpenMirror(ctx, m.path)
	}
	if err != nil {
		leave()
		return nil, nil, err
	}
	return repo, func() {
		_ = repo.Close()
		leave()
	}, nil
}

// useMark is a file whose time is that of the last use. Git never writes it again.
func (m *mirror) useMark() string { return filepath.Join(m.path, "HEAD") }

// ifIdle runs upkeep unless the mirror is in use, and reports whether it did. A
// run never waits for it: upkeep's context ends as soon as one asks for the mirror.
func (m *mirror) ifIdle(ctx context.Context, upkeep func(context.Context) error) (idle bool, _ error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	m.turn.Lock()
	defer m.turn.Unlock()
	m.locked(func() { m.interrupt, idle = cancel, m.claims == 0 })
	if !idle {
		return false, nil
	}
	err := upkeep(ctx)
	if ctx.Err() != nil {
		err = nil
	}
	return true, err
}

// leftovers are what git leaves when it is killed.
var leftovers = []string{
	"*.lock", "*.new", "gc.pid", "gc.log", "refs/*/*.lock", "objects/*.lock", "objects/info/*.lock",
	"objects/tmp_*", "objects/pack/tmp_*", "objects/pack/.tmp-*", "objects/pack/*.keep",
}

// repair clears what a killed git has left, and removes a mirror that is half
// made or has lost the commit of a ref. Nobody else may be using the mirror.
func (m *mirror) repair(ctx context.Context) error {
	if _, err := os.Lstat(m.path); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if err := m.removeFiles(leftovers...); err != nil {
		return err
	}
	_, err := m.git(ctx, "", "rev-list", "--all", "--no-walk", "--quiet")
	if !isFatal(err) {
		return err
	}
	zerolog.Ctx(ctx).Warn().Err(err).Msg("the mirror is damaged, and will be fetched again")
	return m.remove(ctx)
}

func (m *mirror) removeFiles(patterns ...string) (err error) {
	for _, file := range m.files(patterns...) {
		err = errors.Join(err, os.RemoveAll(file))
	}
	return err
}

// remove renames the mirror first, so that no part of one is ever left in its place.
func (m *mirror) remove(context.Context) error {
	trash := m.path + trashSuffix
	if err := os.RemoveAll(trash); err != nil {
		return err
	}
	if err := os.Rename(m.path, trash); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	m.locked(func() { m.size = 0 })
	return os.RemoveAll(trash)
}
