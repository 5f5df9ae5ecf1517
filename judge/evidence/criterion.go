package evidence

// State is what is known about one acceptance criterion.
type State string

// The states of a criterion.
const (
	// StatePassed has a test that ran and passed, and no proof that the test
	// notices broken code.
	StatePassed State = "passed"
	// StateHeld is as on the base, test included, and the test passed.
	StateHeld    State = "held"
	StateMissing State = "missing"
	StateNotRun  State = "not_run"
	StateFailing State = "failing"
	// StateUnproven has a test that is flaky, or was already red on the base.
	StateUnproven State = "unproven"
	StateManual   State = "manual"
	// StatePending is left to a later pull request.
	StatePending    State = "pending"
	StateDeprecated State = "deprecated"
)

// Covered reports whether a test of the criterion ran and passed.
func (s State) Covered() bool { return s == StatePassed || s == StateHeld }

// Owed reports whether the pull request answers for the criterion.
func (s State) Owed() bool { return s != StatePending && s != StateDeprecated }

// Criterion is one row of the matrix of criteria and tests.
type Criterion struct {
	Spec string `json:"spec"`
	ID   string `json:"id"`
	Text string `json:"text"`
	Place
	State State  `json:"state"`
	Soft  bool   `json:"soft"`
	Tests []Test `json:"tests"`
}

// Test is a test that is bound to a criterion.
type Test struct {
	Name string `json:"name"`
	Place
	// Outcome is passed, failed, flaky, skipped, expected to fail or not reported.
	Outcome string `json:"outcome"`
}
