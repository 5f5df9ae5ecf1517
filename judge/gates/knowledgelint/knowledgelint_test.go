package knowledgelint_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"lattice/judge"
	"lattice/judge/evidence"
	"lattice/judge/gates/gatetest"
	"lattice/judge/judgetest"
)

const (
	folder   = "lattice/context/knowledge/"
	front    = "---\nowner: desk\nverified_at: 2020-03-01\napplies_to: [loans]\n---\n"
	unlisted = "pipeline:\n  steps: [{name: spec-lint}]\n"
	strict   = "pipeline:\n  steps: [{name: docs, run: 'bash lattice/kernel/context/knowledge-lint.sh --strict'}]\n"
)

func library(t *testing.T, manifest string) *judgetest.Repo {
	t.Helper()
	r := judgetest.NewRepo(t)
	r.Write(judgetest.Manifest, manifest)
	r.Write("docs/desk.md", "# Desk\n## Hours\n")
	r.Write("tools/labels/print.txt", "labels\n")
	r.Write(folder+"fines.md", front+"# Fines\nA fine stops at the price.\n\nSource: the desk\n")
	r.Write(folder+"loans.md", "# Loans\nSee [fines](fines.md), [hours](/docs/desk.md#hours), [labels](/tools/labels) and [old](gone.md).\n\nexpires_at: 2020-01-01\n")
	r.Branch()
	return r
}

func judged(t *testing.T, r *judgetest.Repo) (report evidence.Report, found []string) {
	t.Helper()
	report = gatetest.JudgeWith(t, r, judge.Local{Preview: judge.Preview{Selection: judge.Selection{Skip: []string{"setup"}}}})
	for _, f := range report.Findings {
		found = append(found, string(f.Severity)+" "+f.Rule+" "+strings.TrimPrefix(f.String(), folder))
	}
	return report, found
}

func TestOnlyWhatAChangeBringsIsReported(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*judgetest.Repo)
		want   []string
	}{
		"old faults move with their page": {func(r *judgetest.Repo) {
			r.Write(folder+"lending.md", r.Read(folder+"loans.md")+"\nThree weeks.\n")
			r.Remove(folder + "loans.md")
		}, nil},
		"a renamed page": {func(r *judgetest.Repo) { r.Git("mv", folder+"fines.md", folder+"fees.md") }, []string{"fail dead-link loans.md:2"}},
		"a heading and a folder elsewhere": {func(r *judgetest.Repo) {
			r.Replace("docs/desk.md", "Hours", "Times")
			r.Remove("tools/labels/print.txt")
		}, []string{"fail dead-anchor loans.md:2", "fail dead-link loans.md:2"}},
		"expiry never blocks": {func(r *judgetest.Repo) { r.Append(folder+"fines.md", "\nexpires_at: 2021-01-01\n") }, []string{"advice expired fines.md:11"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := library(t, strict)
			c.change(r)
			_, found := judged(t, r)
			assert.Equal(t, c.want, found)
		})
	}
}

func TestTheStepRunsUnlistedWhenItHasWork(t *testing.T) {
	isLint := func(step evidence.Result) bool { return step.Name == "knowledge-lint" }
	r := library(t, unlisted)
	r.Write("notes.txt", "three weeks\n")
	report, _ := judged(t, r)
	assert.False(t, slices.ContainsFunc(report.Steps, isLint))

	r.Remove(folder + "fines.md")
	r.Write(".team-agent/spec/app/notes.txt", "x\n")
	report, found := judged(t, r)
	assert.Equal(t, []string{"fail closed-top-level .team-agent/spec/app/notes.txt:1", "advice dead-link loans.md:2"}, found)
	assert.Equal(t, []string{"knowledge-lint closed-top-level"}, gatetest.Blocking(report))
	assert.Equal(t, "compliance", report.Findings[0].Category)
}
