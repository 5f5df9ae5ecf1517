package main

import (
	"bytes"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app"
	"lattice/app/database/postgrestest"
	"lattice/app/store"
)

func TestMigrate(t *testing.T) {
	dir, url := t.TempDir(), postgrestest.URL(t)
	run := func(args ...string) (string, error) {
		var out bytes.Buffer
		root := rootCommand()
		root.SetOut(&out)
		root.SetArgs(args)
		err := root.ExecuteContext(t.Context())
		return out.String(), err
	}
	t.Setenv("LATTICE_DATA_DIR", dir)
	t.Setenv("LATTICE_DATABASE_URL", url)
	_, err := run("migrate")
	require.ErrorContains(t, err, "has no database")

	old, err := store.Open(t.Context(), filepath.Join(dir, app.DatabaseName))
	require.NoError(t, err)
	require.NoError(t, old.SavePull(t.Context(), store.Pull{Repository: 1, Number: 1}))
	require.NoError(t, old.Close())
	_, err = run("migrate", "--to", "postgres://user:hunter2/@127.0.0.1:port/lattice")
	require.ErrorContains(t, err, "the URL is not valid")
	assert.NotContains(t, err.Error(), "hunter2")

	out, err := run("migrate")
	require.NoError(t, err)
	assert.Contains(t, out, " 1  pulls\n")
	assert.NotContains(t, out, url)
	_, err = run("eval", "query", "runs", "--data-dir", url)
	assert.NoError(t, err)
}
