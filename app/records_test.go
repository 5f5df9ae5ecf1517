package app_test

import (
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/pressly/goose/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app"
	"lattice/app/attest"
	"lattice/app/history"
	"lattice/app/standin"
	"lattice/judge/evidence"
	"lattice/judge/manifest"
)

// recorded returns the history's runs of a pull request, newest first.
func (w *world) recorded(number int) (runs []history.Run) {
	w.Helper()
	w.idle()
	h, err := history.Open(w.ctx, w.config.DatabaseURL)
	require.NoError(w, err)
	defer h.Close()
	repositories, err := h.Repositories(w.ctx)
	require.NoError(w, err)
	ids := history.IDs(repositories)
	list, err := h.Runs(w.ctx, history.RunFilter{Filter: history.Filter{Repositories: ids}, PullRequest: number}, history.Page{})
	require.NoError(w, err)
	for _, summary := range list.Runs {
		run, err := h.Run(w.ctx, ids, summary.ID)
		require.NoError(w, err)
		runs = append(runs, run)
	}
	return runs
}

// signedReport opens a run's envelope with the key that the service serves.
func (w *world) signedReport(run history.Run) evidence.Report {
	w.Helper()
	response, err := http.Get(w.url + attest.KeyPath)
	require.NoError(w, err)
	defer response.Body.Close()
	key, err := io.ReadAll(response.Body)
	require.NoError(w, err)
	verifier, err := attest.NewVerifier(key)
	require.NoError(w, err)
	report, err := verifier.Open(w.ctx, run.Envelope)
	require.NoError(w, err)
	return report
}

func verdictsOf(run history.Run) (verdicts []evidence.Verdict) {
	for _, revision := range run.Revisions {
		verdicts = append(verdicts, revision.Verdict)
	}
	return verdicts
}

func TestARunIsStoredWholeAndSignedAgainWhenApproved(t *testing.T) {
	w := newWorld(t)
	var long string
	for line := range 200 {
		long += fmt.Sprintf("line %d\n", line)
	}
	pull := w.open(standin.Files{"question": long})
	w.ends(pull, "action_required")
	run := w.recorded(pull.Number)[0]
	require.NotEmpty(t, run.Logs)
	assert.Contains(t, run.Logs[len(run.Logs)-1].Text, long+"[exited with 2]")
	assert.Error(t, attest.Passes(w.signedReport(run)))

	w.say(pull, "maintainer", "/lattice approve")
	approved := w.recorded(pull.Number)[0]
	assert.Equal(t, []evidence.Verdict{"needs_human", "pass"}, verdictsOf(approved))
	assert.Equal(t, run.Logs, approved.Logs)
	assert.Equal(t, approved.Report, w.signedReport(approved))
	assert.NoError(t, attest.Passes(approved.Report))
}

func TestAMergedRevertIsLinkedToTheRunThatPassed(t *testing.T) {
	w := newWorld(t)
	var pulls []*standin.Pull
	var commits []string
	for i, files := range []standin.Files{{"a": "a"}, {"b": "b"}, broken} {
		pulls = append(pulls, w.open(files))
		commits = append(commits, w.recorded(pulls[i].Number)[0].Report.HeadSHA)
	}
	merge := pulls[0].Merge("maintainer")
	pulls[1].Merge("maintainer")
	pulls[2].Merge("maintainer")

	branch := w.repo.Branch("revert")
	branch.Commit("author", "Take it back", standin.Files{"a": ""})
	revert := w.repo.Open(standin.NewPull{Author: "author", Head: branch, Title: "Revert", Body: "Reverts shop/till#1\r\nReverts other/till#2\r\nReverts #99"})
	assert.Empty(t, w.recorded(1)[0].Outcomes, "the revert is not merged yet")
	revert.Merge("maintainer")
	outcomes := w.recorded(1)[0].Outcomes
	require.Len(t, outcomes, 1)
	assert.Equal(t, history.Event{Type: history.EscapedDefect, Severity: "medium", Source: "revert", Summary: "#1 was reverted by #4"}, outcomes[0].Event)
	assert.Empty(t, w.recorded(2)[0].Outcomes)

	const line = "This reverts commit %s.\n"
	w.repo.Main().Commit("maintainer", fmt.Sprintf("Revert all\n\n"+line+line+line, merge, commits[1][:10], commits[2]), standin.Files{"b": ""})
	assert.Equal(t, outcomes, w.recorded(1)[0].Outcomes, "it was linked already")
	assert.Len(t, w.recorded(2)[0].Outcomes, 1)
	assert.Empty(t, w.recorded(3)[0].Outcomes, "it was merged against its verdict")
}

