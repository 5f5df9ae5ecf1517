package store

import (
	"context"
	"strconv"

	"lattice/judge/evidence"
)

// Pull is a pull request as it was last read, and what the service did on it.
type Pull struct {
	Repository  int64
	Number      int
	Open, Draft bool
	Author      string
	Head        string
	BaseRef     string
	// Inputs is a digest of all that calls for a new run when it changes.
	Inputs            string
	CloneURL, RepoURL string
	// Run is the current run. It is empty when the pull request is closed, or
	// has no manifest.
	Run        string
	Comment    int64
	Escalation *evidence.Escalation
	// HeadLabel is "owner:branch".
	HeadLabel     string
	ByBot, Merged bool
}

// URL is the pull request's page.
func (p Pull) URL() string { return p.RepoURL + "/pull/" + strconv.Itoa(p.Number) }

const pullColumns = `repository, number, open, draft, author, head_sha, base_ref, inputs, clone_url, repo_url, run, comment, escalation, head_label, by_bot, merged`

func (p *Pull) fields() []any {
	return []any{
		&p.Repository, &p.Number, &p.Open, &p.Draft, &p.Author, &p.Head, &p.BaseRef, &p.Inputs,
		&p.CloneURL, &p.RepoURL, &p.Run, &p.Comment, document[*evidence.Escalation]{&p.Escalation},
		&p.HeadLabel, &p.ByBot, &p.Merged,
	}
}

func (q Queries) pulls(ctx context.Context, where string, args ...any) ([]Pull, error) {
	return list(ctx, q, (*Pull).fields, `SELECT `+pullColumns+` FROM pulls WHERE repository = $1 AND `+where+` ORDER BY number`, args...)
}

// Pull returns one pull request, or the zero value.
func (q Queries) Pull(ctx context.Context, repository int64, number int) (Pull, error) {
	return first(q.pulls(ctx, `number = $2`, repository, number))
}

// OpenPulls lists a repository's open pull requests.
func (q Queries) OpenPulls(ctx context.Context, repository int64) ([]Pull, error) {
	return q.pulls(ctx, `open`, repository)
}

// PullsInto lists the open pull requests whose base is a branch.
func (q Queries) PullsInto(ctx context.Context, repository int64, branch string) ([]Pull, error) {
	return q.pulls(ctx, `open AND base_ref = $2`, repository, branch)
}

// PullsOn lists the pull requests whose current run is of a commit.
func (q Queries) PullsOn(ctx context.Context, repository int64, head string) ([]Pull, error) {
	return q.pulls(ctx, `head_sha = $2 AND run <> ''`, repository, head)
}

// SavePull stores a pull request.
func (q Queries) SavePull(ctx context.Context, pull Pull) error {
	return q.exec(ctx, `
		INSERT INTO pulls (`+pullColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)
		ON CONFLICT (repository, number) DO UPDATE SET open = $3, draft = $4, author = $5, head_sha = $6, base_ref = $7,
			inputs = $8, clone_url = $9, repo_url = $10, run = $11, comment = $12, escalation = $13,
			head_label = $14, by_bot = $15, merged = $16`,
		pull.fields()...)
}

// Approvals lists what people approved on a pull request, oldest first.
func (q Queries) Approvals(ctx context.Context, pull Pull) ([]evidence.Approval, error) {
	fields := func(a *evidence.Approval) []any { return []any{&a.Digest, &a.By, &a.Waiver, &a.Reason, moment{&a.At}} }
	return list(ctx, q, fields, `
		SELECT digest, approver, waiver, reason, given_at FROM approvals
		WHERE repository = $1 AND number = $2 ORDER BY given_at, digest`, pull.Repository, pull.Number)
}

// Approve stores an approval. A person's second one of the same thing changes nothing.
func (q Queries) Approve(ctx context.Context, pull Pull, a evidence.Approval) error {
	return q.exec(ctx, `
		INSERT INTO approvals (repository, number, digest, approver, waiver, reason, given_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING`,
		pull.Repository, pull.Number, a.Digest, a.By, a.Waiver, a.Reason, a.At.UnixMicro())
}
