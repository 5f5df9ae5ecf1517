package store

import (
	"context"
	"time"

	"lattice/webhook"
)

// Repository is a repository that uses Lattice.
type Repository struct {
	webhook.Repository
	FirstSeen time.Time
	// WarmCommit is the commit that last filled the cache, if any did.
	WarmCommit string
}

func (r *Repository) fields() []any {
	return []any{&r.ID, &r.Installation, &r.Owner, &r.Name, moment{&r.FirstSeen}, &r.WarmCommit}
}

const selectRepositories = `SELECT id, installation, owner, name, first_seen, warm_commit FROM repositories `

// Repositories lists all that were saved.
func (q Queries) Repositories(ctx context.Context) ([]Repository, error) {
	return list(ctx, q, (*Repository).fields, selectRepositories+`ORDER BY id`)
}

// Repository returns one repository, or the zero value.
func (q Queries) Repository(ctx context.Context, id int64) (Repository, error) {
	return first(list(ctx, q, (*Repository).fields, selectRepositories+`WHERE id = $1`, id))
}

// SaveRepository records a repository, or its new name and installation.
func (q Queries) SaveRepository(ctx context.Context, r webhook.Repository) error {
	return q.exec(ctx, `
		INSERT INTO repositories (id, installation, owner, name, first_seen) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (id) DO UPDATE SET installation = $2, owner = $3, name = $4`,
		r.ID, r.Installation, r.Owner, r.Name, time.Now().UnixMicro())
}

// SetWarmQueued records whether a warm-up is waiting, and reports whether that is news.
func (q Queries) SetWarmQueued(ctx context.Context, id int64, queued bool) (bool, error) {
	return q.changed(ctx, `UPDATE repositories SET warm_queued = $2 WHERE id = $1 AND warm_queued <> $2`, id, queued)
}

// SetWarmCommit records the commit of the last warm-up.
func (q Queries) SetWarmCommit(ctx context.Context, id int64, commit string) error {
	return q.exec(ctx, `UPDATE repositories SET warm_commit = $2 WHERE id = $1`, id, commit)
}
