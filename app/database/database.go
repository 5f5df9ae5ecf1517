// Package database makes SQLite and Postgres behave alike, for the store and the history.
package database

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"sync"

	"github.com/pressly/goose/v3"
)

// Conn is a database or a transaction.
type Conn interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// DB is an open database. Its readers never wait for a writer.
type DB struct {
	// Writer is for libraries that need the pool itself. On SQLite it has one connection.
	Writer  *sql.DB
	readers *sql.DB
	// independent is the pool of that subject. On SQLite it is Writer.
	independent *sql.DB
	address     string
	// turns keep all but one of a subject's writers from holding a connection while they wait.
	turns [subjects]sync.Mutex
}

// Connect opens the database at an address, which is a Postgres URL or the
// absolute path of a SQLite file, and has prepare migrate it while no other process does.
func Connect(ctx context.Context, address string, durability Durability, prepare func(*DB) error) (*DB, error) {
	db := &DB{address: address}
	connect := db.connectSQLite
	if db.Postgres() {
		connect = db.connectPostgres
	}
	unlock, err := connect(ctx, durability)
	if err == nil {
		err = errors.Join(prepare(db), unlock())
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Postgres reports which of the two databases this is.
func (db *DB) Postgres() bool { return IsPostgres(db.address) }

// Migrate applies the files in a "migrations" folder, and notes them in a table.
func (db *DB) Migrate(ctx context.Context, files fs.FS, table string) error {
	files, err := fs.Sub(files, "migrations")
	if err != nil {
		return err
	}
	dialect := goose.DialectSQLite3
	if db.Postgres() {
		dialect = goose.DialectPostgres
	}
	provider, err := goose.NewProvider(dialect, db.Writer, files, goose.WithTableName(table))
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}

// Close closes the database.
func (db *DB) Close() (err error) {
	for _, pool := range []*sql.DB{db.readers, db.independent, db.Writer} {
		if pool != nil {
			err = errors.Join(err, pool.Close())
		}
	}
	return err
}

// QueryContext reads what has been committed.
func (db *DB) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return db.readers.QueryContext(ctx, query, Storable(args)...)
}

// ExecContext is a transaction of one statement, on the subject of State.
func (db *DB) ExecContext(ctx context.Context, query string, args ...any) (result sql.Result, _ error) {
	err := db.Write(ctx, State, func(tx *Tx) (err error) {
		result, err = tx.ExecContext(ctx, query, args...)
		return err
	})
	return result, err
}
