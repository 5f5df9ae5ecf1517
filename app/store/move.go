package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"lattice/app/database"
)

// Moved is how many rows of a table were copied.
type Moved struct {
	Table string
	Rows  int64
}

// The tables that tell of a database's own schema, and those that tell of its processes.
var (
	versionTables = []string{"goose_db_version", "history_version", "river_migration"}
	processTables = []string{"leases", "locks"}
)

// Move copies the SQLite store at an absolute path into an empty Postgres database, all or nothing.
func Move(ctx context.Context, path, url string) ([]Moved, error) {
	owner, err := own(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	defer owner.Close()
	// Before any table is made, in case the database is another program's.
	probe, err := database.Connect(ctx, url, database.Durable, func(db *database.DB) error { return requireEmpty(ctx, db) })
	if err != nil {
		return nil, fmt.Errorf("database %s: %w", database.Name(url), err)
	}
	if err := probe.Close(); err != nil {
		return nil, err
	}
	from, err := Open(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	defer from.Close()
	to, err := Open(ctx, url)
	if err != nil {
		return nil, fmt.Errorf("database %s: %w", database.Name(url), err)
	}
	defer to.Close()

	var moved []Moved
	// The source's transaction writes nothing, and keeps anyone else from it.
	err = from.db.Write(ctx, database.State, func(source *database.Tx) error {
		return pgx.BeginFunc(ctx, to.native, func(target pgx.Tx) (err error) {
			moved, err = move{source, target}.all(ctx)
			return err
		})
	})
	return moved, err
}

func quoted(name string) string { return pgx.Identifier{name}.Sanitize() }

func requireEmpty(ctx context.Context, conn database.Conn) error {
	tables, err := database.Column[string](ctx, conn, `SELECT tablename FROM pg_tables WHERE schemaname = current_schema() ORDER BY tablename`)
	if err != nil {
		return err
	}
	for _, table := range tables {
		used, err := first(database.Column[bool](ctx, conn, `SELECT TRUE FROM `+quoted(table)+` LIMIT 1`))
		if err != nil {
			return err
		} else if used && !slices.Contains(versionTables, table) {
			return fmt.Errorf("it is not empty: the table %s has rows", table)
		}
	}
	return nil
}

type move struct {
	source database.Conn
	target pgx.Tx
}

func (m move) all(ctx context.Context) (moved []Moved, _ error) {
	// A process that starts meanwhile waits to take its lease.
	if _, err := m.target.Exec(ctx, `LOCK TABLE leases IN EXCLUSIVE MODE`); err != nil {
		return nil, err
	}
	if err := m.expect(ctx, "leases", 0); err != nil {
		return nil, errors.Join(errors.New("a process has begun to serve from the new database"), err)
	}
	// In order of creation, so that a table follows those that it refers to.
	tables, err := database.Column[string](ctx, m.source, `
		SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'
		AND (name = 'river_job' OR name NOT GLOB 'river_*') ORDER BY rowid`)
	if err != nil {
		return nil, err
	}
	for _, table := range tables {
		if slices.Contains(versionTables, table) || slices.Contains(processTables, table) {
			continue
		}
		rows, err := m.table(ctx, table)
		if err != nil {
			return nil, fmt.Errorf("table %s: %w", table, err)
		}
		moved = append(moved, Moved{table, rows})
	}
	return moved, nil
}

func (m move) table(ctx context.Context, table string) (int64, error) {
	from, copyRows := quoted(table), m.rows
	if table == "river_job" {
		from, copyRows = unfinishedJobs, m.jobs
	}
	count, err := first(database.Column[int64](ctx, m.source, `SELECT COUNT(*) FROM `+from))
	if err != nil {
		return 0, err
	}
	if err := copyRows(ctx, table); err != nil {
		return 0, err
	}
	return count, m.expect(ctx, table, count)
}

func (m move) expect(ctx context.Context, table string, want int64) error {
	var count int64
	if err := m.target.QueryRow(ctx, `SELECT COUNT(*) FROM `+quoted(table)).Scan(&count); err != nil || count == want {
		return err
	}
	return fmt.Errorf("%d rows are there, and %d should be", count, want)
}

// rows copies a table of any shape.
func (m move) rows(ctx context.Context, table string) error {
	shape, err := m.target.Prepare(ctx, "", `SELECT * FROM `+quoted(table))
	if err != nil {
		return err
	}
	var names, columns []string
	for _, field := range shape.Fields {
		names, columns = append(names, field.Name), append(columns, quoted(table)+"."+quoted(field.Name))
	}
	rows, err := m.source.QueryContext(ctx, `SELECT `+strings.Join(columns, ", ")+` FROM `+quoted(table))
	if err != nil {
		return err
	}
	defer rows.Close()
	_, err = m.target.CopyFrom(ctx, pgx.Identifier{table}, names, sourceRows{rows, shape.Fields})
	return cmp.Or(err, rows.Err())
}

// sourceRows are rows of SQLite, as the columns of Postgres take them.
type sourceRows struct {
	*sql.Rows
	fields []pgconn.FieldDescription
}

func (r sourceRows) Values() ([]any, error) {
	values := make([]any, len(r.fields))
	for i, field := range r.fields {
		values[i] = holder(field.DataTypeOID)
	}
	err := r.Scan(values...)
	return database.Storable(values), err
}

// holder reads a value of SQLite, which has no booleans and may keep bytes as text, for a column of Postgres.
func holder(columnType uint32) sql.Scanner {
	switch columnType {
	case pgtype.BoolOID:
		return new(sql.NullBool)
	case pgtype.ByteaOID:
		return new(sql.Null[[]byte])
	case pgtype.TextOID:
		return new(sql.NullString)
	default:
		return new(sql.Null[any])
	}
}

const unfinishedJobs = `river_job WHERE finalized_at IS NULL`

// jobs copies River's table, whose columns differ in type. Runs refer to jobs by id.
func (m move) jobs(ctx context.Context, _ string) error {
	type job struct {
		id, attempt, maxAttempts, priority int64
		kind, queue, state, args, metadata string
		created, scheduled                 time.Time
		uniqueKey                          []byte
		uniqueStates                       sql.NullInt64
	}
	fields := func(j *job) []any {
		return []any{
			&j.id, &j.attempt, &j.maxAttempts, &j.priority, &j.kind, &j.queue, &j.state, &j.args, &j.metadata,
			&j.created, &j.scheduled, &j.uniqueKey, &j.uniqueStates,
		}
	}
	jobs, err := database.List(ctx, m.source, fields, `
		SELECT id, attempt, max_attempts, priority, kind, queue, REPLACE(state, 'running', 'available'), json(args), json(metadata),
			created_at, scheduled_at, unique_key, unique_states FROM `+unfinishedJobs)
	if err != nil {
		return err
	}
	var batch pgx.Batch
	for _, j := range jobs {
		j.args = withoutNUL(j.args)
		batch.Queue(`
			INSERT INTO river_job (id, attempt, max_attempts, priority, kind, queue, state, args, metadata, created_at, scheduled_at, unique_key, unique_states)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13::INT::BIT(8))`, fields(&j)...)
	}
	// No id is given twice, not even that of a finished job.
	last, err := first(database.Column[int64](ctx, m.source, `SELECT seq FROM sqlite_sequence WHERE name = 'river_job'`))
	if err != nil {
		return err
	}
	batch.Queue(`SELECT setval(pg_get_serial_sequence('river_job', 'id'), $1, FALSE)`, last+1)
	return m.target.SendBatch(ctx, &batch).Close()
}
