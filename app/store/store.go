// Package store is the service's memory: pull requests, runs, decisions and the
// job queue, in one database so that they change in one transaction.
package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"embed"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"

	"lattice/app/database"
	"lattice/app/history"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Store is an open database.
type Store struct {
	Queries
	// History shares the database. Code that holds a Tx must not write to it.
	History *history.History
	address string
	db      *database.DB
	native  *pgxpool.Pool
	queue   *river.Client[*sql.Tx]
	intake  intake
	turnDue chan struct{}
}

// Tx is a transaction. They run one at a time, in all processes together, so
// code that holds one must use neither the Store nor the network.
type Tx struct {
	Queries
	tx    *sql.Tx
	queue *river.Client[*sql.Tx]
	// changedRuns means that a run was added or cancelled.
	changedRuns bool
}

// Queries are the reads and writes that a Store and a Tx share.
type Queries struct {
	conn database.Conn
}

// Open opens or creates the database at a Postgres URL or an absolute path, and migrates it.
func Open(ctx context.Context, address string) (*Store, error) {
	store := &Store{address: address, turnDue: make(chan struct{}, 1)}
	// Durable, because a delivery that was answered is never sent again.
	_, err := database.Connect(ctx, address, database.Durable, func(db *database.DB) (err error) {
		store.db, store.conn = db, db
		if err := db.Migrate(ctx, migrations, "goose_db_version"); err != nil {
			return err
		}
		if store.History, err = history.In(ctx, db); err != nil {
			return err
		}
		return store.prepareQueue(ctx)
	})
	if err != nil {
		return nil, err
	}
	return store, nil
}

// Close closes the database.
func (s *Store) Close() error {
	if s.native != nil {
		s.native.Close()
	}
	return s.db.Close()
}

// Ready reports whether the database answers.
func (s *Store) Ready(ctx context.Context) error {
	_, err := database.Column[int](ctx, s.db, `SELECT 1 FROM deliveries LIMIT 1`)
	return err
}

// Update runs change in a transaction, which commits if it returns nil.
func (s *Store) Update(ctx context.Context, change func(*Tx) error) error {
	return s.write(ctx, database.State, change)
}

func (s *Store) write(ctx context.Context, subject database.Subject, change func(*Tx) error) error {
	var begun Tx
	err := s.db.Write(ctx, subject, func(tx *database.Tx) error {
		begun = Tx{Queries: Queries{tx}, tx: tx.SQL, queue: s.queue}
		return change(&begun)
	})
	if begun.changedRuns {
		s.Reconsider()
	}
	return err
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
