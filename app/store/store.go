// Package store is the service's memory: pull requests, runs, decisions and the
// job queue, in one database so that they change in one transaction. Only this
// file and queue.go know that the database is SQLite.
package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"embed"
	"errors"
	"io/fs"
	"time"

	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river"

	"lattice/app/database"
	"lattice/app/history"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Store is an open database.
type Store struct {
	Queries
	// History has connections of its own, so its readers delay no webhook.
	// Code that holds a Tx must not write to it.
	History *history.History
	db      *sql.DB
	queue   *river.Client[*sql.Tx]
}

// Tx is a transaction. The store has one connection, so code that holds a Tx
// must use neither the Store nor the network.
type Tx struct {
	Queries
	tx    *sql.Tx
	queue *river.Client[*sql.Tx]
}

// Queries are the reads and writes that a Store and a Tx share.
type Queries struct {
	conn database.Conn
}

// Open opens or creates the database at an absolute path, and migrates it. No
// other process may be using it, except for its history.
func Open(ctx context.Context, path string) (*Store, error) {
	// synchronous(FULL) because a delivery that was answered is never sent again.
	db, err := database.Open(path, "synchronous(FULL)")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	store := &Store{Queries: Queries{db}, db: db}
	if err := store.migrate(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	if store.History, err = history.Open(ctx, path); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return store, nil
}

func (s *Store) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, s.db, files)
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	return s.prepareQueue(ctx)
}

// Close closes the database.
func (s *Store) Close() error { return errors.Join(s.History.Close(), s.db.Close()) }

// Ready reports whether the database answers.
func (s *Store) Ready(ctx context.Context) error {
	return s.exec(ctx, `SELECT 1 FROM deliveries LIMIT 1`)
}

// Update runs change in a transaction, which commits if it returns nil.
func (s *Store) Update(ctx context.Context, change func(*Tx) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := change(&Tx{Queries: Queries{tx}, tx: tx, queue: s.queue}); err != nil {
		return err
	}
	return tx.Commit()
}

func (q Queries) exec(ctx context.Context, query string, args ...any) error {
	_, err := q.conn.ExecContext(ctx, query, args...)
	return err
}

// changed runs a statement and reports whether it touched a row.
func (q Queries) changed(ctx context.Context, query string, args ...any) (bool, error) {
	result, err := q.conn.ExecContext(ctx, query, args...)
	if err != nil {
		return false, err
	}
	count, err := result.RowsAffected()
	return count > 0, err
}

// list reads each row of a query into a T, whose columns fields points at.
func list[T any](ctx context.Context, q Queries, fields func(*T) []any, query string, args ...any) ([]T, error) {
	return database.List(ctx, q.conn, fields, query, args...)
}

// first returns the first value of a list, or the zero value.
func first[T any](values []T, err error) (T, error) {
	var value T
	if len(values) > 0 {
		value = values[0]
	}
	return value, err
}

// document is a column of JSON text.
type document[T any] struct{ value *T }

func (d document[T]) Scan(column any) error { return database.JSON(d.value).Scan(column) }

func (d document[T]) Value() (driver.Value, error) { return database.JSON(d.value).Value() }

// moment is a column of microseconds since 1970.
type moment struct{ value *time.Time }

func (m moment) Scan(column any) error { return database.Moment{Of: m.value}.Scan(column) }
