package disk

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"lattice/judge/sandbox"
)

// Usage is in bytes.
type Usage struct{ Mirrors, Caches int64 }

// item is one repository's mirror, or its caches.
type item struct {
	size     int64
	lastUsed time.Time
	// total is the sum that the item is part of.
	total *int64
	// remove does nothing while the item is in use.
	remove func() (removed bool, _ error)
	// known is false for what belongs to no repository of the service.
	known bool
}

// Tidy removes what belongs to none of the repositories, and then the least
// recently used until the rest fits in room. It repacks the mirrors that need it,
// and leaves alone all that is in use.
func (d *Disk) Tidy(ctx context.Context, repositories []int64, room int64) (Usage, error) {
	usage, err := d.evict(ctx, repositories, room)
	for _, id := range d.mirrored() {
		if m := d.mirror(id); ctx.Err() == nil && m.fragmented() {
			_, failure := m.ifIdle(ctx, m.repack)
			err = errors.Join(err, failure)
		}
	}
	return usage, err
}

func (d *Disk) evict(ctx context.Context, repositories []int64, room int64) (usage Usage, err error) {
	items := append(d.mirrorItems(ctx, repositories, &usage.Mirrors), d.cacheItems(ctx, repositories, &usage.Caches)...)
	for _, it := range items {
		*it.total += it.size
	}
	drop := func(it item) {
		removed, failure := it.remove()
		if err = errors.Join(err, failure); removed && failure == nil {
			*it.total -= it.size
		}
	}
	slices.SortFunc(items, func(a, b item) int { return a.lastUsed.Compare(b.lastUsed) })
	for _, it := range items {
		if !it.known {
			drop(it)
		}
	}
	for _, it := range items {
		if it.known && usage.Mirrors+usage.Caches > room {
			drop(it)
		}
	}
	return usage, err
}

// mirrored lists the repositories that have a mirror, or the remains of one.
func (d *Disk) mirrored() (ids []int64) {
	entries, _ := os.ReadDir(d.mirrorFolder)
	for _, entry := range entries {
		name, isMirror := strings.CutSuffix(strings.TrimSuffix(entry.Name(), trashSuffix), mirrorSuffix)
		if id, err := strconv.ParseInt(name, 10, 64); isMirror && err == nil {
			ids = append(ids, id)
		}
	}
	return slices.Compact(ids)
}

func (d *Disk) mirrorItems(ctx context.Context, repositories []int64, total *int64) (items []item) {
	known := map[int64]bool{}
	for _, id := range repositories {
		known[id] = true
	}
	for _, id := range d.mirrored() {
		m := d.mirror(id)
		it := item{size: m.measure(), total: total, remove: func() (bool, error) { return m.ifIdle(ctx, m.remove) }}
		// Without the mark, it is only remains.
		if mark, err := os.Stat(m.useMark()); err == nil {
			it.lastUsed, it.known = mark.ModTime(), known[id]
		}
		items = append(items, it)
	}
	return items
}

func (d *Disk) cacheItems(ctx context.Context, repositories []int64, total *int64) (items []item) {
	owners := map[string]int64{}
	for _, id := range repositories {
		owners[sandbox.CacheID(CacheKey(id))] = id
	}
	for _, cache := range sandbox.ListCaches(d.cacheFolder) {
		owner, known := owners[cache.ID]
		items = append(items, item{size: int64(cache.Size), lastUsed: cache.LastUsed, total: total, known: known, remove: func() (bool, error) {
			// Whoever uses a repository's caches has its mirror open.
			m := d.mirror(owner)
			if idle, err := m.ifIdle(ctx, func(context.Context) error { return m.removeFiles(warmMark) }); !idle || err != nil {
				return false, err
			}
			return true, sandbox.RemoveCache(d.cacheFolder, cache.ID)
		}})
	}
	return items
}

// measure walks the mirror only if it has been used since the last time.
func (m *mirror) measure() int64 {
	const block = 4096
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.size != 0 && m.claims == 0 {
		return m.size
	}
	m.size = 0
	_ = filepath.Walk(m.path, func(_ string, info fs.FileInfo, _ error) error {
		if info != nil {
			m.size += (info.Size() + block - 1) / block * block
		}
		return nil
	})
	return m.size
}
