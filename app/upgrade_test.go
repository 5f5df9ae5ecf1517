package app_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app"
	"lattice/app/database"
	"lattice/app/database/postgrestest"
	"lattice/app/standin"
	"lattice/app/store"
	"lattice/judge/manifest"
)

// restoreFirst brings GitHub to where the first database left it, and restores that database.
func restoreFirst(t *testing.T) (w *world, file string, open []*standin.Pull) {
	t.Parallel()
	w = prepareWorld(t, standin.Files{manifest.Path: rules})
	w.gh.Hold(func() {
		w.open(question).Close("author")
		w.open(broken).Close("author")
		open = []*standin.Pull{w.open(honest), w.open(broken), w.open(question)}
	})
	dump, err := os.ReadFile("testdata/first-database.sql")
	require.NoError(t, err)
	present := strings.NewReplacer(
		"http://127.0.0.1:40975", w.gh.URL, "5000000001", fmt.Sprint(w.repo.ID), "5000000002", fmt.Sprint(w.repo.InstallationID),
		"b186caa908410b06ab1a17675cd7f301229ed257", open[0].View().HeadSHA, "fe5dc4b4547ffa3be3c87dc6a3176e72bb1884c7", open[1].View().HeadSHA)
	file = filepath.Join(w.config.DataDir, app.DatabaseName)
	db, err := database.Open(file)
	require.NoError(t, err)
	defer db.Close()
	_, err = db.ExecContext(w.ctx, present.Replace(string(dump)))
	require.NoError(t, err)
	return w, file, open
}

func (w *world) resumesFirst(open []*standin.Pull) {
	w.Helper()
	w.start()
	for i, conclusion := range []string{"success", "failure", "action_required"} {
		w.ends(open[i], conclusion)
		w.verdictComment(open[i])
	}
	w.until("the old runs are in the history", func() bool { return len(w.recorded(1)) == 1 && len(w.recorded(2)) == 1 })
	assert.EqualValues(w, "pass", w.recorded(1)[0].Report.Verdict, "its approval counts")
	assert.Equal(w, "stuck", w.recorded(2)[0].Report.Escalation.Reason)
	assert.Equal(w, 11, w.count(`SELECT COUNT(*) FROM river_job WHERE id BETWEEN 32 AND 42 AND state IN ('completed', 'cancelled')`))
}

func TestTheFirstDatabaseOpensAndItsJobsAreDone(t *testing.T) {
	w, file, open := restoreFirst(t)
	w.config.DatabaseURL = file
	w.resumesFirst(open)
}

func TestAStoreMovesToPostgresAndGoesOn(t *testing.T) {
	w, file, open := restoreFirst(t)
	w.config.DatabaseURL = postgrestest.URL(t)
	moved, err := app.Migrate(w.ctx, file, w.config.DatabaseURL)
	require.NoError(t, err)
	assert.Subset(t, moved, []store.Moved{{Table: "runs", Rows: 4}, {Table: "approvals", Rows: 1}, {Table: "river_job", Rows: 11}})
	w.resumesFirst(open)
}

func TestAStoreInUseDoesNotMove(t *testing.T) {
	t.Parallel()
	w, url := prepareWorld(t, standin.Files{manifest.Path: rules}), postgrestest.URL(t)
	w.config.DatabaseURL = filepath.Join(t.TempDir(), app.DatabaseName)
	w.start()
	_, err := app.Migrate(w.ctx, w.config.DatabaseURL, url)
	require.ErrorContains(t, err, "in use by another process")
	_, err = app.Migrate(w.ctx, filepath.Join(w.config.DataDir, app.DatabaseName), url)
	require.ErrorContains(t, err, "in use by another lattice serve")
	_, err = app.Migrate(w.ctx, w.config.DatabaseURL, "sqlite:other.db")
	assert.ErrorContains(t, err, "postgres://")
}
