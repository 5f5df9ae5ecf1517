package author

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"lattice/judge/evidence"
	"lattice/judge/lang"
	"lattice/judge/manifest"
	"lattice/judge/plan"
	"lattice/judge/spec"
	"lattice/judge/workspace"
)

const (
	failed = string(lang.Failed)
	passed = string(lang.Passed)
	// neverRed is proof's advice on a test that passes on the base too.
	neverRed = "proof-not-red"
)

func testThat(row evidence.Criterion, outcome string) (evidence.Test, bool) {
	i := slices.IndexFunc(row.Tests, func(t evidence.Test) bool { return t.Outcome == outcome })
	if i < 0 {
		return evidence.Test{}, false
	}
	return row.Tests[i], true
}

// weighRed wants a test that ran and failed for each criterion. One that does
// not compile or load has not run: that failure would be the same for any test.
func weighRed(report evidence.Report, w *work, tasks []plan.Task, claimed map[string][]plan.Task, how Judging) Outcome {
	var seen, unseen []string
	for _, c := range w.criteriaOf(tasks...) {
		row, found := rowOf(report, w, c.ID)
		red, fails := testThat(row, failed)
		green, passes := testThat(row, passed)
		wasRed := claimed[c.ID] != nil && !slices.ContainsFunc(tasks, func(t plan.Task) bool { return !t.Done })
		switch {
		case fails:
			seen = append(seen, "The judge saw "+c.ID+" fail, in "+red.Name+".")
		case passes && (c.Regression || wasRed):
			seen = append(seen, c.ID+" passes, as it should.")
		case passes:
			return judged(report, Refused, c.ID+" is not red: "+green.Name+" passes. Take the code out until the test has failed or, if another task built it, take "+c.ID+" out of the RED task.")
		case !found, row.State == evidence.StateManual, row.State == evidence.StateUnproven:
			unseen = append(unseen, c.ID)
		case len(row.Tests) == 0:
			return judged(report, Refused, c.ID+" has no test.")
		default:
			return judged(report, Refused, "The test of "+c.ID+" did not run ("+row.Tests[0].Outcome+"). One that is skipped, or does not compile or load, is not red: give it a stub to call.")
		}
	}
	// A red test excuses only the criteria that are still to be built.
	toBuild := criterionIDs(w.criteriaOf(slices.Concat(w.Plan.Open(), tasks)...))
	for _, c := range w.Criteria {
		row, _ := rowOf(report, w, c.ID)
		if by := claimed[c.ID]; by != nil && !c.Soft && !slices.Contains(toBuild, c.ID) && (row.State == evidence.StateFailing || row.State == evidence.StateMissing) {
			return judged(report, Refused, by[0].ID+" is ticked, yet the test of "+c.ID+" is "+string(row.State)+".")
		}
	}
	if len(unseen) > 0 {
		return leaveToPerson(report, "The judge can see no test of "+strings.Join(unseen, ", ")+" fail.", how)
	}
	return Outcome{Status: Completed, Message: strings.Join(seen, " "), RunID: report.RunID, Verdict: report.Verdict}
}

// checkWasRed catches a RED box that was ticked by hand, over a test that no run has seen fail.
func (d *Desk) checkWasRed(ctx context.Context, report evidence.Report, w *work, tasks []plan.Task, outcome *Outcome) error {
	for _, c := range w.criteriaOf(tasks...) {
		row, _ := rowOf(report, w, c.ID)
		red := slices.IndexFunc(w.Plan.Tasks, func(t plan.Task) bool { return t.Kind == plan.Red && slices.Contains(w.cites.Of(t), c.ID) })
		_, seen := w.memory.Red[redKey(c)]
		if _, onBase := baseEvidence(row); seen || onBase || red < 0 || !slices.ContainsFunc(report.Findings, func(f evidence.Finding) bool {
			return f.Rule == neverRed && slices.ContainsFunc(row.Tests, func(t evidence.Test) bool { return t.Place == f.Place })
		}) {
			continue
		}
		task := w.Plan.Tasks[red]
		if merged, err := d.wasTicked(ctx, report.MergeBaseSHA, w, task); err != nil {
			return err
		} else if !merged {
			*outcome = judged(report, Refused, task.ID+" is ticked, yet the test of "+c.ID+" was never seen to fail, and passes without the change too.")
		}
	}
	return nil
}

