package store

import (
	"context"
	"time"

	"lattice/judge/evidence"
)

// LearnDraft is what an escalation wrote down for a person to learn from.
type LearnDraft struct {
	Markdown    string
	EscalatedAt time.Time
}

// LearnDraft returns a pull request's latest draft, or the zero value.
func (q Queries) LearnDraft(ctx context.Context, pull Pull) (LearnDraft, error) {
	return first(list(ctx, q, func(d *LearnDraft) []any { return []any{&d.Markdown, moment{&d.EscalatedAt}} }, `
		SELECT learn_draft, learn_draft_for FROM runs
		WHERE repository = $1 AND number = $2 AND learn_draft <> '' ORDER BY position DESC LIMIT 1`, pull.Repository, pull.Number))
}

// SaveLearnDraft keeps a draft with the run that it was filled from.
func (q Queries) SaveLearnDraft(ctx context.Context, run string, draft LearnDraft) error {
	return q.exec(ctx, `UPDATE runs SET learn_draft = $2, learn_draft_for = $3 WHERE id = $1`, run, draft.Markdown, draft.EscalatedAt.UnixMicro())
}

// BlockedReport returns the report of a pull request's last run that had a blocking finding, or nil.
func (q Queries) BlockedReport(ctx context.Context, pull Pull) (*evidence.Report, error) {
	run, err := q.run(ctx, `repository = $1 AND number = $2 AND state = 'judged' AND (report LIKE '%"severity":"fail"%' OR report LIKE '%"severity":"needs_human"%')`,
		pull.Repository, pull.Number)
	return run.Report, err
}
