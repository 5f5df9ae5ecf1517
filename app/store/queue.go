package store

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
)

// prepareQueue migrates River's tables and takes over from a process that was
// killed. River alone would leave that process's jobs for hours, and wait out
// its lease as leader.
func (s *Store) prepareQueue(ctx context.Context) error {
	migrator, err := rivermigrate.New(riversqlite.New(s.db), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}
	if err := s.exec(ctx, `UPDATE river_job SET state = 'available' WHERE state = 'running'`); err != nil {
		return err
	}
	return s.exec(ctx, `DELETE FROM river_leader`)
}

// NewQueue creates the client that works the queue, and that Enqueue uses.
func (s *Store) NewQueue(config *river.Config) (*river.Client[*sql.Tx], error) {
	var err error
	s.queue, err = river.NewClient(riversqlite.New(s.db), config)
	return s.queue, err
}

// Enqueue adds jobs, which start once the transaction has committed.
func (t *Tx) Enqueue(ctx context.Context, jobs ...river.JobArgs) error {
	for _, job := range jobs {
		if _, err := t.queue.InsertTx(ctx, t.tx, job, nil); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tx) cancelJob(ctx context.Context, id int64) error {
	if _, err := t.queue.JobCancelTx(ctx, t.tx, id); !errors.Is(err, river.ErrNotFound) {
		return err
	}
	return nil
}

// Once runs change in a transaction, unless one with this key has committed before.
func (s *Store) Once(ctx context.Context, key string, change func(*Tx) error) error {
	return s.Update(ctx, func(tx *Tx) error {
		fresh, err := tx.changed(ctx, `INSERT INTO deliveries (id, received_at) VALUES ($1, $2) ON CONFLICT DO NOTHING`, key, time.Now().UnixMicro())
		if err != nil || !fresh {
			return err
		}
		return change(tx)
	})
}

// Forget drops the keys that Once saw before a time.
func (q Queries) Forget(ctx context.Context, before time.Time) error {
	return q.exec(ctx, `DELETE FROM deliveries WHERE received_at < $1`, before.UnixMicro())
}
