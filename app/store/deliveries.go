package store

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"lattice/app/database"
)

const (
	// largestBatch bounds how long one batch keeps other writers waiting.
	largestBatch = 100
	// batchTimeout is as long as GitHub waits for an answer.
	batchTimeout = 10 * time.Second
)

type delivery struct {
	id     string
	job    river.JobArgs
	stored chan error
}

// intake gathers the deliveries that arrive during one commit into the next,
// so their rate is not bound by the disk's.
type intake struct {
	mu      sync.Mutex
	waiting []delivery
	busy    bool
}

// Receive stores a delivery with its job, unless one with this id came before.
func (s *Store) Receive(ctx context.Context, id string, job river.JobArgs) error {
	received := delivery{id, job, make(chan error, 1)}
	s.intake.mu.Lock()
	s.intake.waiting = append(s.intake.waiting, received)
	if !s.intake.busy {
		s.intake.busy = true
		go s.commitDeliveries(context.WithoutCancel(ctx))
	}
	s.intake.mu.Unlock()
	return <-received.stored
}

func (i *intake) take() []delivery {
	i.mu.Lock()
	defer i.mu.Unlock()
	batch := slices.Clone(i.waiting[:min(len(i.waiting), largestBatch)])
	i.waiting, i.busy = slices.Delete(i.waiting, 0, len(batch)), len(batch) > 0
	return batch
}

func (s *Store) commitDeliveries(ctx context.Context) {
	for batch := s.intake.take(); len(batch) > 0; batch = s.intake.take() {
		limited, cancel := context.WithTimeout(ctx, batchTimeout)
		failure := s.receive(limited, batch...)
		for _, one := range batch {
			if failure != nil && len(batch) > 1 {
				// One that the database refuses must not take the others with it.
				one.stored <- s.receive(limited, one)
			} else {
				one.stored <- failure
			}
		}
		cancel()
	}
}

func (s *Store) receive(ctx context.Context, batch ...delivery) error {
	ids := make([]string, len(batch))
	for i, one := range batch {
		ids[i] = database.Key(one.id)
	}
	return s.write(ctx, database.Independent, func(tx *Tx) error {
		fresh, err := tx.note(ctx, ids...)
		if err != nil {
			return err
		}
		var jobs []river.JobArgs
		for i, one := range batch {
			if at := slices.Index(fresh, ids[i]); at >= 0 {
				jobs, fresh = append(jobs, one.job), slices.Delete(fresh, at, at+1)
			}
		}
		return tx.Enqueue(ctx, jobs...)
	})
}

// note remembers keys, and returns those that are new.
func (t *Tx) note(ctx context.Context, keys ...string) ([]string, error) {
	args, rows := []any{time.Now().UnixMicro()}, []string{}
	// In order, so that two processes with the same keys cannot deadlock.
	for _, key := range slices.Sorted(slices.Values(keys)) {
		args = append(args, key)
		rows = append(rows, fmt.Sprintf("($1, $%d)", len(args)))
	}
	return database.Column[string](ctx, t.conn,
		`INSERT INTO deliveries (received_at, id) VALUES `+strings.Join(rows, ", ")+` ON CONFLICT DO NOTHING RETURNING id`, args...)
}

// Once runs change in a transaction, unless one with this key has committed before.
func (s *Store) Once(ctx context.Context, key string, change func(*Tx) error) error {
	return s.Update(ctx, func(tx *Tx) error {
		if fresh, err := tx.note(ctx, key); err != nil || len(fresh) == 0 {
			return err
		}
		return change(tx)
	})
}

// Forget drops the deliveries, and the keys of Once, from before a time.
func (q Queries) Forget(ctx context.Context, before time.Time) error {
	return q.exec(ctx, `DELETE FROM deliveries WHERE received_at < $1`, before.UnixMicro())
}
