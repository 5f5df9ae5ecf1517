package store_test

import (
	"bytes"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/database"
	"lattice/app/database/postgrestest"
	"lattice/app/history"
	"lattice/app/history/historytest"
	"lattice/app/store"
)

func execute(t *testing.T, address, statement string) {
	t.Helper()
	db, err := database.Connect(t.Context(), address, database.Quick, func(db *database.DB) error {
		_, err := db.Writer.ExecContext(t.Context(), statement)
		return err
	})
	require.NoError(t, err)
	require.NoError(t, db.Close())
}

func TestAMoveIsWholeOrNothing(t *testing.T) {
	t.Parallel()
	ctx, file, url := t.Context(), filepath.Join(t.TempDir(), "lattice.db"), postgrestest.URL(t)
	from, repositories := opened(t, file), historytest.Repositories(2)
	end := time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)
	require.NoError(t, historytest.Fill(ctx, from.History, historytest.Plan{Seed: 1, Runs: 30, Repositories: repositories, End: end, Days: 10}))
	_, err := from.History.Prune(ctx, history.Retention{Logs: 5}, end, nil)
	require.NoError(t, err)
	require.NoError(t, from.SavePull(ctx, store.Pull{Repository: 1, Number: 7, Open: true, Author: "author"}))
	execute(t, file, `UPDATE pulls SET head_label = CAST(X'6100ff' AS TEXT)`)

	const later = `CREATE TABLE later (id BIGINT, share DOUBLE PRECISION, done BOOLEAN, note TEXT, content BYTEA)`
	execute(t, file, later+`; INSERT INTO later VALUES (1, 0.5, TRUE, '', X'00'), (NULL, NULL, NULL, NULL, NULL)`)
	_, err = store.Move(ctx, file, url)
	require.ErrorContains(t, err, "table later")
	to := opened(t, url)
	assert.Zero(t, must(to.Pull(ctx, 1, 7)))

	execute(t, url, later)
	moved, err := store.Move(ctx, file, url)
	require.NoError(t, err)
	assert.Subset(t, moved, []store.Moved{{Table: "later", Rows: 2}, {Table: "history_runs", Rows: 30}})
	want := store.Pull{Repository: 1, Number: 7, Open: true, Author: "author", HeadLabel: "a\uFFFD\uFFFD"}
	assert.Equal(t, want, must(to.Pull(ctx, 1, 7)))
	all := history.Filter{Repositories: history.IDs(repositories)}
	var before, after bytes.Buffer
	require.NoError(t, from.History.Export(ctx, all, &before))
	require.NoError(t, to.History.Export(ctx, all, &after))
	assert.Contains(t, before.String(), `"logs_pruned":true`)
	assert.Equal(t, before.String(), after.String())
	assert.Equal(t, must(from.History.Series(ctx, all, history.Day)), must(to.History.Series(ctx, all, history.Day)))

	_, err = store.Move(ctx, file, url)
	assert.ErrorContains(t, err, "not empty")
}
