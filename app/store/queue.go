package store

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"strings"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"
)

func (s *Store) driver() riverdriver.Driver[*sql.Tx] {
	switch {
	case !s.db.Postgres():
		return riversqlite.New(s.db.Writer)
	case s.native == nil:
		return riverdatabasesql.New(s.db.Writer)
	default:
		return riverdatabasesql.NewWithPgxListener(s.db.Writer, s.native)
	}
}

// prepareQueue migrates River's tables.
func (s *Store) prepareQueue(ctx context.Context) error {
	migrator, err := rivermigrate.New(s.driver(), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}
	if s.db.Postgres() {
		s.native, err = s.db.Native(ctx)
	}
	return err
}

// NewQueue creates the client that works the queue, and that Enqueue uses.
func (s *Store) NewQueue(config *river.Config) (*river.Client[*sql.Tx], error) {
	config.Hooks = append(config.Hooks, river.HookInsertBeginFunc(func(_ context.Context, job *rivertype.JobInsertParams) error {
		job.EncodedArgs = []byte(withoutNUL(string(job.EncodedArgs)))
		return nil
	}))
	var err error
	s.queue, err = river.NewClient(s.driver(), config)
	return s.queue, err
}

// withoutNUL replaces the one escape of JSON that Postgres refuses in a job.
func withoutNUL(encoded string) string {
	if !strings.Contains(encoded, `\u0000`) {
		return encoded
	}
	return strings.NewReplacer(`\\`, `\\`, `\u0000`, `\ufffd`).Replace(encoded)
}

// Enqueue adds jobs, which start once the transaction has committed.
func (t *Tx) Enqueue(ctx context.Context, jobs ...river.JobArgs) error {
	if len(jobs) == 0 {
		return nil
	}
	batch := make([]river.InsertManyParams, len(jobs))
	for i, job := range jobs {
		batch[i].Args = job
	}
	_, err := t.queue.InsertManyTx(ctx, t.tx, batch)
	return err
}

func (t *Tx) cancelJob(ctx context.Context, id int64) error {
	if _, err := t.queue.JobCancelTx(ctx, t.tx, id); !errors.Is(err, river.ErrNotFound) {
		return err
	}
	return nil
}
