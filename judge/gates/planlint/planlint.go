// Package planlint has the gates that check the files beside a spec, for the
// manifests that list them.
package planlint

import (
	"context"

	"github.com/dustin/go-humanize/english"

	"lattice/judge/change"
	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/gates/coverage"
	"lattice/judge/plan"
	"lattice/judge/spec"
)

const planMissing = "plan-missing"

// PlanGate replaces the shell Lattice's plan-lint.sh.
var PlanGate = gate.Gate{
	Name: "plan-lint",
	Doc:  "Checks the plan of each spec of the pull request, as lattice plan lint does.",
	Rules: []gate.Rule{
		{Code: planMissing, Doc: "A spec that is planned, or whose code is owed, has no plan."},
		{Code: plan.Unreadable, Doc: "The plan is over a limit, is not text, or leaves a block open."},
		{Code: plan.MissingSection, Doc: "The plan lacks Source, Global Constraints or Tasks."},
		{Code: plan.NoTasks, Doc: "The plan has no task."},
		{Code: plan.BadID, Doc: "A task has no id, or is numbered out of order."},
		{Code: plan.MissingField, Doc: "A task lacks a field that its kind needs."},
		{Code: plan.NoCriterion, Doc: "A task names no criterion."},
		{Code: plan.UnknownCriterion, Doc: "A task names a criterion that the spec lacks."},
		{Code: plan.Unplanned, Doc: "No task names a criterion of the spec."},
		{Code: plan.Placeholder, Doc: "A placeholder is left in the plan."},
		{Code: plan.RedOrder, Doc: "In tdd mode, no red task comes before the first task."},
	},
	Phase:    gate.Beside,
	Waivable: true,
	Run: func(_ context.Context, pass *gate.Pass) (gate.Outcome, error) {
		return each(pass.Change, lintPlan)
	},
}

// StateGate replaces the shell Lattice's spec-state-lint.sh.
var StateGate = gate.Gate{
	Name: "spec-state-lint",
	Doc:  "Checks that the files beside each spec of the pull request bear out its status.",
	Rules: []gate.Rule{
		{Code: plan.BadStatus, Doc: "The status is none of the known ones."},
		{Code: plan.BadField, Doc: "The front matter lacks a field, or has a wrong value."},
		{Code: plan.MissingArtifact, Doc: "The status needs a plan.md or a verify.md, and there is none."},
		{Code: plan.OpenTasks, Doc: "The spec is implemented, and a task is open."},
		{Code: plan.FailedReview, Doc: "The spec is verified, and its review failed."},
		{Code: plan.StatusBehind, Doc: "The files are ahead of the status (advice)."},
	},
	Phase:    gate.Beside,
	Waivable: true,
	Run: func(_ context.Context, pass *gate.Pass) (gate.Outcome, error) {
		return each(pass.Change, lintState)
	},
}

// EvidenceGate replaces task-evidence-lint.sh, which looked for files that an author writes and git ignores.
var EvidenceGate = gate.Gate{
	Name:  "task-evidence-lint",
	Doc:   "Checks that the criteria of each newly ticked task have passing tests. Every run asks this anyway, and reports the details under ac-coverage.",
	Rules: []gate.Rule{{Code: unevidenced, Doc: "A task is ticked, and a criterion of it has no passing test."}},
	Phase: gate.Afterwards, Waivable: true,
	Run: func(ctx context.Context, pass *gate.Pass) (gate.Outcome, error) { return lintEvidence(ctx, pass), nil },
}

const unevidenced = "task-without-evidence"

func lintEvidence(ctx context.Context, pass *gate.Pass) gate.Outcome {
	covered, _ := coverage.Assess(ctx, pass)
	ticks := 0
	var findings []evidence.Finding
	for _, s := range pass.Change.Specs {
		ticks += len(s.Ticks)
		for _, row := range covered.Criteria {
			unmet := row.State == evidence.StateMissing || row.State == evidence.StateFailing || row.State == evidence.StateNotRun && covered.Unchecked == ""
			if tick, ok := s.TickedFor(row.ID); ok && row.File == s.Path && unmet && !row.Soft {
				findings = append(findings, evidence.Finding{
					Rule: unevidenced, Severity: evidence.Failure, Place: evidence.Place{File: plan.Path(s.Head), Line: tick.Line},
					Message: tick.ID + " is ticked, and " + row.ID + " has no passing test", Next: "Untick it, and finish it with lattice task complete.",
				})
			}
		}
	}
	if ticks == 0 {
		return gate.NotApplicable("the change ticks no task")
	}
	outcome := gate.Checked(english.Plural(ticks, "ticked task", "")+" checked", findings...)
	outcome.Unchecked = covered.Unchecked
	return outcome
}

func each(c *change.Change, lint func(*change.Change, *change.Spec) ([]evidence.Finding, error)) (gate.Outcome, error) {
	var findings []evidence.Finding
	checked := 0
	for _, s := range c.Specs {
		// A spec that cannot be read is for spec-lint and ac-coverage to report.
		if s.Head == nil || s.Head.Status == spec.Deprecated || s.OnlyDepends() || s.Head.IsCurrent() {
			continue
		}
		found, err := lint(c, s)
		if err != nil {
			return gate.Outcome{}, err
		}
		findings, checked = append(findings, found...), checked+1
	}
	if checked == 0 {
		return gate.NotApplicable("the change has no spec to check"), nil
	}
	return gate.Checked(english.Plural(checked, "spec", "")+" checked", findings...), nil
}

func lintPlan(c *change.Change, s *change.Spec) ([]evidence.Finding, error) {
	file := plan.Path(s.Head)
	tasks, err := change.Artifact(c.Head, file, plan.Parse)
	if err != nil {
		return nil, err
	} else if tasks != nil {
		return findingsOf(file, plan.Lint(tasks, s.Head)), nil
	}
	return findingsOf(s.Path, []plan.Problem{{
		Code: planMissing, Line: s.Head.StatusLine, Message: s.ID + " has no " + file, Next: "Start one with lattice plan new " + s.ID + ".",
		Advice: !s.Owed && !plan.Reached(s.Head.Status, spec.Planned),
	}}), nil
}

func lintState(c *change.Change, s *change.Spec) (_ []evidence.Finding, err error) {
	var files plan.Artifacts
	if files.Plan, err = change.Artifact(c.Head, plan.Path(s.Head), plan.Parse); err != nil {
		return nil, err
	}
	if files.Verification, err = change.Artifact(c.Head, plan.Beside(s.Head, plan.VerificationFile), plan.ReadVerified); err != nil {
		return nil, err
	}
	files.Review, err = change.Artifact(c.Head, plan.Beside(s.Head, plan.ReviewFile), func(content []byte) *plan.Review {
		review, _ := plan.ReadReview(content)
		return review
	})
	return findingsOf(s.Path, plan.LintState(s.Head, files)), err
}

func findingsOf(file string, problems []plan.Problem) []evidence.Finding {
	var findings []evidence.Finding
	for _, problem := range problems {
		severity := evidence.Failure
		if problem.Advice {
			severity = evidence.Advice
		}
		findings = append(findings, evidence.Finding{
			Rule: problem.Code, Severity: severity, Place: evidence.Place{File: file, Line: problem.Line}, Message: problem.Message, Next: problem.Next,
		})
	}
	return findings
}
