// Package history keeps every run, and answers questions about them. The
// service has it in its database, and the command line in a file of the user's.
package history

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"

	"lattice/app/database"
)

//go:embed migrations/*.sql
var migrations embed.FS

// ErrNotFound means that there is no such run in the repositories asked for.
var ErrNotFound = errors.New("no such run")

// History is an open history. Several processes may have the same one open.
type History struct{ db *sql.DB }

// Open opens the history in the SQLite file at an absolute path, and creates
// what is missing of it.
func Open(ctx context.Context, path string) (*History, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	// Neither SQLite's switch to WAL nor a migration waits for another process's.
	lock := flock.New(path + "-lock")
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, err
	}
	defer lock.Close()
	if err := createPrivate(path); err != nil {
		return nil, err
	}
	db, err := database.Open(path, "synchronous(NORMAL)", "mmap_size(1073741824)")
	if err != nil {
		return nil, err
	}
	const connections = 8
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	if err := migrate(ctx, db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &History{db}, nil
}

// createPrivate never opens a file that exists: closing it would drop the locks
// that SQLite holds on it in this process.
func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

func migrate(ctx context.Context, db *sql.DB) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files, goose.WithTableName("history_version"))
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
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
