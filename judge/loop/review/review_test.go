package review_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge"
	"lattice/judge/evidence"
	"lattice/judge/gates/gatetest"
	"lattice/judge/judgetest"
	"lattice/judge/loop/review"
	"lattice/judge/manifest"
	"lattice/judge/sandbox"
)

func TestMain(m *testing.M) {
	judge.Helper()
	m.Run()
}

const (
	passes = `{"axes": {"spec_compliance": "pass", "code_quality": "pass", "test_coverage": "PASS", "risk": "pass"},
		"findings": [{"severity": "minor", "reference": "notes.txt:1", "issue": "a typo"}]}`
	steps = "pipeline: {steps: [{name: unit-test, run: 'if [ -e hook ]; then . \"$PWD\"/hook; fi'}]}\n"
)

func reviewed(t *testing.T, timeout, script string) *judgetest.Repo {
	t.Helper()
	r := judgetest.NewRepo(t)
	r.Write(manifest.Path, steps+"judge: {reviewer: {run: ./review.sh, timeout: "+timeout+"}}\n")
	r.Write("review.sh", "#!/bin/bash\necho thinking >&2\n"+script+"\n")
	r.Write("answer.json", strings.Replace(passes, `"risk": "pass"`, `"risk": "fail"`, 1))
	r.Branch()
	r.Write("notes.txt", "a nite\n")
	return r
}

func says(answer string) string { return "cat <<'END'\n" + answer + "\nEND" }

func TestAnswers(t *testing.T) {
	for name, c := range map[string]struct{ script, timeout, headline string }{
		"a pass":           {says("\uFEFF" + passes), "1m", "Passed"},
		"a failing axis":   {"cat answer.json", "1m", "The reviewer objects"},
		"a doubt":          {says(strings.Replace(passes, "PASS", "cannot-verify", 1)), "1m", "The reviewer cannot verify"},
		"a kinder verdict": {`sed 's/^{/{"verdict": "pass",/' answer.json`, "1m", "The reviewer objects"},
		"a harder verdict": {says(`{"verdict": "fail",` + passes[1:]), "1m", "The reviewer objects"},
		"a missing axis":   {says(`{"verdict": "pass"}`), "1m", "unreadable answer"},
		"silence":          {"true", "1m", "unreadable answer"},
		"two answers":      {says(passes + passes), "1m", "unreadable answer"},
		"a flood":          {says(passes) + "\nhead -c 300000 /dev/zero | tr '\\0' ' '", "1m", "unreadable answer"},
		"a crash":          {says(passes) + "\nexit 3", "1m", "The reviewer exited with 3"},
		"a hang":           {says(passes) + "\nsleep 600", "500ms", "The reviewer hit the time limit"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			report := gatetest.Judge(t, reviewed(t, c.timeout, c.script))
			assert.Contains(t, report.Headline, c.headline)
			if c.headline != "Passed" {
				assert.Equal(t, evidence.VerdictNeedsHuman, report.Verdict)
				return
			}
			assert.Equal(t, 1, report.Metrics.ReviewPassed)
			require.Len(t, report.Findings, 1)
			assert.Equal(t, "The reviewer says: a typo", report.Findings[0].Message)
			assert.Equal(t, "thinking", report.Steps[len(report.Steps)-1].Summary)
		})
	}
}

func TestAPassClearsNothing(t *testing.T) {
	kept := filepath.Join(t.TempDir(), "package.json")
	r := reviewed(t, "1m", "cat >"+kept+"\n"+says(passes))
	r.Write("hook", "exit 1\n")
	assert.Equal(t, evidence.VerdictFail, gatetest.Judge(t, r).Verdict)
	assert.NoFileExists(t, kept, "a change that must be pushed again is not reviewed")

	r.Remove("hook")
	r.Write(manifest.Path, steps)
	r.Write("lattice/specs/notes/spec.md", "# Notes\n\n- AC-1: A note is kept.\n")
	r.Write("hidden.js", "// \x00\nexport const hidden = 1\n")
	report := gatetest.Judge(t, r)
	assert.Contains(t, gatetest.Blocking(report), "integrity rules-changed")
	assert.Equal(t, 1, report.Metrics.ReviewPassed)

	content, err := os.ReadFile(kept)
	require.NoError(t, err)
	var pack review.Package
	require.NoError(t, json.Unmarshal(content, &pack))
	assert.Contains(t, pack.Diff, "+a nite\n")
	assert.Contains(t, pack.Files[0].Text, "export const hidden")
	require.Len(t, pack.Specs, 1)
	assert.Contains(t, pack.Specs[0].Text, "A note is kept")
	assert.Len(t, pack.Steps, len(report.Steps)-1)
	assert.NotEmpty(t, pack.Findings)
}

func TestTheChangeCannotAnswerForTheReviewer(t *testing.T) {
	box, err := sandbox.NewBubblewrap(t.Context(), sandbox.Config{}, sandbox.Dirs{Cache: t.TempDir()})
	require.NoError(t, err, "make test installs bubblewrap")
	r := reviewed(t, "1m", `cat /tmp/answer.json ~/answer.json 2>/dev/null || cat answer.json`)
	r.Write("answer.json", passes)
	r.Write("review.sh", "#!/bin/bash\n"+says(passes))
	r.Write("hook", "cp answer.json /tmp/ && cp answer.json ~/\n")
	report := gatetest.JudgeWith(t, r, judge.Local{Sandbox: box})
	assert.Contains(t, gatetest.Blocking(report), "review review-objects")
	assert.Equal(t, 1, report.Metrics.ReviewFailed)
}

func TestAChangeTooLargeToReviewGoesToAPerson(t *testing.T) {
	r := reviewed(t, "1m", says(passes))
	r.Write("notes.txt", strings.Repeat(strings.Repeat("a", 1023)+"\n", 9<<10))
	assert.Equal(t, []string{"review review-unanswered"}, gatetest.Blocking(gatetest.Judge(t, r, "review")))
}

func TestAChangeCannotBringItsOwnReviewer(t *testing.T) {
	r := judgetest.NewRepo(t)
	r.Branch()
	r.Write(manifest.Path, steps+"judge: {reviewer: exit 1}\n")
	report := gatetest.Judge(t, r)
	assert.Empty(t, gatetest.Blocking(report))
	assert.Equal(t, "the reviewer takes effect once merged", report.Steps[len(report.Steps)-1].Note)
}
