package evidence

// Status is how a step ended.
type Status string

// The statuses of a step.
const (
	StatusPass       Status = "pass"
	StatusWarn       Status = "warn"
	StatusSkip       Status = "skip"
	StatusFail       Status = "fail"
	StatusNeedsHuman Status = "needs_human"
)

// Result is the record of one step.
type Result struct {
	Name string `json:"name"`
	// Status is derived by Decide from Checked, Unchecked and the findings.
	Status     Status `json:"status"`
	Command    string `json:"command"`
	ExitCode   int    `json:"exit_code"`
	DurationMS int64  `json:"duration_ms"`
	// Summary is the end of the step's output: untrusted text of up to 8 KiB.
	Summary string `json:"summary"`
	// Note is one plain-text line about what was done, or why nothing was.
	Note string `json:"note"`
	// Checked is false for a step with nothing to do, which can never pass.
	Checked bool `json:"checked"`
	// Unchecked says why work that applies to this change was not done. It
	// keeps the step from passing and makes the run partial.
	Unchecked string `json:"unchecked,omitempty"`
	// Compliance is set by that gate, when it has checked something.
	Compliance *Compliance `json:"compliance,omitempty"`
	// Review is set by the review step, when the reviewer has answered.
	Review *Review `json:"review,omitempty"`
	// Output is what failure categories are matched against. It does not outlive the run.
	Output string `json:"-"`
	// Log is all that the step's commands printed, within a bound. The history keeps it beside the record.
	Log string `json:"-"`
}
