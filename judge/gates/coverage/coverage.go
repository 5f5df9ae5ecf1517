// Package coverage checks that every criterion which a change owes has a test
// that ran and passed.
package coverage

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"lattice/judge/binding"
	"lattice/judge/change"
	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/spec"
)

// The findings of ac-coverage.
const (
	missing        = "criterion-missing"
	notRun         = "criterion-not-run"
	failing        = "criterion-failing"
	unproven       = "criterion-unproven"
	manual         = "criterion-manual"
	exempted       = "criterion-exempted"
	partlyRun      = "criterion-partly-run"
	ambiguous      = "test-ambiguous"
	outdated       = "test-outdated"
	noCriteria     = "criteria-absent"
	deferredBuilt  = "criteria-deferred"
	tickUnearned   = "tick-unearned"
	statusUnearned = "status-unearned"
	unknownName    = "reference-unknown"
	specRequired   = "spec-required"
	tooLarge       = "change-without-spec"
)

// Gate is the ac-coverage step.
var Gate = gate.Gate{
	Name: evidence.StepCoverage,
	Doc:  "Checks that each owed criterion has a test that ran and passed.",
	Rules: []gate.Rule{
		{Code: missing, Doc: "No test is bound to the criterion."},
		{Code: notRun, Doc: "Its tests were skipped, expected to fail or never reported."},
		{Code: failing, Doc: "One of its tests failed."},
		{Code: unproven, Doc: "Its test is flaky or red on the base, or the results cannot be read."},
		{Code: manual, Doc: "The spec says that a person checks it."},
		{Code: exempted, Doc: "The change marks it soft, regression or deprecated, or deprecates its spec."},
		{Code: partlyRun, Doc: "One of its tests passed, and another was skipped."},
		{Code: ambiguous, Doc: "A new test's criterion id fits more than one spec."},
		{Code: outdated, Doc: "A test cites the number that its criterion used to have (advice)."},
		{Code: noCriteria, Doc: "An owed spec cannot be read, or has no criteria."},
		{Code: deferredBuilt, Doc: "A spec is marked implemented while Criteria: leaves some for later."},
		{Code: tickUnearned, Doc: "A task is ticked for a criterion that does not exist, a red task has no test, or the plan cannot be read."},
		{Code: statusUnearned, Doc: "A spec is marked verified over a review that failed or was edited."},
		{Code: unknownName, Doc: "A Spec: or Criteria: line names something that does not exist."},
		{Code: specRequired, Doc: "The change touches specs.required_for, and has no spec."},
		{Code: tooLarge, Doc: "The change is over judge.max_lines_without_spec, and has no spec."},
	},
	Phase:    gate.Afterwards,
	Waivable: true,
	Run:      run,
}

// BoundRun is a test that ran, and how it is tied to a criterion.
type BoundRun struct {
	gate.TestRun
	Link binding.Link
}

// Case is a criterion whose tests passed, and so are fit to be proven.
type Case struct {
	spec.Criterion
	Spec *change.Spec
	// Name tells it from the criteria of the change's other specs.
	Name string
	// Row is its place in the outcome's Criteria.
	Row    int
	Passed []BoundRun
	// AsOnBase means that the merge base has the criterion in the same words.
	AsOnBase bool
}

func run(ctx context.Context, pass *gate.Pass) (gate.Outcome, error) {
	outcome, _ := Assess(ctx, pass)
	return outcome, nil
}

// onlyRetires is true of an OpenSpec change that removes or renames, and so needs no scenario.
func onlyRetires(s *spec.Spec) bool {
	return s.Delta != nil && len(s.Delta.Removed)+len(s.Delta.Renamed) > 0
}

// Assess matches the tests that ran to the criteria that are owed.
func Assess(ctx context.Context, pass *gate.Pass) (gate.Outcome, []Case) {
	var cases []Case
	outcome := gate.NotApplicable("this change has no spec, so no criteria were judged")
	if len(pass.Change.Specs) > 0 {
		outcome.Note = "no criteria are owed yet"
	}
	outcome.Findings = claimFindings(ctx, pass)
	owed := pass.Change.Owed()
	if len(owed) == 0 {
		return outcome, cases
	}

	runs := map[binding.Ref][]BoundRun{}
	for _, test := range pass.Earlier.Tests {
		for _, link := range pass.Change.Tests.Bind(test.Outcome) {
			runs[link.Ref] = append(runs[link.Ref], BoundRun{test, link})
		}
	}
	var total, covered int
	hints := newAdviser(pass.Change)
	for _, s := range owed {
		if s.Head == nil || len(s.Head.Criteria) == 0 && !onlyRetires(s.Head) {
			outcome.Findings = append(outcome.Findings, noCriteriaFinding(s))
			continue
		}
		var deferredAndUnmet []string
		for _, criterion := range s.Head.Criteria {
			ref := binding.Ref{Spec: s.Path, ID: criterion.ID}
			c := &inquiry{pass: pass, hints: hints, spec: s, Criterion: criterion, ref: ref, runs: runs[ref], qualify: len(owed) > 1}
			row := c.settle()
			outcome.Criteria, outcome.Findings = append(outcome.Criteria, row), append(outcome.Findings, c.findings...)
			if c.excuse != "" {
				outcome.Unchecked = c.excuse
			}
			if row.State.Owed() {
				total++
			}
			if row.State.Covered() {
				covered++
				cases = append(cases, Case{criterion, s, c.name(), len(outcome.Criteria) - 1, c.passed(), c.asOnBase()})
			} else if s.Promised != nil && !s.Promised[criterion.ID] && row.State == evidence.StateMissing {
				deferredAndUnmet = append(deferredAndUnmet, criterion.ID)
			}
		}
		if len(deferredAndUnmet) > 0 {
			outcome.Findings = append(outcome.Findings, deferredFinding(s, deferredAndUnmet))
		}
	}
	outcome.Checked = true
	outcome.Note = fmt.Sprintf("%d of %s with a passing test", covered, english.Plural(total, "criterion", "criteria"))
	if outcome.Unchecked != "" {
		outcome.Note += "; " + outcome.Unchecked
	}
	return outcome, cases
}
