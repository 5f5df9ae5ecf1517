package checks_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/checks"
	"lattice/comment/markdown/markdowntest"
	"lattice/judge/evidence"
	"lattice/judge/terminal/plain"
	"lattice/judge/terminal/reporttest"
)

// render also checks GitHub's limits, and that the text is inert.
func render(t *testing.T, r evidence.Report) []checks.Run {
	t.Helper()
	within := func(text string, limit int) {
		require.NotEmpty(t, text)
		require.LessOrEqual(t, len(text), limit)
		require.True(t, utf8.ValidString(text))
		require.NotContains(t, text, "\x00")
	}
	runs := checks.Render(r, checks.Context{PullRequest: 7})
	require.Equal(t, checks.Name, runs[0].Name)
	for _, run := range runs {
		require.Contains(t, []string{"success", "failure", "action_required", "cancelled"}, run.Conclusion)
		within(run.Name, 255)
		within(run.Output.GetTitle(), 255)
		within(run.Output.GetSummary(), 65_535)
		require.LessOrEqual(t, len(run.Output.GetText()), 65_535)
		require.Empty(t, markdowntest.Inert(t, run.Output.GetSummary()).All("a"))
		require.Empty(t, markdowntest.Inert(t, run.Output.GetText()).All("a"))
		require.Empty(t, run.Output.Annotations)
		for _, annotation := range run.Annotations {
			within(annotation.GetPath(), 1024)
			within(annotation.GetTitle(), 255)
			within(annotation.GetMessage(), 64_000)
			require.Positive(t, annotation.GetStartLine())
		}
		for _, action := range run.Actions {
			within(action.Label, 20)
			within(action.Description, 40)
			within(action.Identifier, 20)
		}
	}
	return runs
}

func TestExamples(t *testing.T) {
	for name, r := range map[string]evidence.Report{"green": reporttest.Green(), "red": reporttest.Red(), "broken": reporttest.Broken()} {
		t.Run(name, func(t *testing.T) {
			runs := render(t, r)
			require.Len(t, runs, 1)
			run := runs[0]
			text := fmt.Sprintf("# %s: %s\n\n%s\n\n%s\n", run.Conclusion, run.Output.GetTitle(), run.Output.GetSummary(), run.Output.GetText())
			for _, a := range run.Annotations {
				text += fmt.Sprintf("\n# %s at %s:%d: %s\n%s\n", a.GetAnnotationLevel(), a.GetPath(), a.GetStartLine(), a.GetTitle(), a.GetMessage())
			}
			reporttest.Golden(t, name+".md", text)
			assert.Equal(t, []string{checks.ActionRerun, checks.ActionEscalate}, []string{run.Actions[0].Identifier, run.Actions[1].Identifier})
		})
	}
}

func TestTheConclusionFollowsTheVerdictAlone(t *testing.T) {
	for verdict, want := range map[evidence.Verdict]string{
		evidence.VerdictPass: "success", evidence.VerdictFail: "failure", evidence.VerdictNeedsHuman: "action_required",
		evidence.VerdictError: "failure", "": "failure", "neutral": "failure",
	} {
		r := reporttest.Green()
		r.Verdict = verdict
		assert.Equal(t, want, render(t, r)[0].Conclusion, verdict)
	}
	assert.Equal(t, "Lattice recorded no verdict", render(t, evidence.Report{})[0].Output.GetTitle())
}

func gates(t *testing.T, r evidence.Report) []string {
	r.Settings.PerGateChecks = true
	var lines []string
	for _, run := range render(t, r)[1:] {
		lines = append(lines, run.Name+" | "+run.Conclusion+" | "+run.Output.GetTitle())
	}
	return lines
}

