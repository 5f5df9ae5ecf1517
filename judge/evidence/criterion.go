package evidence

// State is what is known about one acceptance criterion.
type State string

// The states of a criterion.
const (
	// StateProven has a test that passed, and fails when the changed code is broken.
	StateProven State = "proven"
	// StatePassed has a test that passed, in a run without proof.
	StatePassed State = "passed"
	// StateHeld is as on the base, test included, and the test passed.
	StateHeld    State = "held"
	StateMissing State = "missing"
	StateNotRun  State = "not_run"
	StateFailing State = "failing"
	// StateHollow has tests that pass whatever is done to the code.
	StateHollow State = "hollow"
	// StateGuardsOldCode has tests that notice only code which the change left alone.
	StateGuardsOldCode State = "guards_old_code"
	// StateCopied has tests that repeat those of another criterion.
	StateCopied State = "copied"
	// StateUnproven could not be settled: its test is flaky, say, or time ran out.
	StateUnproven State = "unproven"
	StateManual   State = "manual"
	// StatePending is left to a later pull request.
	StatePending    State = "pending"
	StateDeprecated State = "deprecated"
)

// Covered reports whether the criterion has a passing test that is not in doubt.
func (s State) Covered() bool {
	return s == StateProven || s == StatePassed || s == StateHeld || s == StateGuardsOldCode
}

// Owed reports whether the pull request answers for the criterion.
func (s State) Owed() bool { return s != StatePending && s != StateDeprecated }

// Criterion is one row of the matrix of criteria and tests.
type Criterion struct {
	Spec string `json:"spec"`
	ID   string `json:"id"`
	Text string `json:"text"`
	Place
	State State `json:"state"`
	Soft  bool  `json:"soft"`
	// Regression means that guarding old code is all that is asked of it.
	Regression bool       `json:"regression"`
	Tests      []Test     `json:"tests"`
	Evidence   []Evidence `json:"evidence,omitempty"`
}

// Source is where a piece of Evidence comes from.
type Source string

// The sources of evidence.
const (
	FromMutant Source = "mutant"
	FromBase   Source = "base"
)

// Evidence is one thing that the judge saw a criterion's test do.
type Evidence struct {
	Source Source `json:"source"`
	Test   string `json:"test"`
	// Place is the broken line, for a mutant.
	Place
	// Text is as in "fails when fee.go:13 is negated".
	Text string `json:"text"`
}

// Test is a test that is bound to a criterion.
type Test struct {
	Name string `json:"name"`
	Place
	// Outcome is passed, failed, flaky, skipped, expected to fail or not reported.
	Outcome string `json:"outcome"`
}
