package sandbox

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// maxFolderDepth bounds the descriptors that a walk holds.
	maxFolderDepth = 512
	// A tree of up to smallTree entries is walked at every check. A larger one
	// rests for restPerEntry times its entries, some thirty times a walk's cost.
	smallTree    = 256
	restPerEntry = 100 * time.Microsecond
)

// diskMeter measures a session's folders. Walking them is slow, so between
// walks it supposes that all growth of their file systems is the session's,
// and walks early only if that could pass the limit. Growth that others' deletions
// mask waits for the next regular walk.
type diskMeter struct {
	limit Size
	roots []string

	// atMost is the last full measurement plus all growth since.
	atMost   Size
	free     map[unix.Fsid]room
	nextWalk time.Time
}

// room is what a file system has left, its blocks in bytes.
type room struct{ blocks, inodes Size }

func newDiskMeter(limit Size, roots ...string) *diskMeter {
	m := &diskMeter{limit: limit, roots: roots, free: map[unix.Fsid]room{}}
	m.noteGrowth()
	return m
}

// check adds the size of deleted files that are still open.
func (m *diskMeter) check(unnamed Size) exceeded {
	m.noteGrowth()
	suspect := m.atMost+unnamed > m.limit
	if !suspect && time.Now().Before(m.nextWalk) {
		return ""
	}

	var used Size
	var entries int
	var verdict exceeded
	// Honest tests lock folders too, so those are opened only on suspicion.
	w := walker{unlock: suspect, visit: func(stat *unix.Stat_t, depth int) bool {
		used += footprint(stat)
		entries++
		switch {
		case used+unnamed > m.limit:
			verdict = exceeded("disk limit of " + m.limit.String())
		case depth > maxFolderDepth:
			verdict = exceeded(fmt.Sprintf("folder depth limit of %d", maxFolderDepth))
		}
		return verdict == ""
	}}
	for _, root := range m.roots {
		w.walk(root)
	}

	if w.blind && !suspect {
		used = max(used, m.atMost)
	}
	m.atMost, m.nextWalk = used, time.Time{}
	if entries > smallTree && verdict == "" {
		m.nextWalk = time.Now().Add(time.Duration(entries) * restPerEntry)
	}
	return verdict
}

func (m *diskMeter) noteGrowth() {
	for _, root := range m.roots {
		var system unix.Statfs_t
		if unix.Statfs(root, &system) != nil {
			continue
		}
		before := m.free[system.Fsid]
		now := room{blocks: Size(system.Bfree) * Size(system.Bsize), inodes: Size(system.Ffree)}
		m.atMost += max(before.blocks-now.blocks, 0) + max(before.inodes-now.inodes, 0)*smallestFootprint
		m.free[system.Fsid] = now
	}
}
