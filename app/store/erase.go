package store

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"lattice/app/database"
)

// jobOwner is the repository in a job's arguments, as text. That is an id, or an object with one.
const jobOwner = `CAST(COALESCE(args -> 'repository' ->> 'id', args ->> 'repository') AS TEXT)`

// Erase deletes a repository's rows and jobs, and cancels its jobs that are
// running. A job that was running can write some of it back, so call Erase again
// until it reports that it is done. Jobs of the kind own are the callers.
func (s *Store) Erase(ctx context.Context, repository int64, own string) (done bool, _ error) {
	id := strconv.FormatInt(repository, 10)
	running, err := database.Column[int64](ctx, s.db, `SELECT id FROM river_job WHERE state = 'running' AND `+jobOwner+` = $1`, id)
	if err != nil {
		return false, err
	}
	// A job that names no repository may be at work on any.
	general, err := database.Column[int64](ctx, s.db, `SELECT id FROM river_job WHERE state = 'running' AND kind <> $1 AND `+jobOwner+` IS NULL`, own)
	if err != nil {
		return false, err
	}
	err = s.Update(ctx, func(tx *Tx) (err error) {
		for _, job := range running {
			err = errors.Join(err, tx.cancelJob(ctx, job))
		}
		return err
	})
	if err != nil {
		return false, err
	}
	found, err := s.deleteRows(ctx, database.State, "river_job", `state <> 'running' AND `+jobOwner+` = $1`, id)
	if err != nil {
		return false, err
	}
	tables, err := s.repositoryTables(ctx)
	if err != nil {
		return false, err
	}
	for _, table := range tables {
		had, err := s.deleteRows(ctx, table.subject(), table.name, table.column+` = $1`, repository)
		if err != nil {
			return false, fmt.Errorf("%s: %w", table.name, err)
		}
		found = found || had
	}
	return !found && len(running)+len(general) == 0, nil
}

// deleteRows works in small transactions, so that no delivery waits long.
func (s *Store) deleteRows(ctx context.Context, subject database.Subject, table, where string, args ...any) (found bool, _ error) {
	statement := `DELETE FROM %[1]s WHERE %[2]s AND rowid IN (SELECT rowid FROM %[1]s WHERE %[2]s LIMIT 200)`
	if s.db.Postgres() {
		statement = `DELETE FROM %[1]s WHERE %[2]s AND ctid = ANY (ARRAY (SELECT ctid FROM %[1]s WHERE %[2]s LIMIT 200))`
	}
	for {
		// A search that finds nothing reads the whole table, which no writer should wait for.
		left, err := database.Column[int](ctx, s.db, `SELECT 1 FROM `+table+` WHERE `+where+` LIMIT 1`, args...)
		if err != nil || len(left) == 0 {
			return found, err
		}
		found = true
		if err := s.write(ctx, subject, func(tx *Tx) error { return tx.exec(ctx, fmt.Sprintf(statement, table, where), args...) }); err != nil {
			return found, err
		}
	}
}

// ownedTable has a column that says to which repository each row belongs.
type ownedTable struct{ name, column string }

func (t ownedTable) subject() database.Subject {
	if strings.HasPrefix(t.name, "history_") {
		return database.Records
	}
	return database.State
}

// repositoryTables asks the schema, so that a new table with a "repository" column is never forgotten.
func (s *Store) repositoryTables(ctx context.Context) ([]ownedTable, error) {
	columns := `SELECT t.name AS table_name, c.name AS column_name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'`
	if s.db.Postgres() {
		columns = `SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = current_schema()`
	}
	return list(ctx, s.Queries, func(t *ownedTable) []any { return []any{&t.name, &t.column} }, `
		SELECT table_name, column_name FROM (`+columns+`) AS everything
		WHERE column_name = 'repository' OR (column_name = 'id' AND table_name IN ('repositories', 'history_repositories'))
		ORDER BY column_name DESC, table_name`)
}
