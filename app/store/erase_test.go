package store

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/riverqueue/river"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/database"
	"lattice/app/database/postgrestest"
)

// ownerless are the tables that hold nothing of a repository. Any other needs a
// column named "repository", by which Erase finds it.
var ownerless = []string{"deliveries", "goose_db_version", "history_version", "leases", "locks", "rate_limits", "sessions", "signing_key"}

func openEmpty(t *testing.T) *Store {
	s, err := Open(t.Context(), postgrestest.Address(t))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

func TestEraseOnPostgres(t *testing.T) {
	postgrestest.Repeat(t, TestEraseForgetsNoTable, TestEraseWaitsForJobsThatCouldWriteBack)
}

func TestEraseForgetsNoTable(t *testing.T) {
	s, ctx := openEmpty(t), t.Context()
	columns := `SELECT t.name, c.name, LOWER(c.type) FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'`
	if s.db.Postgres() {
		columns = `SELECT table_name, column_name, data_type FROM information_schema.columns WHERE table_schema = current_schema()`
	}
	all, err := database.List(ctx, s.db, func(c *[3]string) []any { return []any{&c[0], &c[1], &c[2]} }, columns)
	require.NoError(t, err)
	// Each table gets one row whose every number is 1, and one whose every number is 2.
	names, values, witness := map[string][]string{}, map[string][]string{}, map[string]string{}
	for _, c := range all {
		if table := c[0]; !slices.Contains(ownerless, table) && !strings.HasPrefix(table, "river_") && !strings.HasPrefix(table, "sqlite_") {
			value := "FALSE"
			if c[2] != "boolean" {
				value, witness[table] = "'N'", c[1]
			}
			names[table], values[table] = append(names[table], c[1]), append(values[table], value)
		}
	}
	require.Contains(t, names, "history_logs")
	for table := range names {
		for _, n := range []string{"1", "2"} {
			row := strings.ReplaceAll(strings.Join(values[table], ", "), "N", n)
			require.NoError(t, s.exec(ctx, fmt.Sprintf(`INSERT INTO %s (%s) VALUES (%s)`, table, strings.Join(names[table], ", "), row)))
		}
	}
	for i := range 450 {
		require.NoError(t, s.exec(ctx, `INSERT INTO marks (repository, mark, number) VALUES (1, 'many', $1)`, i))
	}

	for _, want := range []bool{false, true} {
		done, err := s.Erase(ctx, 1, "erase")
		require.NoError(t, err)
		assert.Equal(t, want, done)
	}
	for table, column := range witness {
		left, err := database.Column[string](ctx, s.db, `SELECT `+column+` FROM `+table)
		require.NoError(t, err)
		assert.Equal(t, []string{"2"}, left, "uninstalling must empty %s of the repository, or it belongs in ownerless", table)
	}
}

func TestEraseWaitsForJobsThatCouldWriteBack(t *testing.T) {
	s, ctx := openEmpty(t), t.Context()
	_, err := s.NewQueue(&river.Config{})
	require.NoError(t, err)
	add := func(kind, state, args string) {
		require.NoError(t, s.exec(ctx, fmt.Sprintf(
			`INSERT INTO river_job (kind, state, args, max_attempts) VALUES ('%s', '%s', '%s', 9)`, kind, state, args)))
	}
	erase := func() bool {
		done, err := s.Erase(ctx, 5000000001, "erase")
		require.NoError(t, err)
		return done
	}
	kinds := func(where string) []string {
		found, err := database.Column[string](ctx, s.db, `SELECT kind FROM river_job WHERE `+where+` ORDER BY id`)
		require.NoError(t, err)
		return found
	}
	add("erase", "running", `{}`)
	add("other", "running", `{"repository": {"id": 2}}`)
	add("other_by_id", "available", `{"repository": 2}`)
	assert.True(t, erase())

	add("waiting", "retryable", `{"repository": {"id": 5000000001}}`)
	add("by_id", "available", `{"repository": 5000000001}`)
	add("judge", "running", `{"repository": {"id": 5000000001}}`)
	assert.False(t, erase())
	assert.False(t, erase())
	assert.Equal(t, []string{"judge"}, kinds(`metadata ->> 'cancel_attempted_at' IS NOT NULL`))

	require.NoError(t, s.exec(ctx, `UPDATE river_job SET kind = 'archive', args = '{}' WHERE kind = 'judge'`))
	assert.False(t, erase())
	require.NoError(t, s.exec(ctx, `UPDATE river_job SET state = 'available' WHERE kind = 'archive'`))
	assert.True(t, erase())
	assert.Equal(t, []string{"erase", "other", "other_by_id", "archive"}, kinds(`TRUE`))

	// So a run waits for its turn.
	require.NoError(t, s.exec(ctx, `UPDATE river_job SET state = 'pending' WHERE kind = 'archive'`))
	backlogs, err := s.Backlogs(ctx)
	require.NoError(t, err)
	require.Len(t, backlogs, 2)
	for _, backlog := range backlogs {
		assert.Equal(t, 2, backlog.Jobs)
		assert.InDelta(t, 300, backlog.Oldest, 300)
	}
}
