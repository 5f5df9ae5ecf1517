package loop_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge"
	"lattice/judge/evidence"
	"lattice/judge/gates/gatetest"
	"lattice/judge/judgetest"
	"lattice/judge/loop"
	"lattice/judge/manifest"
	"lattice/judge/sandbox"
	"lattice/judge/workspace"
)

func TestMain(m *testing.M) {
	judge.Helper()
	m.Run()
}

const rules = "commands: {test: 'if [ -e broken ]; then cat broken; exit 1; fi'}\n"

func TestLocalCount(t *testing.T) {
	r, cache := judgetest.NewRepo(t), t.TempDir()
	r.Write(manifest.Path, rules+"judge: {max_retries: 2}\n")
	r.Branch()
	var report evidence.Report
	run := func(local judge.Local) string {
		repo, err := workspace.OpenLocal(t.Context(), r.Dir)
		require.NoError(t, err)
		defer repo.Close()
		local.Repo, local.CacheDir, local.Sandbox = repo, cache, sandbox.Host{}
		report, err = judge.RunLocal(t.Context(), local)
		require.NoError(t, err)
		return fmt.Sprintf("exit %d, spent %d", report.Pipeline.ExitCode, report.LoopState.RetryCount)
	}
	edit := func(local judge.Local) string {
		r.Append("broken", "again\n")
		return run(local)
	}
	r.Write("broken", "")
	r.Write(manifest.Path, rules+"judge: {max_retries: 50}\n")
	assert.Equal(t, "exit 1, spent 0", run(judge.Local{}))
	assert.Equal(t, 2, report.Pipeline.RetryMax, "the limit comes from the base")
	r.Git("restore", manifest.Path)
	assert.Equal(t, "exit 1, spent 1", run(judge.Local{}))
	r.Commit("Try")
	assert.Equal(t, "exit 1, spent 1", run(judge.Local{}), "committing changes no content")
	assert.Equal(t, evidence.Origin{Branch: "pr", Author: "author"}, report.Origin)
	assert.Equal(t, "exit 1, spent 1", edit(judge.Local{Preview: judge.Preview{Selection: judge.Selection{Only: []string{"unit-test"}}}}))
	assert.Equal(t, "exit 0, spent 1", run(judge.Local{Preview: judge.Preview{Selection: judge.Selection{Skip: []string{"unit-test"}}}}))
	r.Commit("Try again")
	assert.Equal(t, "exit 1, spent 0", run(judge.Local{Preview: judge.Preview{Final: true}}))
	assert.Equal(t, "exit 2, spent 2", run(judge.Local{}))
	assert.Equal(t, "escalate implementation fix_code unit-test", fmt.Sprint(
		report.LoopState.NextAction, " ", report.LoopState.FailureCategory, " ", report.LoopState.DefaultAction, " ", report.LoopState.FailedStep))
	assert.True(t, report.Metrics.LoopEscalated)
	assert.Len(t, report.Attempts, 3)
	assert.Empty(t, r.Git("status", "--porcelain", "--ignored"))

	r.Git("switch", "--quiet", "--create", "other")
	assert.Equal(t, "exit 1, spent 0", run(judge.Local{}))
	r.Git("switch", "--quiet", "pr")
	assert.Equal(t, "exit 2, spent 2", edit(judge.Local{}))
	r.Remove("broken")
	assert.Equal(t, "exit 0, spent 0", run(judge.Local{}))
}

func TestOverrides(t *testing.T) {
	file := filepath.Join(t.TempDir(), "count.json")
	runs := 0
	settle := func(result string, overrides loop.Overrides) string {
		runs++
		report := reportOf(result, 1)
		require.NoError(t, loop.Local{Overrides: overrides, File: file}.Settle(report, loop.Push{Content: fmt.Sprint(runs)}))
		return fmt.Sprintf("exit %d, %d of %d", report.Verdict.ExitCode(), report.Metrics.LoopRetryCount, report.Metrics.LoopRetryMax)
	}
	assert.Equal(t, "exit 2, 5 of 1", settle("a", loop.Overrides{Count: new(5)}))
	assert.Equal(t, "exit 1, 5 of 6", settle("a", loop.Overrides{Count: new(5), Max: new(6)}))
	assert.Equal(t, "exit 0, 5 of 1", settle("pass", loop.Overrides{Count: new(5)}))
	assert.Equal(t, "exit 1, 0 of 1", settle("a", loop.Overrides{}), "a caller's count is not kept")
	assert.Equal(t, "exit 2, 1 of 1", settle("a", loop.Overrides{}))
	assert.Equal(t, "exit 3, 1 of 1", settle("error", loop.Overrides{}))
	assert.Equal(t, "exit 1, 2 of 9", settle("a", loop.Overrides{Max: new(9)}))
	assert.Equal(t, "exit 1, 0 of 1", settle("a", loop.Overrides{Reset: true}))
	require.NoError(t, os.WriteFile(file, []byte(`{"spent": 7, "se`), 0o600))
	assert.Equal(t, "exit 1, 0 of 1", settle("a", loop.Overrides{}))
	assert.Equal(t, "exit 2, 0 of 0", settle("b", loop.Overrides{Max: new(0)}))

	for _, bad := range []string{"-1", "two", "1.5", "99999999999999999999"} {
		assert.ErrorContains(t, new(loop.Overrides).ReadEnvironment(func(string) string { return bad }), "SH_RETRY_MAX must be a whole number")
	}
}

func TestCategoriesComeFromTheBase(t *testing.T) {
	const file = "config/kinds.yaml"
	r := judgetest.NewRepo(t)
	r.Write(manifest.Path, rules+"pipeline: {failure_categories_file: ./"+file+"}\n")
	r.Write(file, header+"  - {output_regex: deadlock, category: database}\n")
	r.Branch()
	r.Write("broken", fmt.Sprintf("deadlock\n%0*d", 20_000, 0))
	r.Write(file, header+"  - {output_regex: '(', category: other}\n")
	described := func() (lines []string) {
		for _, f := range gatetest.Judge(t, r, "manifest", "unit-test").Findings {
			lines = append(lines, fmt.Sprint(f.Rule, " ", f.Place, " ", f.Severity, " ", f.Category))
		}
		return lines
	}
	assert.Equal(t, []string{"categories-invalid config/kinds.yaml:4 fail configuration", "command-failed  fail database"}, described())

	r.Commit("Break the categories")
	r.Git("branch", "--force", "main")
	r.Append("broken", "more\n")
	assert.Equal(t, []string{"categories-invalid config/kinds.yaml:4 advice ", "command-failed  fail implementation"}, described())
}
