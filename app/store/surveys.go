package store

import (
	"context"
	"encoding/json"
	"time"

	"lattice/app/database"
	"lattice/webhook"
)

// Survey is the last comparison of a repository with GitHub.
type Survey struct {
	Answers json.RawMessage
	At      time.Time
	// CommandsAfter is the time since which a command that is not remembered was never obeyed.
	CommandsAfter time.Time
}

// Survey returns a repository's last survey, which is from 1970 if it has had none.
func (q Queries) Survey(ctx context.Context, repository int64) (Survey, error) {
	fields := func(s *Survey) []any {
		return []any{document[json.RawMessage]{&s.Answers}, moment{&s.At}, moment{&s.CommandsAfter}}
	}
	// GitHub's times are cut to the second.
	return first(list(ctx, q, fields, `
		SELECT survey, surveyed_at, CASE commands_after WHEN 0 THEN first_seen - 1000000 ELSE commands_after END
		FROM repositories WHERE id = $1`, repository))
}

// SaveSurvey stores what GitHub answered at a time, and when an open pull request had last changed.
func (q Queries) SaveSurvey(ctx context.Context, repository int64, answers json.RawMessage, at, stirred time.Time) error {
	return q.exec(ctx, `UPDATE repositories SET survey = $2, surveyed_at = $3, stirred_at = $4 WHERE id = $1`,
		repository, string(answers), at.UnixMicro(), stirred.UnixMicro())
}

// Discover is SaveRepository for one that is listed for an App, which may have had it, unheard, since an earlier time.
func (q Queries) Discover(ctx context.Context, r webhook.Repository, app string, since time.Time) error {
	return q.exec(ctx, `
		INSERT INTO repositories (id, installation, owner, name, first_seen, commands_after, listed_for) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (id) DO UPDATE SET installation = $2, owner = $3, name = $4, listed_for = $7, missing_since = NULL`,
		r.ID, r.Installation, r.Owner, r.Name, since.UnixMicro(), time.Now().Add(-time.Second).UnixMicro(), app)
}

// Miss notes that a repository is no longer listed, and reports whether that has been so since before a time.
func (t *Tx) Miss(ctx context.Context, repository int64, before time.Time) (bool, error) {
	return first(database.Column[bool](ctx, t.conn,
		`UPDATE repositories SET missing_since = COALESCE(missing_since, $2) WHERE id = $1 RETURNING missing_since < $3`,
		repository, time.Now().UnixMicro(), before.UnixMicro()))
}

// Known is what decides whether a repository is due for a survey.
type Known struct {
	webhook.Repository
	SurveyedAt, StirredAt time.Time
	// Judged means that it has had a run, Open that an open pull request has
	// one, and Unfinished that a check or a merge group has not ended.
	Judged, Open, Unfinished bool
	// ListedFor is the App that last had it, and Missing means that it was not in that App's last list.
	ListedFor string
	Missing   bool
}

const unfinishedCheck = `(unsure OR (github_id <> 0 AND status <> 'completed'))`

// KnownRepositories lists all that were saved. Those whose open pull requests were judged last come first.
func (q Queries) KnownRepositories(ctx context.Context) ([]Known, error) {
	fields := func(k *Known) []any {
		return []any{
			&k.ID, &k.Installation, &k.Owner, &k.Name, moment{&k.SurveyedAt}, moment{&k.StirredAt}, &k.ListedFor, &k.Missing,
			&k.Judged, &k.Open, &k.Unfinished,
		}
	}
	return list(ctx, q, fields, `
		SELECT r.id, installation, owner, name, surveyed_at, stirred_at, listed_for, missing_since IS NOT NULL,
			warm_commit <> '' OR EXISTS (SELECT 1 FROM runs WHERE repository = r.id),
			latest.job IS NOT NULL, EXISTS (SELECT 1 FROM checks WHERE repository = r.id AND `+unfinishedCheck+`)
				OR EXISTS (SELECT 1 FROM merge_groups WHERE repository = r.id AND live)
		FROM repositories r LEFT JOIN (
			SELECT pulls.repository, MAX(runs.job) AS job FROM pulls JOIN runs ON runs.id = pulls.run WHERE pulls.open GROUP BY pulls.repository
		) latest ON latest.repository = r.id
		ORDER BY COALESCE(latest.job, 0) DESC, r.id`)
}

