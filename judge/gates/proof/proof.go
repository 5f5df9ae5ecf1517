// Package proof asks of each criterion's test whether it notices when the code is wrong.
package proof

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/gates/coverage"
	"lattice/judge/manifest"
)

// The findings of proof.
const (
	hollow    = "proof-hollow"
	oldCode   = "proof-old-code"
	copied    = "proof-copied"
	flaky     = "proof-flaky"
	unproven  = "proof-unproven"
	samePath  = "proof-same-path"
	unnoticed = "proof-unnoticed"
	notRed    = "proof-not-red"
)

// Gate is the proof step.
var Gate = gate.Gate{
	Name: evidence.StepProof,
	Doc:  "Breaks the changed code, and checks that each criterion's test notices.",
	Rules: []gate.Rule{
		{Code: hollow, Doc: "The criterion's tests pass whatever is done to the code."},
		{Code: oldCode, Doc: "They notice only code that the change left alone."},
		{Code: copied, Doc: "They have the same calls, inputs and expectations as another criterion's."},
		{Code: flaky, Doc: "The same run of one of them both passed and failed."},
		{Code: unproven, Doc: "Neither a mutant nor the base could settle it, or time ran out."},
		{Code: samePath, Doc: "Its test runs exactly the same changed code as another criterion's."},
		{Code: unnoticed, Doc: "A changed line can be broken, and every criterion's test still passes."},
		{Code: notRed, Doc: "In tdd mode, its new tests pass on the base too."},
	},
	Phase:    gate.Afterwards,
	Waivable: true,
	Run:      run,
}

func run(ctx context.Context, pass *gate.Pass) (gate.Outcome, error) {
	covered, cases := coverage.Assess(ctx, pass)
	outcome := gate.Outcome{Result: covered.Result, Criteria: covered.Criteria}
	// No test is no proof either, and without that step nothing else would say so.
	if !slices.ContainsFunc(pass.Manifest.Steps, func(step manifest.Step) bool { return step.Builtin == evidence.StepCoverage }) {
		outcome.Findings = covered.Findings
	}
	if !covered.Checked {
		return outcome, nil
	}
	if stopped := pass.Earlier.Stopped; stopped != "" {
		outcome.Result = gate.Unchecked("not run because " + stopped + " failed").Result
		return outcome, nil
	}

	lab := newLab(pass, cases, outcome.Criteria)
	if err := lab.investigate(ctx); err != nil {
		return outcome, err
	}
	for _, c := range lab.claims {
		lab.conclude(c)
	}
	lab.findCopies()
	lab.adviseOnUnnoticed()
	outcome.Findings = append(outcome.Findings, lab.findings...)
	outcome.Note, outcome.Summary = lab.note(), lab.log
	if outcome.Checked = len(cases) > 0; !outcome.Checked {
		outcome.Note = "no criterion has a passing test to prove"
	}
	return outcome, nil
}

// investigate gathers evidence in three rounds, each only for the criteria that still need it.
func (l *lab) investigate(ctx context.Context) error {
	if err := l.readChange(ctx); err != nil {
		return err
	}
	if err := l.breakCode(ctx, changedCode, l.claims); err != nil {
		return err
	}
	open := keep(l.claims, func(c *claim) bool { return l.catcher(c, changedCode) == nil })
	if err := l.breakCode(ctx, unchangedCode, keep(open, func(c *claim) bool { return l.firstDoubt(c) == nil })); err != nil {
		return err
	}
	return l.runOnBase(ctx, keep(l.claims, func(c *claim) bool {
		satisfied := !slices.Contains(open, c) || (c.row.Regression && l.catcher(c, unchangedCode) != nil)
		return c.testFirst() || (!satisfied && l.firstDoubt(c) == nil)
	}))
}

func (l *lab) note() string {
	if len(l.claims) == 0 {
		return "every criterion and its test are as on the base"
	}
	proven := len(keep(l.claims, func(c *claim) bool { return c.row.State == evidence.StateProven }))
	note := fmt.Sprintf("%d of %s proven", proven, english.Plural(len(l.claims), "criterion", "criteria"))
	if old := len(keep(l.claims, func(c *claim) bool { return c.row.State == evidence.StateGuardsOldCode })); old > 0 {
		note += fmt.Sprintf(", %d on old code", old)
	}
	if l.trials > 0 {
		each := (l.spent / time.Duration(l.trials)).Round(100 * time.Microsecond)
		note += fmt.Sprintf("; %s with broken code, %s each", english.Plural(l.trials, "run", ""), each)
	}
	return note
}

func keep[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}
