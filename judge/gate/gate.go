// Package gate is the contract between the pipeline and the checks that it runs.
package gate

import (
	"context"

	"lattice/judge/evidence"
)

// Gate is one kind of check.
type Gate struct {
	Name string
	// Doc is one sentence for help texts.
	Doc string
	// Rules lists the code of every finding that the gate can report, so that
	// a manifest can set each to block, warn or off.
	Rules []Rule
	Phase Phase
	// Waivable lets a maintainer waive the gate's failures, one by one.
	Waivable bool
	// Ahead, if set, is the part of a later gate that only reads. It runs beside
	// the commands, and Run collects its outcome from Pass.Ahead.
	Ahead func(*Pass) (Outcome, error)
	// Run returns an error only when the judge itself failed.
	Run func(context.Context, *Pass) (Outcome, error)
}

// Rule is one kind of finding.
type Rule struct {
	Code string
	Doc  string
}

// Phase says when a gate runs.
type Phase int

// The phases of a run.
const (
	// Beside gates only read. They run while the commands do, and always report.
	Beside Phase = iota
	// InOrder gates run commands, one after another, until the first failure.
	InOrder
	// Afterwards gates need what the commands produced, and always report.
	Afterwards
	// Last is for the reviewer, which reads what every other gate found.
	Last
)

// Outcome is what a gate returns. The pipeline fills in the name, duration and
// status of its Result, and the ids of its findings.
type Outcome struct {
	evidence.Result
	Findings []evidence.Finding
	Criteria []evidence.Criterion
	Rules    []evidence.TouchedRule
	Tests    []TestRun
	// Recorded means that a test runner which Lattice reads was started.
	Recorded bool
	// Doubt says why Tests may be incomplete.
	Doubt string
}

// Checked is the outcome of a gate that did all its work.
func Checked(note string, findings ...evidence.Finding) Outcome {
	return Outcome{Result: evidence.Result{Checked: true, Note: note}, Findings: findings}
}

// NotApplicable is the outcome of a gate that had nothing to do.
func NotApplicable(reason string) Outcome {
	return Outcome{Result: evidence.Result{Note: reason}}
}

// Unchecked is the outcome of a gate that had work and did not do it.
func Unchecked(reason string) Outcome {
	return Outcome{Result: evidence.Result{Note: reason, Unchecked: reason}}
}
