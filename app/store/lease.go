package store

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"lattice/app/database"
)

// ErrLapsed means that this process was silent for so long that its work may have gone to another.
var ErrLapsed = errors.New("this process has lost its lease")

// lease is a row that a process keeps renewing. Unlike a session's advisory
// lock, it outlasts a lost connection, occupies none, and ends while its process hangs.
type lease struct {
	id string
	// held ends a little before others may take the lease for lapsed.
	held     context.Context
	lapse    context.CancelFunc
	watchdog *time.Timer
}

type leaseKey struct{}

// now is the database's time in SQL, so that the hosts' clocks need not agree. On SQLite no lease ever ends.
func (s *Store) now() string {
	if !s.db.Postgres() {
		return "0"
	}
	return "(EXTRACT(EPOCH FROM clock_timestamp()) * 1000000)::BIGINT"
}

// trusted is how much longer a lease can be relied on that was asked for at a time.
func (m *Member) trusted(asked time.Time) time.Duration { return m.Term*4/5 - time.Since(asked) }

func (m *Member) takeLease(ctx context.Context) error {
	taken, asked := &lease{id: rand.Text()}, time.Now()
	err := m.store.Update(ctx, func(tx *Tx) error {
		if err := m.agreeOnKey(ctx, tx); err != nil {
			return err
		}
		asked = time.Now()
		return tx.exec(ctx, `INSERT INTO leases (id, process, judges, expires_at) VALUES ($1, $2, $3, `+m.store.now()+` + $4)`,
			taken.id, m.ID, m.Judges, m.Term.Microseconds())
	})
	if err != nil {
		return err
	}
	taken.held, taken.lapse = context.WithCancel(context.Background())
	if m.Shared() {
		taken.watchdog = time.AfterFunc(m.trusted(asked), taken.lapse)
	}
	m.lease.Store(taken)
	return nil
}

// renew takes a new lease once the last has lapsed.
func (m *Member) renew(ctx context.Context) error {
	current, asked := m.lease.Load(), time.Now()
	if current.held.Err() == nil {
		var renewed bool
		err := m.store.write(ctx, database.Independent, func(tx *Tx) (err error) {
			renewed, err = tx.changed(ctx, `UPDATE leases SET expires_at = `+m.store.now()+` + $2 WHERE id = $1`, current.id, m.Term.Microseconds())
			return err
		})
		if err != nil {
			return err
		} else if renewed {
			current.watchdog.Reset(m.trusted(asked))
			return nil
		}
		current.lapse()
	}
	return errors.Join(ErrLapsed, m.takeLease(ctx))
}

// Bind returns a context that ends with the present lease, and whose
// transactions fail without it. One that is bound already stays as it is.
func (m *Member) Bind(ctx context.Context) (_ context.Context, release func()) {
	if !m.Shared() || ctx.Value(leaseKey{}) != nil {
		return ctx, func() {}
	}
	current := m.lease.Load()
	ctx, cancel := context.WithCancelCause(context.WithValue(ctx, leaseKey{}, current))
	if current.held.Err() != nil {
		cancel(ErrLapsed)
	}
	stop := context.AfterFunc(current.held, func() { cancel(ErrLapsed) })
	fence := func(ctx context.Context, conn database.Conn) error {
		// The row cannot be deleted before the transaction ends.
		return current.confirm(database.Column[bool](ctx, conn, `SELECT TRUE FROM leases WHERE id = $1 FOR KEY SHARE`, current.id))
	}
	return database.WithFence(ctx, fence), func() { stop(); cancel(nil) }
}

func (l *lease) confirm(found []bool, err error) error {
	if err == nil && (len(found) == 0 || l.held.Err() != nil) {
		l.lapse()
		return ErrLapsed
	}
	return err
}

// Confirm returns ErrLapsed if a context's lease has ended. It goes before an action that no transaction covers.
func (m *Member) Confirm(ctx context.Context) error {
	current, bound := ctx.Value(leaseKey{}).(*lease)
	if !bound {
		return nil
	}
	return current.confirm(database.Column[bool](ctx, m.store.db, `SELECT TRUE FROM leases WHERE id = $1 AND expires_at > `+m.store.now(), current.id))
}

// Lock waits until no other process holds a name. The context must be bound, and
// the caller must keep this process from asking for a name that it holds.
func (m *Member) Lock(ctx context.Context, name string) (unlock func(), _ error) {
	if !m.Shared() {
		return func() {}, nil
	}
	current, name, direct := ctx.Value(leaseKey{}).(*lease), database.Key(name), Queries{m.store.db.Writer}
	unlock = func() {
		// If it cannot be given back, it goes with the lease.
		for direct.exec(current.held, `DELETE FROM locks WHERE name = $1 AND lease = $2`, name, current.id) != nil && current.held.Err() == nil {
			time.Sleep(100 * time.Millisecond)
		}
	}
	for wait := 2 * time.Millisecond; ; wait = min(2*wait, 100*time.Millisecond) {
		// Not the caller's context: a statement that was abandoned could take the lock after unlock.
		taken, err := direct.changed(current.held, `
			INSERT INTO locks (name, lease) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET lease = $2 WHERE locks.lease = $2`, name, current.id)
		if err != nil {
			// It may have been taken, and only the answer lost.
			unlock()
			return nil, errors.Join(m.Confirm(ctx), err)
		} else if taken {
			return unlock, nil
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(wait):
		}
	}
}
