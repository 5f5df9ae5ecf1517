package work

import (
	"context"
	"fmt"
	"sync"

	"lattice/app/store"
)

// lockKey names a pull request, by number, or a commit. Whoever needs both
// takes the pull request first.
type lockKey struct {
	repository int64
	number     int
	commit     string
}

func (t target) lockKey() lockKey { return lockKey{repository: t.Repository.ID, number: t.Number} }

// runKey is held for the whole of a pull request's run, and before any other.
func (t target) runKey() lockKey { return lockKey{t.Repository.ID, t.Number, "run"} }

// locks serialise work in all processes together.
type locks struct {
	member *store.Member
	mu     sync.Mutex
	held   map[lockKey]chan struct{}
}

// lock waits for a key. Work under the lock uses the returned context, which
// ends, and can store nothing, once the lock may have passed to another process.
func (l *locks) lock(ctx context.Context, key lockKey) (_ context.Context, unlock func(), _ error) {
	ctx, release := l.member.Bind(ctx)
	before, pass := l.queue(key)
	select {
	case <-before:
	case <-ctx.Done():
		defer release()
		go func() { <-before; pass() }()
		return nil, nil, context.Cause(ctx)
	}
	giveBack, err := l.member.Lock(ctx, fmt.Sprint(key))
	if err != nil {
		pass()
		release()
		return nil, nil, err
	}
	return ctx, func() { giveBack(); pass(); release() }, nil
}

// queue has each wait for the one before, so that this process takes a key in the order of asking.
func (l *locks) queue(key lockKey) (before chan struct{}, pass func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	before, passed := l.held[key], make(chan struct{})
	if before == nil {
		before = make(chan struct{})
		close(before)
	}
	l.held[key] = passed
	return before, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.held[key] == passed {
			delete(l.held, key)
		}
		close(passed)
	}
}