// firstDatabase has two runs of a closed pull request, as the first schema held
// them. A maintainer approved the second.
func firstDatabase(w *world, ended time.Time) {
	w.config.DatabaseURL = filepath.Join(w.config.DataDir, app.DatabaseName)
	db, err := sql.Open("sqlite", w.config.DatabaseURL)
	require.NoError(w, err)
	defer db.Close()
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, os.DirFS("store/migrations"))
	require.NoError(w, err)
	_, err = provider.UpTo(w.ctx, 1)
	require.NoError(w, err)
	exec := func(query string, args ...any) {
		_, err := db.ExecContext(w.ctx, query, args...)
		require.NoError(w, err)
	}
	exec(`INSERT INTO repositories (id, installation, owner, name, first_seen) VALUES ($1, $2, 'shop', 'till', 0)`, w.repo.ID, w.repo.InstallationID)
	exec(`INSERT INTO pulls VALUES ($1, 7, FALSE, FALSE, 'author', 'c1', 'main', '', '', '', '', 0, 'null')`, w.repo.ID)
	exec(`INSERT INTO approvals VALUES ($1, 7, 'digest', 'maintainer', FALSE, '', $2)`, w.repo.ID, ended.Add(2*time.Hour).UnixMicro())
	for i := range 2 {
		at := ended.Add(time.Duration(i) * time.Hour).Format(time.RFC3339)
		report := fmt.Sprintf(`{"schema_version": "lattice.eval-run.v1", "run_id": "old-%d", "head_sha": "%040d", "agent": "author", "started_at": %q, "ended_at": %q,
			"steps": [{"name": "ask", "checked": true}], "findings": [{"step": "ask", "severity": "needs_human", "digest": "digest"}], "verdict": "needs_human"}`, i, i, at, at)
		exec(`INSERT INTO runs VALUES ($1, $2, 7, $3, 0, $4, 'main', '', 'judged', 0, $5)`, fmt.Sprint("old-", i), w.repo.ID, i, fmt.Sprint("c", i), report)
	}
}

func TestRunsOfAnEarlierDatabaseAppearAndStayUntilARetentionIsSet(t *testing.T) {
	t.Parallel()
	w := prepareWorld(t, standin.Files{manifest.Path: rules})
	firstDatabase(w, time.Now().AddDate(-1, 0, 0))
	w.start()
	w.until("they are recorded", func() bool { return len(w.recorded(7)) == 2 })
	runs := w.recorded(7)
	assert.Equal(t, []evidence.Verdict{"needs_human", "pass"}, verdictsOf(runs[0]))
	assert.Equal(t, []evidence.Verdict{"needs_human"}, verdictsOf(runs[1]))
	assert.Equal(t, evidence.Origin{Repository: "shop/till", PullRequest: 7, Author: "author"}, w.signedReport(runs[0]).Origin)

	w.stop()
	w.config.Retention.Runs = 30
	w.start()
	w.until("they are pruned", func() bool { return w.runs() == 0 })
	assert.Empty(t, w.recorded(7))
}

func TestRetentionSettings(t *testing.T) {
	file := filepath.Join(t.TempDir(), "lattice.yaml")
	require.NoError(t, os.WriteFile(file, []byte("{app_id: 1, private_key_file: key, webhook_secret: s, keep_runs_days: 365, keep_logs_days: 7}"), 0o600))
	load := func(logs string) (app.Config, error) {
		return app.LoadConfig(file, func(name string) string { return map[string]string{"LATTICE_KEEP_LOGS_DAYS": logs}[name] })
	}
	config, err := load("Forever")
	require.NoError(t, err)
	assert.Equal(t, history.Retention{Runs: 365, Logs: history.Forever}, config.Retention)
	_, err = load("0")
	assert.ErrorContains(t, err, `LATTICE_KEEP_LOGS_DAYS: "0" is neither`)
}
