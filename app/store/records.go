package store

import (
	"context"

	"lattice/app/database"
	"lattice/app/history"
	"lattice/judge/evidence"
)

const unrecorded = `state = 'judged' AND NOT recorded`

func pullKey(p *history.Pull) []any { return []any{&p.Repository, &p.Number} }

// PullsToRecord lists the pull requests with a judged run that the history lacks.
func (q Queries) PullsToRecord(ctx context.Context) ([]history.Pull, error) {
	return list(ctx, q, pullKey, `SELECT DISTINCT repository, number FROM runs WHERE `+unrecorded)
}

// AllOpenPulls lists the open pull requests of every repository.
func (q Queries) AllOpenPulls(ctx context.Context) ([]history.Pull, error) {
	return list(ctx, q, pullKey, `SELECT repository, number FROM pulls WHERE open`)
}

// JudgedRun is a report, and whether the history has had it.
type JudgedRun struct {
	Report   evidence.Report
	Recorded bool
}

// RunsToRecord lists, oldest first, a pull request's judged runs that the
// history lacks, and its last one, which people can still decide on.
func (q Queries) RunsToRecord(ctx context.Context, pull Pull) ([]JudgedRun, error) {
	return list(ctx, q, func(r *JudgedRun) []any { return []any{database.JSON(&r.Report), &r.Recorded} }, `
		SELECT report, recorded FROM runs WHERE repository = $1 AND number = $2 AND state = 'judged'
		AND (NOT recorded OR position = (SELECT MAX(position) FROM runs WHERE repository = $1 AND number = $2 AND state = 'judged'))
		ORDER BY position`, pull.Repository, pull.Number)
}

// MarkRecorded notes that the history has a run.
func (q Queries) MarkRecorded(ctx context.Context, id string) error {
	return q.exec(ctx, `UPDATE runs SET recorded = TRUE WHERE id = $1`, id)
}

// DropRun removes a run that the history has pruned.
func (q Queries) DropRun(ctx context.Context, key history.Key) error {
	return q.exec(ctx, `DELETE FROM runs WHERE id = $1 AND repository = $2`, key.ID, key.Repository)
}

// saveLogs goes with the report, whose JSON leaves the logs out.
func (q Queries) saveLogs(ctx context.Context, id string, report *evidence.Report) error {
	repository, err := first(database.Column[int64](ctx, q.conn, `SELECT repository FROM runs WHERE id = $1`, id))
	if err != nil {
		return err
	}
	return history.SaveLogs(ctx, q.conn, repository, id, report.EndedAt, history.LogsOf(*report))
}
