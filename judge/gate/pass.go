package gate

import (
	"strings"

	"lattice/judge/change"
	"lattice/judge/lang"
	"lattice/judge/manifest"
)

// Pass is what a gate may look at.
type Pass struct {
	// Step is the manifest's entry that runs the gate.
	Step     manifest.Step
	Manifest *manifest.Manifest
	Change   *change.Change
	// Shell is nil for gates that run beside the commands.
	Shell Shell
	// Earlier is what the commands before this gate produced.
	Earlier Earlier
	// Ahead waits for the outcome of Gate.Ahead.
	Ahead func() (Outcome, error)
}

// Earlier is the state of the commands so far.
type Earlier struct {
	Tests []TestRun
	// Recorded means that a test runner which Lattice reads was started.
	Recorded bool
	// Stopped names the step whose failure ended the commands.
	Stopped string
	// LeftOut names a test step that the user chose not to run.
	LeftOut string
	// Doubt says why Tests may be incomplete although no step failed.
	Doubt string
}

// Origin is the job that ran a test: a step, and a place among its jobs.
type Origin struct {
	Step string
	Job  int
}

// TestRun is one test's outcome, and what trying it again showed.
type TestRun struct {
	lang.Outcome
	Origin Origin
	// Flaky means that it failed, and then passed.
	Flaky bool
	// RedOnBase means that it also fails without the change.
	RedOnBase bool
}

// Name is the test's run-time name, with those that enclose it.
func (t TestRun) Name() string { return strings.Join(t.Names, " › ") }
