package store

import (
	"context"
	"encoding/json"

	"github.com/riverqueue/river"

	"lattice/app/database"
)

// Stage is how far the job of an unfinished run has come.
type Stage string

// The stages.
const (
	// Held is River's "pending": no worker sees the job.
	Held Stage = "held"
	// Offered jobs go to the next free judge.
	Offered Stage = "offered"
	// Begun jobs run, or will be tried again.
	Begun Stage = "begun"
)

// Line is the jobs that one author has in an installation, of one priority and stage.
type Line struct {
	Installation int64
	Author       string
	Priority     int
	Stage        Stage
	Length       int
	// First is the oldest of the jobs.
	First int64
}

// TurnDue receives once this process has changed what Lines would list.
func (s *Store) TurnDue() <-chan struct{} { return s.turnDue }

// Reconsider signals TurnDue.
func (s *Store) Reconsider() {
	select {
	case s.turnDue <- struct{}{}:
	default:
	}
}

// Lines lists the jobs of a queue of runs.
func (q Queries) Lines(ctx context.Context, queue string) ([]Line, error) {
	fields := func(l *Line) []any {
		return []any{&l.Installation, &l.Author, &l.Priority, &l.Stage, &l.Length, &l.First}
	}
	return list(ctx, q, fields, `
		SELECT COALESCE(o.installation, 0), COALESCE(p.author, ''), j.priority,
			CASE WHEN j.state = 'pending' THEN 'held' WHEN j.state = 'available' AND j.attempt = 0 THEN 'offered' ELSE 'begun' END,
			COUNT(*), MIN(j.id)
		FROM river_job j
		LEFT JOIN runs r ON r.job = j.id
		LEFT JOIN pulls p ON p.repository = r.repository AND p.number = r.number
		LEFT JOIN repositories o ON o.id = r.repository
		WHERE j.queue = $1 AND j.state IN ('pending', 'available', 'running', 'retryable', 'scheduled')
			AND (j.state = 'pending' OR r.`+pending+`)
		GROUP BY 1, 2, 3, 4`, queue)
}

// Offer passes a held job to the workers. It queues the job anew, since River
// tells them of an insertion, and not of a change of state.
func (t *Tx) Offer(ctx context.Context, id int64, priority int) error {
	held, err := first(database.Column[bool](ctx, t.conn, `SELECT TRUE FROM river_job WHERE id = $1 AND state = 'pending'`, id))
	if err != nil || !held {
		return err
	}
	job, err := t.queue.JobDeleteTx(ctx, t.tx, id)
	if err != nil {
		return err
	}
	queued, err := t.queue.InsertTx(ctx, t.tx, encodedJob{job.Kind, job.EncodedArgs}, &river.InsertOpts{Queue: job.Queue, Priority: priority, Metadata: job.Metadata})
	if err != nil {
		return err
	}
	return t.exec(ctx, `UPDATE runs SET job = $2 WHERE job = $1`, id, queued.Job.ID)
}

// encodedJob is a job as it was stored.
type encodedJob struct {
	kind string
	json.RawMessage
}

func (j encodedJob) Kind() string { return j.kind }
