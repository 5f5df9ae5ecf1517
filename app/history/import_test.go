package history_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/history"
	"lattice/app/history/historytest"
	"lattice/judge/evidence"
)

func write(t *testing.T, dir, name, content string) string {
	t.Helper()
	file := filepath.Join(dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o755))
	require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
	return file
}

func importInto(t *testing.T, h *history.History, into history.Repository, path string) history.Imported {
	t.Helper()
	importer := history.Importer{History: h, Into: into}
	require.NoError(t, importer.Import(t.Context(), path))
	return importer.Imported
}

func TestExportThenImportLosesNothingAndSignsNothing(t *testing.T) {
	ctx, from, to, repositories := t.Context(), historytest.Open(t), historytest.Open(t), historytest.Repositories(3)
	require.NoError(t, historytest.Fill(ctx, from, historytest.Plan{Seed: 2, Runs: 250, Repositories: repositories, End: monday, Days: 120}))
	signed := run(900, 1, "a", fails, waived)
	signed.Envelope = []byte(`{"payload":"e30="}`)
	require.NoError(t, from.Save(ctx, run(900, 1, "a", fails), signed))
	require.NoError(t, from.Link(ctx, history.NewOutcome("a", monday, signed, history.Event{Type: history.Rework, Severity: "low"}, "rules.md")))
	must(from.Prune(ctx, history.Retention{}, monday, nil))
	all := history.Filter{Repositories: history.IDs(repositories)}
	export := func(h *history.History) string {
		var out bytes.Buffer
		require.NoError(t, h.Export(ctx, all, &out))
		return out.String()
	}
	file, outcomes := write(t, t.TempDir(), "export.jsonl", export(from)), len(must(from.Outcomes(ctx, all)))

	assert.Equal(t, history.Imported{Runs: 251, Outcomes: outcomes}, importInto(t, to, history.Repository{}, file))
	for _, h := range []*history.History{to, from} {
		assert.Equal(t, history.Imported{Known: 251 + outcomes}, importInto(t, h, history.Repository{}, file))
	}
	assert.Equal(t, export(from), export(to))
	assert.Equal(t, must(from.Series(ctx, all, history.Day)), must(to.Series(ctx, all, history.Day)))
	copied := must(to.Run(ctx, all.Repositories, "900-1"))
	assert.Equal(t, history.FromImport, copied.Source)
	assert.Empty(t, copied.Envelope)
	assert.Equal(t, signed.Envelope, must(from.Run(ctx, all.Repositories, "900-1")).Envelope)
	assert.Empty(t, must(to.Prune(ctx, history.Retention{Runs: 1}, monday, nil)))

	signed.Source = history.FromLocal
	assert.ErrorContains(t, to.Save(ctx, signed), "only the service's")
}

const shellRecord = `{
  "run_id": "20260302T101500Z-7", "started_at": "2026-03-02T10:15:00Z", "ended_at": "2026-03-02T10:15:03Z", "git_sha": "abc1234", "spec_file": "spec.md",
  "pipeline": {"status": "escalation", "retry_count": 3, "retry_max": 3, "exit_code": 2},
  "metrics": {"ac_total": 4, "ac_covered": 3, "tdd_complete": 2, "review_failed": 1},
  "steps": [{"name": "unit-test", "status": "fail", "exit_code": 1, "summary": "C:\\ \"` + "\x1b[31mFAIL\x08\xff" + `\\"}],
  "loop_state": {"failure_category": "implementation"}
}`

func TestShellRecordsAreReadOrReported(t *testing.T) {
	ctx, h, state := t.Context(), historytest.Open(t), t.TempDir()
	write(t, state, "eval-runs/a.json", "\uFEFF"+strings.ReplaceAll(shellRecord, "\n", "\r\n"))
	write(t, state, "eval-runs/bare.JSON", `{"run_id": "bare", "pipeline": {"status": "pass"}, "metrics": {}}`)
	write(t, state, "eval-runs/a.gates/drift-check.json", `{}`)
	write(t, state, "outcomes/a.json", `{"kind": "outcome-link", "outcome_id": "o", "eval_run": {"run_id": "bare"}, "outcome": {"type": "incident", "severity": "high"}}`)
	bad := map[string]string{
		write(t, state, "eval-runs/b.json", strings.Replace(shellRecord, "abc1234", "def5678", 1)): "another one with this id",
		write(t, state, "eval-runs/empty.json", ""):                                                "not JSON",
		write(t, state, "eval-runs/other.json", `{"run_id": "x"}`):                                 "needs run_id, pipeline and metrics",
		write(t, state, "outcomes/cut.json", `{"kind": "outcome-link", "context_refs": [`):         "not JSON",
	}
	imported := importInto(t, h, shop, state)
	assert.Equal(t, []int{2, 1, len(bad)}, []int{imported.Runs, imported.Outcomes, len(imported.Unreadable)})
	for _, unreadable := range imported.Unreadable {
		require.Contains(t, bad, unreadable.Path)
		assert.Contains(t, unreadable.Problem, bad[unreadable.Path])
	}
	assert.Equal(t, 3, importInto(t, h, shop, state).Known)

	report := must(h.Run(ctx, inShop.Repositories, "20260302T101500Z-7")).Report
	assert.Equal(t, evidence.VerdictNeedsHuman, report.Verdict)
	assert.Equal(t, "C:\\ \"\x1b[31mFAIL\x08\uFFFD\\", report.Steps[0].Summary)
	assert.Equal(t, history.Figures{Pass: 1, Escalation: 1, ACTotal: 4, ACCovered: 3, TDDComplete: 2, ReviewFailed: 1, RetryCount: 3, RetryRuns: 1}, must(h.Totals(ctx, inShop)))
	total := must(h.Series(ctx, inShop, history.Auto)).Total
	assert.Equal(t, []int{1, 1, 1}, []int{total.Escalations, total.EscapedDefects, total.BlocksByCategory["implementation"]})
}

func TestASinkKeepsItsProjectsApart(t *testing.T) {
	h, sink := historytest.Open(t), t.TempDir()
	for _, project := range []string{"shop", "till"} {
		write(t, sink, "projects/"+project+"/eval-runs/a.json", shellRecord)
		write(t, sink, "projects/"+project+"/manifest.json", `{"kind": "eval-sink-project"}`)
	}
	assert.Equal(t, history.Imported{Runs: 2}, importInto(t, h, shop, sink))
	assert.Len(t, must(h.Repositories(t.Context())), 2)
}
