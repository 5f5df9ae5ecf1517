package store_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	"github.com/pressly/goose/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/store"
)

// upgradedFrom opens a database of the first schema, into which a statement has put some rows.
func upgradedFrom(t *testing.T, rows string) *store.Store {
	t.Helper()
	ctx, file := t.Context(), filepath.Join(t.TempDir(), "lattice.db")
	db, err := sql.Open("sqlite", file)
	require.NoError(t, err)
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, os.DirFS("migrations"))
	require.NoError(t, err)
	_, err = provider.UpTo(ctx, 1)
	require.NoError(t, err)
	_, err = db.ExecContext(ctx, rows)
	require.NoError(t, err)
	require.NoError(t, db.Close())

	upgraded, err := store.Open(ctx, file)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, upgraded.Close()) })
	return upgraded
}

func TestAnEscalationFromTheFirstSchemaIsStillKnown(t *testing.T) {
	ctx, upgraded := t.Context(), upgradedFrom(t, `INSERT INTO pulls VALUES
		(1, 7, FALSE, FALSE, 'author', 'abc', 'main', '', '', '', '', 0, '{"by": "author", "reason": "stuck"}'),
		(1, 8, FALSE, FALSE, 'author', 'abc', 'main', '', '', '', '', 0, 'null')`)
	kin, err := upgraded.Kin(ctx, store.Pull{Repository: 1, Number: 9}, []string{"commit def", "commit abc"})
	require.NoError(t, err)
	require.Len(t, kin, 1)
	assert.Equal(t, "stuck", kin[0].Escalation.Reason)
	ledger, err := upgraded.Ledger(ctx, kin[0])
	require.NoError(t, err)
	assert.True(t, ledger.Blank())
}