func TestPerGateRuns(t *testing.T) {
	assert.Equal(t, []string{
		"Lattice / spec-lint | success | Passed with notes: 1 spec",
		"Lattice / migrations | success | Nothing to do: no migration changed",
		"Lattice / unit-test | failure | TestAC2_UsedCode failed",
		"Lattice / ac-coverage | failure | AC-3 has no passing test",
		"Lattice / proof | cancelled | not built yet",
		"Lattice / integrity | cancelled | not built yet",
		"Lattice / drift-check | action_required | The routes plugin could not decide",
	}, gates(t, reporttest.Red()))
	assert.Subset(t, gates(t, reporttest.Approved()), []string{
		"Lattice / ac-coverage | success | Passed with notes: 3 criteria",
		"Lattice / drift-check | success | Passed with notes: 1 plugin",
	})
}

func TestAGateThatIsNotKnownToHavePassedIsNotGreen(t *testing.T) {
	assert.Equal(t, []string{
		"Lattice / unset | failure | no result",
		"Lattice / half | cancelled | one report was unreadable",
		"Lattice / both | failure | timed out",
	}, gates(t, evidence.Report{Steps: []evidence.Result{
		{Name: "unset", Checked: true},
		{Name: "half", Checked: true, Status: evidence.StatusPass, Unchecked: "one report was unreadable"},
		{Name: "both", Checked: true, Status: evidence.StatusFail, Unchecked: "timed out"},
	}}))
}

func TestStepsThatLookAlikeKeepSeparateRuns(t *testing.T) {
	long := strings.Repeat("x", 300)
	r := evidence.Report{Settings: evidence.Settings{PerGateChecks: true}}
	for _, name := range []string{"test", "test ", "\x1b[0mtest", long + "a", long + "b"} {
		r.Steps = append(r.Steps, evidence.Result{Name: name})
	}
	names := map[string]bool{}
	for _, run := range render(t, r) {
		names[run.Name] = true
	}
	assert.Len(t, names, 1+len(r.Steps))
}

func TestAnnotationsPutBlockingFirstAndCountTheRest(t *testing.T) {
	r := reporttest.Red()
	failure, advice := r.Findings[0], r.Findings[3]
	unaddressable := failure
	unaddressable.File = "\x00"
	r.Findings = append(slices.Repeat([]evidence.Finding{advice}, 150), unaddressable, failure)
	run := render(t, r)[0]
	require.Len(t, run.Annotations, 100)
	assert.Equal(t, failure.File, run.Annotations[0].GetPath())
	assert.Contains(t, run.Output.GetSummary(), "52 more annotations left out.")
}

func TestHostileReportsStayText(t *testing.T) {
	hostile := reporttest.NewHostile(6)
	for range 200 {
		r := hostile.Report()
		runs := render(t, r)
		require.Len(t, runs, 1+len(r.Steps))
		summary := runs[0].Output.GetSummary()
		cells := markdowntest.Inert(t, summary).Texts("td")
		require.Len(t, cells, 4*len(r.Steps), summary)
		for i, step := range r.Steps {
			require.True(t, strings.HasSuffix(cells[4*i+1], plain.Step(step).Word), summary)
		}
	}
}

func TestHugeReportsFit(t *testing.T) {
	for _, text := range reporttest.Swelling() {
		r := reporttest.Huge(text)
		r.Steps = r.Steps[:8]
		output := render(t, r)[0].Output
		assert.Contains(t, output.GetText(), "the last line\n```\n104,856,")
		assert.Contains(t, output.GetText(), "more findings left out.")
	}
}

func TestACutGateTableShowsProblemsFirst(t *testing.T) {
	r := reporttest.Red()
	r.Steps = append(slices.Repeat(r.Steps[1:2], 2000), r.Steps[2])
	summary := render(t, r)[0].Output.GetSummary()
	cells := markdowntest.Inert(t, summary).Texts("td")
	assert.Equal(t, "unit-test", cells[0])
	assert.Contains(t, summary, plain.LeftOut(2001-len(cells)/4, "step", ""))
}

func BenchmarkHuge(b *testing.B) {
	r := reporttest.Huge("some ordinary words")
	r.Settings.PerGateChecks = false
	for b.Loop() {
		checks.Render(r, checks.Context{})
	}
}
