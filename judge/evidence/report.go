// Package evidence holds the record of one run. The verdict is decided here,
// once; the check, the comment, the terminal and the exit code only present it.
package evidence

import "time"

// SchemaVersion names the JSON form of Report.
const SchemaVersion = "lattice.eval-run.v1"

// Report is the record of one run. Its JSON is a superset of the shell
// Lattice's eval run.
type Report struct {
	SchemaVersion string    `json:"schema_version"`
	RunID         string    `json:"run_id"`
	StartedAt     time.Time `json:"started_at"`
	EndedAt       time.Time `json:"ended_at"`
	Project       string    `json:"project"`
	Language      string    `json:"language"`
	Agent         string    `json:"agent"`
	KernelVersion string    `json:"kernel_version"`
	Origin        Origin    `json:"origin,omitzero"`

	BaseRef string `json:"base_ref"`
	// BaseSHA is the tip of the base branch, which supplied the rules.
	BaseSHA      string `json:"base_sha"`
	MergeBaseSHA string `json:"merge_base_sha"`
	HeadSHA      string `json:"head_sha"`
	// Uncommitted means that work on top of HeadSHA was judged too.
	Uncommitted bool     `json:"uncommitted"`
	Sandboxed   bool     `json:"sandboxed"`
	Settings    Settings `json:"settings"`

	Specs    []Spec      `json:"specs"`
	Steps    []Result    `json:"steps"`
	Criteria []Criterion `json:"criteria"`
	Findings []Finding   `json:"findings"`
	Retries  Retries     `json:"retries,omitzero"`
	// Attempts are the latest failing pushes since the retries were refilled, oldest first.
	Attempts []Attempt `json:"attempts,omitempty"`
	// SpecAdvice says why the spec should be questioned before another try.
	SpecAdvice string   `json:"spec_advice,omitempty"`
	Lessons    []Lesson `json:"lessons,omitempty"`
	// Rules are the team's rules that the change touches.
	Rules []TouchedRule `json:"rules_touched,omitempty"`
	// Subjects are the specs, routes and tables that the change adds, alters or removes.
	Subjects []Subject `json:"subjects,omitempty"`
	// Error is set when the judge could not finish.
	Error      *Error      `json:"error,omitempty"`
	Escalation *Escalation `json:"escalation,omitempty"`

	// Decide derives everything below.

	Verdict Verdict `json:"verdict"`
	// Headline is one plain-text line that says what to do next.
	Headline string `json:"headline"`
	// Partial means that some step left something unchecked.
	Partial bool `json:"partial"`
	ShellFields
}

// Settings are the base's rules that apply after a run has ended.
type Settings struct {
	PerGateChecks bool `json:"per_gate_checks"`
	SelfApproval  bool `json:"self_approval"`
}

// Spec is a spec that belongs to the change.
type Spec struct {
	ID     string `json:"id"`
	Path   string `json:"path"`
	Hash   string `json:"hash"`
	Status string `json:"status"`
	Owner  string `json:"owner"`
	// Owed is false for a spec that is merged before its code.
	Owed bool `json:"owed"`
}

// Fault says who can repair an Error.
type Fault string

// The parties that an Error can point at. None of them is the author.
const (
	FaultJudge Fault = "judge" // Lattice, its host or GitHub
	FaultRules Fault = "rules" // the base branch's configuration
	FaultUsage Fault = "usage" // the command line
)

// Error says why a run reached no verdict on the change.
type Error struct {
	Fault   Fault  `json:"fault"`
	Message string `json:"message"`
}

// Escalation records that the pull request was handed to a person.
type Escalation struct {
	By     string    `json:"by"`
	Reason string    `json:"reason"`
	At     time.Time `json:"at"`
	// BaseRef is the branch that the pull request was aimed at then.
	BaseRef string `json:"base_ref"`
	// ID is shared by every pull request that the escalation has passed to.
	ID string `json:"id,omitempty"`
	// From is the pull request that it was raised on, when that is another.
	From int `json:"from,omitempty"`
	// Automatic means that the retries ran out.
	Automatic bool `json:"automatic,omitempty"`
}

// Unchecked returns the steps that make the run partial.
func (r *Report) Unchecked() []Result {
	var steps []Result
	for _, step := range r.Steps {
		if step.Unchecked != "" {
			steps = append(steps, step)
		}
	}
	return steps
}

// Blocking returns the findings that stand in the way of a pass, failures first.
func (r *Report) Blocking() []Finding {
	var failures, questions []Finding
	for _, finding := range r.Findings {
		if finding.Effect() == StatusFail {
			failures = append(failures, finding)
		} else if finding.Effect() == StatusNeedsHuman {
			questions = append(questions, finding)
		}
	}
	return append(failures, questions...)
}
