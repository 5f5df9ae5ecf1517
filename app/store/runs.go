package store

import (
	"context"
	"time"

	"github.com/riverqueue/river"

	"lattice/app/database"
	"lattice/judge/evidence"
)

// RunState is how far a run has come.
type RunState string

// The states of a run. The last two are final.
const (
	Queued    RunState = "queued"
	Running   RunState = "running"
	Judged    RunState = "judged"
	Cancelled RunState = "cancelled"
)

// Pending reports whether the run is still to be finished.
func (s RunState) Pending() bool { return s == Queued || s == Running }

const pending = `state IN ('queued', 'running')`

// Run is one judging of a pull request.
type Run struct {
	ID          string
	Head        string
	BaseRef     string
	Description string
	State       RunState
	// Report is set once the run is Judged. It holds no decisions of people.
	Report *evidence.Report
}

func (q Queries) run(ctx context.Context, where string, args ...any) (Run, error) {
	fields := func(r *Run) []any {
		return []any{&r.ID, &r.Head, &r.BaseRef, &r.Description, &r.State, document[*evidence.Report]{&r.Report}}
	}
	return first(list(ctx, q, fields, `
		SELECT id, head_sha, base_ref, description, state, report FROM runs
		WHERE `+where+` ORDER BY position DESC LIMIT 1`, args...))
}

// Run returns one run, or the zero value.
func (q Queries) Run(ctx context.Context, id string) (Run, error) {
	return q.run(ctx, `id = $1`, id)
}

// HasRuns reports whether any run of a repository is kept.
func (q Queries) HasRuns(ctx context.Context, repository int64) (bool, error) {
	return first(database.Column[bool](ctx, q.conn, `SELECT TRUE FROM runs WHERE repository = $1 LIMIT 1`, repository))
}

// PreviousRun returns the last judged run of another commit than the head, or the zero value.
func (q Queries) PreviousRun(ctx context.Context, pull Pull) (Run, error) {
	return q.run(ctx, `repository = $1 AND number = $2 AND state = 'judged' AND head_sha <> $3`, pull.Repository, pull.Number, pull.Head)
}

// ShownRun returns the last run that had been published at a time, or the zero value.
func (q Queries) ShownRun(ctx context.Context, pull Pull, at time.Time) (Run, error) {
	return q.run(ctx, `repository = $1 AND number = $2 AND published_at <= $3`, pull.Repository, pull.Number, at.UnixMicro())
}

// AddRun stores the pull request's current run, and the job that will judge it once it is offered.
func (t *Tx) AddRun(ctx context.Context, pull Pull, description string, job river.JobArgs) error {
	t.changedRuns = true
	queued, err := t.queue.InsertTx(ctx, t.tx, job, &river.InsertOpts{Pending: true})
	if err != nil {
		return err
	}
	return t.exec(ctx, `
		INSERT INTO runs (id, repository, number, position, job, head_sha, base_ref, description, state)
		VALUES ($1, $2, $3, (SELECT COALESCE(MAX(position) + 1, 0) FROM runs WHERE repository = $2 AND number = $3), $4, $5, $6, $7, 'queued')`,
		pull.Run, pull.Repository, pull.Number, queued.Job.ID, pull.Head, pull.BaseRef, description)
}

// CancelRun stops a run and its job, if it is still pending.
func (t *Tx) CancelRun(ctx context.Context, id string) error {
	jobs, err := list(ctx, t.Queries, func(job *int64) []any { return []any{job} },
		`UPDATE runs SET state = 'cancelled' WHERE id = $1 AND `+pending+` RETURNING job`, id)
	if err != nil || len(jobs) == 0 {
		return err
	}
	t.changedRuns = true
	return t.cancelJob(ctx, jobs[0])
}

// AdvanceRun moves a pending run to another state, and reports whether it did.
func (q Queries) AdvanceRun(ctx context.Context, id string, state RunState, report *evidence.Report) (bool, error) {
	moved, err := q.changed(ctx, `UPDATE runs SET state = $2, report = $3 WHERE id = $1 AND state <> $2 AND `+pending,
		id, state, document[*evidence.Report]{&report})
	if err != nil || !moved || report == nil {
		return moved, err
	}
	return true, q.saveLogs(ctx, id, report)
}

// MarkPublished records when a run's findings first became visible.
func (q Queries) MarkPublished(ctx context.Context, id string, at time.Time) error {
	return q.exec(ctx, `UPDATE runs SET published_at = $2 WHERE id = $1 AND published_at IS NULL`, id, at.UnixMicro())
}
