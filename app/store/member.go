package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/rs/zerolog"

	"lattice/app/database"
)

// Process describes one of those that serve from a database.
type Process struct {
	// Judges is how many runs it takes at once.
	Judges int
	// SigningKey is the public key of its records. It may take the place of
	// another only if KeyNamed: the operator chose it.
	SigningKey string
	KeyNamed   bool
	// Term is how long it can be silent before others take its work.
	Term time.Duration
}

// Member is this process among those that serve from the database. On Postgres
// it holds a lease, and what it began under a lease that lapsed can change
// nothing. On SQLite it is the only one.
type Member struct {
	Process
	// ID is new at each start. The queue's client must go by it.
	ID    string
	store *Store
	lease atomic.Pointer[lease]
	jobs  working
	owner *flock.Flock
	stop  context.CancelFunc
	loops sync.WaitGroup
}

// Join makes this process a member, until it leaves.
func (s *Store) Join(ctx context.Context, process Process) (_ *Member, err error) {
	m := &Member{Process: process, ID: rand.Text(), store: s, stop: func() {}}
	if !s.db.Postgres() {
		if m.owner, err = own(s.address); err != nil {
			return nil, err
		}
		// The last process is gone, so nothing of it is worth waiting for.
		err = errors.Join(s.exec(ctx, `DELETE FROM leases`), s.exec(ctx, `DELETE FROM river_leader`), s.exec(ctx, `DELETE FROM signing_key`))
	}
	if err == nil {
		err = m.takeLease(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, m.Leave(ctx))
	}
	ctx, m.stop = context.WithCancel(context.WithoutCancel(ctx))
	if m.Shared() {
		m.loops.Go(func() { m.repeat(ctx, "could not renew the lease", m.renew) })
	}
	return m, nil
}

// own keeps other processes from serving from a SQLite database, or moving it.
func own(path string) (*flock.Flock, error) {
	owner := flock.New(path + "-owner")
	if held, err := owner.TryLock(); err != nil {
		return nil, err
	} else if !held {
		return nil, errors.New("it is in use by another process")
	}
	return owner, nil
}

// Shared reports whether there can be other members.
func (m *Member) Shared() bool { return m.store.db.Postgres() }

// repeat does something several times in each term, so that a failure or two do no harm.
func (m *Member) repeat(ctx context.Context, failure string, do func(context.Context) error) {
	period := m.Term / 5
	for ticks := time.Tick(period); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		limited, cancel := context.WithTimeout(ctx, 2*period)
		if err := do(limited); err != nil && ctx.Err() == nil {
			zerolog.Ctx(ctx).Error().Err(err).Msg(failure)
		}
		cancel()
	}
}

// Leave hands on at once whatever the process still holds.
func (m *Member) Leave(ctx context.Context) (err error) {
	m.stop()
	m.loops.Wait()
	if held := m.lease.Load(); held != nil {
		held.lapse()
		err = m.store.exec(ctx, `DELETE FROM leases WHERE process = $1`, m.ID)
	}
	if m.owner != nil {
		err = errors.Join(err, m.owner.Close())
	}
	return err
}

// agreeOnKey refuses a process that would sign otherwise than the rest.
func (m *Member) agreeOnKey(ctx context.Context, tx *Tx) error {
	known, err := first(database.Column[string](ctx, tx.conn, `SELECT pem FROM signing_key`))
	if err != nil || known == m.SigningKey {
		return err
	}
	others, err := first(database.Column[int](ctx, tx.conn, `SELECT COUNT(*) FROM leases WHERE expires_at > `+m.store.now()))
	switch {
	case err != nil:
		return err
	case known != "" && !m.KeyNamed:
		return errors.New("its records are signed with another key than the one in this data folder: " +
			"give every process the same key, with LATTICE_SIGNING_KEY_FILE")
	case others > 0:
		return fmt.Errorf("other processes sign with another key than LATTICE_SIGNING_KEY_FILE: "+
			"give every process the same key, or stop them all to change it (one that was killed counts for %s)", m.Term)
	}
	return errors.Join(tx.exec(ctx, `DELETE FROM signing_key`), tx.exec(ctx, `INSERT INTO signing_key (pem) VALUES ($1)`, m.SigningKey))
}

// Judges is how many runs all processes together take at once.
func (q Queries) Judges(ctx context.Context) (int, error) {
	return first(database.Column[int](ctx, q.conn, `SELECT COALESCE(SUM(judges), 0) FROM leases`))
}
