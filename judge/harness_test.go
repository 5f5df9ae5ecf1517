package judge_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge"
	"lattice/judge/evidence"
	"lattice/judge/gates/gatetest"
	"lattice/judge/judgetest"
)

func TestMain(m *testing.M) {
	judge.Helper()
	os.Exit(m.Run())
}

type repo = judgetest.Repo

// scenario is a pull request on the sample library, and all that should block it.
type scenario struct {
	name string
	// base adds to the base branch, and head makes the change.
	base, head  func(*repo)
	description string
	selection   judge.Selection

	verdict evidence.Verdict
	// blocking lists every blocking finding as "step rule".
	blocking []string
	// criteria, when set, lists every criterion as "spec/id state".
	criteria []string
	check    func(*testing.T, evidence.Report)
}

func play(t *testing.T, scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			r := judgetest.Library(t)
			if s.base != nil {
				s.base(r)
			}
			r.Branch()
			s.head(r)
			r.Commit("Change the library")
			report := gatetest.JudgeWith(t, r, judge.Local{Description: s.description, Preview: judge.Preview{Selection: s.selection}})

			assert.Equal(t, s.verdict, report.Verdict, report.Headline)
			assert.ElementsMatch(t, s.blocking, gatetest.Blocking(report), "%#v", report.Findings)
			if s.criteria != nil {
				assert.ElementsMatch(t, s.criteria, criteria(report))
			}
			if s.check != nil && !t.Failed() {
				s.check(t, report)
			}
		})
	}
}

func criteria(report evidence.Report) []string {
	var list []string
	for _, c := range report.Criteria {
		list = append(list, c.Spec+"/"+c.ID+" "+string(c.State))
	}
	return list
}

func step(t *testing.T, report evidence.Report, name string) evidence.Result {
	t.Helper()
	for _, result := range report.Steps {
		if result.Name == name {
			return result
		}
	}
	require.Failf(t, "no such step", "%s in %+v", name, report.Steps)
	return evidence.Result{}
}

func finding(t *testing.T, report evidence.Report, rule string) evidence.Finding {
	t.Helper()
	for _, f := range report.Findings {
		if f.Rule == rule {
			return f
		}
	}
	require.Failf(t, "no such finding", "%s in %#v", rule, report.Findings)
	return evidence.Finding{}
}

// then chains edits.
func then(edits ...func(*repo)) func(*repo) {
	return func(r *repo) {
		for _, edit := range edits {
			edit(r)
		}
	}
}

func write(file, content string) func(*repo) { return func(r *repo) { r.Write(file, content) } }
func add(file, content string) func(*repo)   { return func(r *repo) { r.Append(file, content) } }
func remove(file string) func(*repo)         { return func(r *repo) { r.Remove(file) } }
func commit(message string) func(*repo)      { return func(r *repo) { r.Commit(message) } }
func fineSpec(status string) func(*repo)     { return func(r *repo) { r.AddFineSpec(status) } }

func replace(file, old, replacement string) func(*repo) {
	return func(r *repo) { r.Replace(file, old, replacement) }
}

var (
	fine     = (*repo).AddFine
	fineCode = (*repo).AddFineCode
	editDocs = write("README.md", "A library.\n")
)

const (
	pass   = evidence.VerdictPass
	fail   = evidence.VerdictFail
	person = evidence.VerdictNeedsHuman
	broken = evidence.VerdictError
)
