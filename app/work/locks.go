package work

import (
	"context"
	"sync"
)

// lockKey names a pull request, by number, or a commit. Whoever needs both
// takes the pull request first.
type lockKey struct {
	repository int64
	number     int
	commit     string
}

func (t target) lockKey() lockKey { return lockKey{repository: t.Repository.ID, number: t.Number} }

// locks serialise work within the one process that holds the data folder.
type locks struct {
	mu   sync.Mutex
	held map[lockKey]chan struct{}
}

// lock waits for a key. Work under the lock uses the returned context.
func (l *locks) lock(ctx context.Context, key lockKey) (_ context.Context, unlock func(), _ error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.held == nil {
		l.held = map[lockKey]chan struct{}{}
	}
	// Each waits for the one before, so the lock is taken in the order of asking.
	before, released := l.held[key], make(chan struct{})
	l.held[key] = released
	if before != nil {
		l.mu.Unlock()
		<-before
		l.mu.Lock()
	}
	return ctx, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.held[key] == released {
			delete(l.held, key)
		}
		close(released)
	}, nil
}
