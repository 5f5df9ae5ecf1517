package store

import (
	"io/fs"
	"slices"

	"github.com/pressly/goose/v3"
)

// NewestMigration is the number that Open brings a database to.
func NewestMigration() (int64, error) {
	files, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return 0, err
	}
	return goose.NumericComponent(slices.Max(files))
}
