// Package history keeps every run, and answers questions about them. The
// service has it in its database, and the command line in a file of the user's.
package history

import (
	"context"
	"embed"
	"errors"

	"lattice/app/database"
)

//go:embed migrations/*.sql
var migrations embed.FS

// ErrNotFound means that there is no such run in the repositories asked for.
var ErrNotFound = errors.New("no such run")

// History is an open history. Several processes may have the same one open.
type History struct{ db *database.DB }

// Open opens the history at a Postgres URL, or in the SQLite file at an absolute
// path, and creates what is missing of it.
func Open(ctx context.Context, address string) (*History, error) {
	var history *History
	_, err := database.Connect(ctx, address, database.Quick, func(db *database.DB) (err error) {
		history, err = In(ctx, db)
		return err
	})
	return history, err
}

// In migrates the history in a database that is being connected to, and returns it.
func In(ctx context.Context, db *database.DB) (*History, error) {
	return &History{db}, db.Migrate(ctx, migrations, "history_version")
}

// Close closes the history.
func (h *History) Close() error { return h.db.Close() }

// Repository is where runs belong.
type Repository struct {
	// ID is GitHub's, which a rename keeps and a namesake does not share. It
	// is negative for a repository on the user's machine.
	ID   int64  `json:"id"`
	Name string `json:"name"`
}

// Repositories lists all that have had a run or an outcome, whoever may read them.
func (h *History) Repositories(ctx context.Context) ([]Repository, error) {
	return database.List(ctx, h.db, func(r *Repository) []any { return []any{&r.ID, &r.Name} },
		`SELECT id, name FROM history_repositories ORDER BY name, id`)
}

// IDs makes repositories a set for a Filter.
func IDs(repositories []Repository) []int64 {
	ids := make([]int64, len(repositories))
	for i, repository := range repositories {
		ids[i] = repository.ID
	}
	return ids
}
