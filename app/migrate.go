package app

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"lattice/app/database"
	"lattice/app/store"
)

// Migrate copies the SQLite store at an absolute path into an empty Postgres database.
func Migrate(ctx context.Context, path, url string) ([]store.Moved, error) {
	if database.IsPostgres(path) || !database.IsPostgres(url) {
		return nil, errors.New("a store moves from SQLite to Postgres: set LATTICE_DATABASE_URL or --to to postgres://USER:PASSWORD@HOST/DATABASE")
	}
	// The first release locks only its data folder.
	if _, err := os.Stat(filepath.Join(filepath.Dir(path), lockName)); err == nil {
		lock, err := lockFolder(filepath.Dir(path))
		if err != nil {
			return nil, err
		}
		defer lock.Close()
	}
	return store.Move(ctx, path, url)
}