// Subject is a commit, and the pull request that it was judged for.
type Subject struct {
	Number int
	Head   string
}

// CommentUnsure stands for a comment's content while a write of it has had no answer.
const CommentUnsure = "unsure"

// Unpublished lists where GitHub may show something else than is stored.
func (q Queries) Unpublished(ctx context.Context, repository int64) ([]Subject, error) {
	return list(ctx, q, func(s *Subject) []any { return []any{&s.Number, &s.Head} }, `
		SELECT number, head_sha FROM checks WHERE repository = $1 AND `+unfinishedCheck+` AND (unsure OR (
			NOT EXISTS (SELECT 1 FROM pulls JOIN runs ON runs.id = pulls.run WHERE pulls.repository = $1 AND pulls.head_sha = checks.head_sha AND `+pending+`)
			AND NOT EXISTS (SELECT 1 FROM merge_groups WHERE repository = $1 AND head_sha = checks.head_sha AND `+pending+`)))
		UNION SELECT pulls.number, pulls.head_sha FROM pulls JOIN runs ON runs.id = pulls.run
		WHERE pulls.repository = $1 AND open AND state = 'judged' AND (published_at IS NULL OR comment_content = $2)`,
		repository, CommentUnsure)
}

// CommentContent identifies what a pull request's comment was last made to say.
func (q Queries) CommentContent(ctx context.Context, pull Pull) (string, error) {
	return first(database.Column[string](ctx, q.conn, `SELECT comment_content FROM pulls WHERE repository = $1 AND number = $2`, pull.Repository, pull.Number))
}

// SetCommentContent records the CommentContent.
func (q Queries) SetCommentContent(ctx context.Context, pull Pull, content string) error {
	return q.exec(ctx, `UPDATE pulls SET comment_content = $3 WHERE repository = $1 AND number = $2`, pull.Repository, pull.Number, content)
}

// Unjudged reports whether a commit is the head of a pull request that has no run and was not merged.
func (q Queries) Unjudged(ctx context.Context, repository int64, head string) (bool, error) {
	pulls, err := q.pulls(ctx, `head_sha = $2 AND run = '' AND NOT merged`, repository, head)
	return len(pulls) > 0, err
}

// CurrentRun is the run of an open pull request.
type CurrentRun struct {
	ID      string
	Number  int
	BaseRef string
	State   RunState
	// RulesAt is a commit of the base with the rules that it was given. It is empty until it has fetched them.
	RulesAt string
	// Abandoned means that it has no result, and no job that will bring one.
	Abandoned bool
}

// CurrentRuns lists those of a repository.
func (q Queries) CurrentRuns(ctx context.Context, repository int64) ([]CurrentRun, error) {
	fields := func(r *CurrentRun) []any {
		return []any{&r.ID, &r.Number, &r.BaseRef, &r.State, &r.RulesAt, &r.Abandoned}
	}
	return list(ctx, q, fields, `
		SELECT runs.id, runs.number, runs.base_ref, runs.state, rules_at, runs.state = 'cancelled' OR (runs.state <> 'judged'
			AND NOT EXISTS (SELECT 1 FROM river_job WHERE river_job.id = runs.job AND finalized_at IS NULL))
		FROM pulls JOIN runs ON runs.id = pulls.run WHERE pulls.repository = $1 AND open ORDER BY runs.number`, repository)
}

// SetRulesAt records the RulesAt of a pull request's run, or of a merge group's.
func (q Queries) SetRulesAt(ctx context.Context, repository int64, run, commit string) error {
	if found, err := q.changed(ctx, `UPDATE runs SET rules_at = $2 WHERE id = $1`, run, commit); err != nil || found {
		return err
	}
	return q.exec(ctx, `UPDATE merge_groups SET rules_at = $3 WHERE repository = $1 AND run = $2`, repository, run, commit)
}

// Remembers reports whether a delivery came, or Once has had a key.
func (q Queries) Remembers(ctx context.Context, key string) (bool, error) {
	return first(database.Column[bool](ctx, q.conn, `SELECT TRUE FROM deliveries WHERE id = $1`, key))
}
