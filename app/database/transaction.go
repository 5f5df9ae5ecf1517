package database

import (
	"context"
	"database/sql"
	"database/sql/driver"
)

// Subject is what a transaction changes. Those on one subject run one after
// another, in all processes together, and so never have to be tried again.
type Subject int

// The subjects.
const (
	// Independent is for statements that are right in any order. They wait for no turn.
	Independent Subject = iota
	State
	Records
	schema
	subjects
)

// Tx is a transaction.
type Tx struct {
	// SQL is for libraries that need the transaction itself.
	SQL *sql.Tx
	// statements spare SQLite from parsing one twice. The driver of Postgres does that itself.
	statements map[string]*sql.Stmt
}

type fenceKey struct{}

// WithFence returns a context whose transactions begin with a check, and do nothing if it fails.
func WithFence(ctx context.Context, check func(context.Context, Conn) error) context.Context {
	return context.WithValue(ctx, fenceKey{}, check)
}

// Write runs change in a transaction, which commits if it returns nil. Change
// must not write in any other way, nor wait for the network.
func (db *DB) Write(ctx context.Context, subject Subject, change func(*Tx) error) error {
	pool := db.independent
	if subject != Independent {
		pool = db.Writer
		db.turns[subject].Lock()
		defer db.turns[subject].Unlock()
	}
	begun, err := pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = begun.Rollback() }()
	tx := &Tx{SQL: begun}
	if !db.Postgres() {
		tx.statements = map[string]*sql.Stmt{}
	} else if subject != Independent {
		if _, err := begun.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1, $2)`, lockSpace, int(subject)); err != nil {
			return err
		}
	}
	if check, fenced := ctx.Value(fenceKey{}).(func(context.Context, Conn) error); fenced {
		if err := check(ctx, tx); err != nil {
			return err
		}
	}
	if err := change(tx); err != nil {
		return err
	}
	return begun.Commit()
}

func (t *Tx) prepare(ctx context.Context, query string) (err error) {
	if t.statements[query] == nil {
		t.statements[query], err = t.SQL.PrepareContext(ctx, query) //nolint:sqlclosecheck // The transaction closes its statements.
	}
	return err
}

// ExecContext implements Conn.
func (t *Tx) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	if t.statements == nil {
		return t.SQL.ExecContext(ctx, query, Storable(args)...)
	} else if err := t.prepare(ctx, query); err != nil {
		return nil, err
	}
	return t.statements[query].ExecContext(ctx, Storable(args)...)
}

// QueryContext implements Conn.
func (t *Tx) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if t.statements == nil {
		return t.SQL.QueryContext(ctx, query, Storable(args)...)
	} else if err := t.prepare(ctx, query); err != nil {
		return nil, err
	}
	return t.statements[query].QueryContext(ctx, Storable(args)...)
}

// Storable applies Text to arguments. It leaves one that it cannot read for the driver to refuse.
func Storable(args []any) []any {
	values := make([]any, len(args))
	for i, arg := range args {
		value, err := driver.DefaultParameterConverter.ConvertValue(arg)
		if text, isText := value.(string); isText {
			value = Text(text)
		}
		if values[i] = value; err != nil {
			values[i] = arg
		}
	}
	return values
}
