package command

import (
	"context"
	"slices"
	"strings"

	"lattice/judge/gate"
	"lattice/judge/lang"
)

// investigate asks of failed tests whether the author is to blame: one that
// passes on a retry, or fails on the base too, goes to a person instead.
func (a *attempt) investigate(ctx context.Context) error {
	a.setRuns(a.Tests, nil, nil)
	failures := withStatus(a.Tests, lang.Failed)
	if a.Code == 0 || a.Exceeded != "" || len(failures) == 0 || len(withStatus(a.Tests, lang.Broken)) > 0 {
		return nil
	}
	// Retrying only the failures is quick, and usually settles it.
	job := a.Job
	job.Only = failures
	retry, err := a.pass.Shell.Run(ctx, job)
	if err != nil {
		return err
	}
	if stillFailing := keys(retry.Tests, lang.Failed); len(stillFailing) == 0 {
		// They may have passed only for running alone.
		if retry, err = a.pass.Shell.Run(ctx, a.Job); err != nil {
			return err
		}
		if passed := keys(retry.Tests, lang.Passed); retry.Code == 0 {
			unreported := slices.DeleteFunc(slices.Clone(failures), func(o lang.Outcome) bool { return passed[key(o)] })
			a.setRuns(slices.Concat(retry.Tests, unreported), keys(failures, lang.Failed), nil)
			return nil
		}
	}
	red, err := a.redOnBase(ctx, failures)
	a.setRuns(a.Tests, nil, red)
	return err
}

// setRuns keeps the first failure's message on a flaky test, since that is
// what a person needs to see.
func (a *attempt) setRuns(outcomes []lang.Outcome, flaky, redOnBase map[string]bool) {
	problems := map[string]lang.Diagnostic{}
	for _, failure := range withStatus(a.Tests, lang.Failed) {
		problems[key(failure)] = failure.Problem
	}
	a.runs = make([]gate.TestRun, len(outcomes))
	for i, outcome := range outcomes {
		run := gate.TestRun{Outcome: outcome, Origin: a.origin, Flaky: flaky[key(outcome)], RedOnBase: outcome.Status == lang.Failed && redOnBase[key(outcome)]}
		if run.Flaky {
			run.Status, run.Problem = lang.Failed, problems[key(outcome)]
		}
		a.runs[i] = run
	}
}

func (a *attempt) redOnBase(ctx context.Context, failures []lang.Outcome) (map[string]bool, error) {
	old := slices.DeleteFunc(slices.Clone(failures), func(o lang.Outcome) bool { return !a.isOnBase(o) })
	if len(old) == 0 || len(a.pass.Change.Files) == 0 {
		return keys(old, lang.Failed), nil
	}
	var red map[string]bool
	err := a.pass.OnBase(ctx, a.origin, nil, func(base gate.Shell, job gate.Job) error {
		job.RecordTests, job.Only = true, old
		execution, err := base.Run(ctx, job)
		red = keys(execution.Tests, lang.Failed)
		return err
	})
	return red, err
}

// isOnBase reports whether the base has the same test. One that the change
// wrote or edited is the author's to fix, whatever it did before.
func (a *attempt) isOnBase(outcome lang.Outcome) bool {
	c := a.pass.Change
	if c.MergeBase.ID(outcome.File) == c.Head.ID(outcome.File) {
		return true
	}
	old, _ := c.Parser.Tests(c.MergeBase, outcome.File)
	return outcome.Test != nil && slices.ContainsFunc(old, func(test *lang.Test) bool {
		return test.Name == outcome.Test.Name && test.Fingerprint == outcome.Test.Fingerprint
	})
}

func key(outcome lang.Outcome) string {
	return outcome.File + "\x00" + strings.Join(outcome.Names, "\x00")
}

func keys(outcomes []lang.Outcome, status lang.Status) map[string]bool {
	set := map[string]bool{}
	for _, outcome := range withStatus(outcomes, status) {
		set[key(outcome)] = true
	}
	return set
}