func (d *Desk) wasTicked(ctx context.Context, commit string, w *work, t plan.Task) (bool, error) {
	repo, err := workspace.OpenLocal(ctx, d.Root)
	if err != nil {
		return false, err
	}
	defer repo.Close()
	tree, err := repo.Tree(ctx, commit)
	if err != nil || tree.ID(w.planFile) == "" {
		return false, err
	}
	content, err := tree.Read(w.planFile)
	then, _ := plan.Parse(content).Task(t.ID)
	return then.Done, err
}

// redKey keeps a sighting from passing to a reworded criterion.
func redKey(c spec.Criterion) string { return c.ID + " " + spec.Meaning(c.Text) }

func baseEvidence(row evidence.Criterion) (evidence.Evidence, bool) {
	i := slices.IndexFunc(row.Evidence, func(e evidence.Evidence) bool { return e.Source == evidence.FromBase })
	if i < 0 {
		return evidence.Evidence{}, false
	}
	return row.Evidence[i], true
}

// TestRun is a run of the tests that the judge made. One on the base has no ExitCode.
type TestRun struct {
	Command  string `json:"command"`
	ExitCode *int   `json:"exit_code"`
	Summary  string `json:"summary"`
	RunID    string `json:"run_id"`
}

// tddEvidence is tdd-evidence.json. Its status is red or green for the one half that the judge saw, and pass for both.
type tddEvidence struct {
	Header
	TaskID    string    `json:"task_id"`
	CreatedAt time.Time `json:"created_at"`
	Status    string    `json:"status"`
	Criteria  []string  `json:"ac_ids"`
	Test      struct {
		File string `json:"file"`
		Name string `json:"name"`
	} `json:"test"`
	Red      *TestRun `json:"red"`
	Green    *TestRun `json:"green"`
	Refactor string   `json:"refactor"`
}

// testRun describes the step that ran the tests, or the one that failed.
func (d *Desk) testRun(report evidence.Report, summary string) TestRun {
	run := TestRun{Summary: summary, RunID: report.RunID}
	for _, step := range report.Steps {
		runsTests := d.manifest != nil && slices.ContainsFunc(d.manifest.Steps, func(s manifest.Step) bool { return s.Name == step.Name && s.RunsTests() })
		if runsTests && step.Checked && (run.ExitCode == nil || step.ExitCode != 0) {
			run.Command, run.ExitCode = step.Command, &step.ExitCode
		}
	}
	return run
}

func (d *Desk) keepTDD(ctx context.Context, report evidence.Report, w *work, tasks []plan.Task) (err error) {
	for _, t := range tasks {
		if t.Kind == plan.Implementation && cmp.Or(t.Mode, w.mode()) != plan.TDDMode {
			continue
		}
		record := tddEvidence{Header: header("tdd-evidence", w.ID), TaskID: t.ID, CreatedAt: d.now(), Status: "pass", Refactor: "none"}
		for _, c := range w.criteriaOf(t) {
			row, _ := rowOf(report, w, c.ID)
			if test, ok := testThat(row, failed); ok {
				seen := sighting{test, d.testRun(report, test.Name+" failed")}
				record.add(c, test, &seen.Run, nil)
				err = errors.Join(err, d.locked(ctx, func() error { return d.remember(w.ID, func(m *memory) { m.Red[redKey(c)] = seen }) }))
			} else if test, ok := testThat(row, passed); ok && t.Kind == plan.Implementation {
				record.add(c, test, w.redRun(report, c, row), new(d.testRun(report, test.Name+" passed")))
			}
		}
		if record.Criteria != nil {
			err = errors.Join(err, writeJSON(d, path.Join(evidenceRoot(w.ID, t.ID), "tdd-evidence.json"), record))
		}
	}
	return err
}

// redRun falls back on the base's code, which is all that a fresh clone has.
func (w *work) redRun(report evidence.Report, c spec.Criterion, row evidence.Criterion) *TestRun {
	if seen, ok := w.memory.Red[redKey(c)]; ok {
		return &seen.Run
	}
	if onBase, ok := baseEvidence(row); ok && !strings.Contains(onBase.Text, "does not build") {
		return &TestRun{Summary: onBase.Test + " " + onBase.Text, RunID: report.RunID}
	}
	return nil
}

// add keeps the first criterion's runs as the example.
func (e *tddEvidence) add(c spec.Criterion, test evidence.Test, red, green *TestRun) {
	if e.Criteria = append(e.Criteria, c.ID); len(e.Criteria) == 1 {
		e.Test.File, e.Test.Name, e.Red, e.Green = test.File, test.Name, red, green
	}
	if green == nil {
		e.Status = "red"
	} else if red == nil {
		e.Status = "green"
	}
}
