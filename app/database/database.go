// Package database opens SQLite files and reads rows, for the store and the history.
package database

import (
	"context"
	"database/sql"
	"net/url"

	_ "modernc.org/sqlite" // the database/sql driver
)

// Conn is a database or a transaction.
type Conn interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// Open opens the SQLite file at an absolute path. Readers never wait for a writer.
func Open(path string, pragmas ...string) (*sql.DB, error) {
	source := url.URL{Scheme: "file", Path: path, RawQuery: url.Values{
		"_pragma": append([]string{"busy_timeout(5000)", "journal_mode(WAL)"}, pragmas...),
		"_txlock": {"immediate"},
	}.Encode()}
	return sql.Open("sqlite", source.String())
}

// List reads each row of a query into a T, whose columns fields points at.
func List[T any](ctx context.Context, conn Conn, fields func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := conn.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var values []T
	for rows.Next() {
		var value T
		if err := rows.Scan(fields(&value)...); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}

// Column reads the only column of a query.
func Column[T any](ctx context.Context, conn Conn, query string, args ...any) ([]T, error) {
	return List(ctx, conn, func(value *T) []any { return []any{value} }, query, args...)
}
