package evidence

import (
	"slices"
	"strings"
	"time"
)

// ShellFields restate a report under the names that readers of the shell
// Lattice's eval runs expect.
type ShellFields struct {
	GitSHA    string         `json:"git_sha"`
	SpecFile  string         `json:"spec_file"`
	SpecHash  string         `json:"spec_hash"`
	Pipeline  Pipeline       `json:"pipeline"`
	Metrics   Metrics        `json:"metrics"`
	Gates     []GateDocument `json:"gates"`
	LoopState LoopState      `json:"loop_state"`
}

// Pipeline is the outcome of the run.
type Pipeline struct {
	// Status is pass, fail or escalation.
	Status     string `json:"status"`
	DurationMS int64  `json:"duration_ms"`
	RetryCount int    `json:"retry_count"`
	RetryMax   int    `json:"retry_max"`
	ExitCode   int    `json:"exit_code"`
}

// Metrics counts steps and criteria. A step that warns counts as passed, and
// one that needs a person as failed.
type Metrics struct {
	StepsTotal   int `json:"steps_total"`
	StepsPassed  int `json:"steps_passed"`
	StepsFailed  int `json:"steps_failed"`
	StepsSkipped int `json:"steps_skipped"`
	Coverage
	DriftCount         int  `json:"drift_count"`
	ComplianceWarnings int  `json:"compliance_warnings"`
	ReviewTotal        int  `json:"review_total"`
	ReviewPassed       int  `json:"review_passed"`
	ReviewFailed       int  `json:"review_failed"`
	ReviewCannotVerify int  `json:"review_cannot_verify"`
	LoopRetryCount     int  `json:"loop_retry_count"`
	LoopRetryMax       int  `json:"loop_retry_max"`
	LoopEscalated      bool `json:"loop_escalated"`
}

// Coverage counts the criteria that the change owes.
type Coverage struct {
	ACTotal     int `json:"ac_total"`
	ACCovered   int `json:"ac_covered"`
	ACUncovered int `json:"ac_uncovered"`
}

// GateDocument is the shell Lattice's account of ac-coverage or compliance.
type GateDocument struct {
	Gate     string        `json:"gate"`
	Status   Status        `json:"status"`
	SpecFile string        `json:"spec_file"`
	Language string        `json:"language"`
	Strict   *bool         `json:"strict,omitempty"`
	Metrics  GateMetrics   `json:"metrics"`
	Findings []GateFinding `json:"findings"`
}

// GateMetrics holds the counts of one gate or the other.
type GateMetrics struct {
	*CoverageMetrics
	*ComplianceMetrics
}

// CoverageMetrics adds the share of covered criteria, rounded down.
type CoverageMetrics struct {
	Coverage
	CoveragePercent int `json:"coverage_percent"`
}

// GateFinding is one criterion of ac-coverage, or one check of compliance.
type GateFinding struct {
	AC      string  `json:"ac,omitempty"`
	Check   string  `json:"check,omitempty"`
	Status  string  `json:"status"`
	Test    *string `json:"test,omitempty"`
	Message string  `json:"message"`
}

// LoopState tells an agent's loop what to do next.
type LoopState struct {
	SchemaVersion   string    `json:"schema_version"`
	Kind            string    `json:"kind"`
	RunID           string    `json:"run_id"`
	CreatedAt       time.Time `json:"created_at"`
	Status          string    `json:"status"`
	NextAction      string    `json:"next_action"`
	RetryCount      int       `json:"retry_count"`
	RetryMax        int       `json:"retry_max"`
	RetryRemaining  int       `json:"retry_remaining"`
	FailedStep      string    `json:"failed_step"`
	FailedExitCode  int       `json:"failed_exit_code"`
	FailureCategory string    `json:"failure_category"`
	DefaultAction   string    `json:"default_action"`
	FailureSummary  string    `json:"failure_summary"`
	SpecFile        string    `json:"spec_file"`
	// LearnDraft is the path of the draft that an escalation wrote.
	LearnDraft string `json:"learn_draft"`
}

// The built-in steps that outputs treat specially.
const (
	StepCoverage   = "ac-coverage"
	StepProof      = "proof"
	StepDrift      = "drift-check"
	StepCompliance = "compliance"
	StepReview     = "review"
)

func (r *Report) shellFields() ShellFields {
	const shortSHA = 7
	fields := ShellFields{GitSHA: r.HeadSHA[:min(shortSHA, len(r.HeadSHA))], Metrics: r.metrics(), Gates: []GateDocument{}}
	if len(r.Specs) > 0 {
		fields.SpecFile, fields.SpecHash = r.Specs[0].Path, r.Specs[0].Hash
	}
	var status, action string
	switch r.Verdict {
	case VerdictPass:
		status, action = "pass", "done"
	case VerdictNeedsHuman:
		status, action = "escalation", "escalate"
	default:
		status, action = "fail", "retry"
	}
	fields.Pipeline = Pipeline{
		Status: status, DurationMS: r.EndedAt.Sub(r.StartedAt).Milliseconds(),
		RetryCount: r.Retries.Spent, RetryMax: r.Retries.Max, ExitCode: r.Verdict.ExitCode(),
	}
	fields.LoopState = r.loopState(status, action, fields.SpecFile)
	if step := r.step(StepCoverage); step.Name != "" {
		fields.Gates = append(fields.Gates, r.coverageDocument(step.Status, fields))
	}
	for _, step := range r.Steps {
		if step.Compliance != nil {
			document := step.Compliance.document(step.Status, r.Language, fields.SpecFile)
			fields.Gates = append(fields.Gates, document)
			fields.Metrics.ComplianceWarnings += document.Metrics.Warnings
		}
	}
	return fields
}

func (r *Report) loopState(status, action, specFile string) LoopState {
	state := LoopState{
		SchemaVersion: "lattice.loop-state.v1", Kind: "loop-state", RunID: r.RunID, CreatedAt: r.EndedAt,
		Status: status, NextAction: action, SpecFile: specFile, LearnDraft: r.LoopState.LearnDraft,
		RetryCount: r.Retries.Spent, RetryMax: r.Retries.Max, RetryRemaining: r.Retries.Left(),
	}
	if blocking := r.Blocking(); len(blocking) > 0 {
		first := blocking[0]
		state.FailedStep, state.FailedExitCode, state.FailureSummary = first.Step, r.step(first.Step).ExitCode, first.Message
		state.FailureCategory, state.DefaultAction = first.Category, first.Action
	}
	if r.Error != nil {
		state.FailureCategory, state.DefaultAction = r.Error.Fault.Class()
		state.FailureSummary, _, _ = strings.Cut(r.Error.Message, "\n")
	}
	return state
}

func (r *Report) step(name string) Result {
	if i := slices.IndexFunc(r.Steps, func(s Result) bool { return s.Name == name }); i >= 0 {
		return r.Steps[i]
	}
	return Result{}
}

func (r *Report) metrics() Metrics {
	m := Metrics{StepsTotal: len(r.Steps), LoopRetryCount: r.Retries.Spent, LoopRetryMax: r.Retries.Max, LoopEscalated: r.Escalation != nil}
	for _, step := range r.Steps {
		m.StepsPassed += count(step.Status == StatusPass || step.Status == StatusWarn)
		m.StepsFailed += count(step.Status == StatusFail || step.Status == StatusNeedsHuman)
		m.StepsSkipped += count(step.Status == StatusSkip)
		if review := step.Review; review != nil {
			m.ReviewTotal++
			m.ReviewPassed += count(review.Verdict == OpinionPass)
			m.ReviewFailed += count(review.Verdict == OpinionFail)
			m.ReviewCannotVerify += count(review.Verdict == OpinionCannotVerify)
		}
	}
	for _, criterion := range r.Criteria {
		m.ACTotal += count(criterion.State.Owed())
		m.ACCovered += count(criterion.State.Covered())
	}
	m.ACUncovered = m.ACTotal - m.ACCovered
	for _, finding := range r.Blocking() {
		m.DriftCount += count(finding.Step == StepDrift)
	}
	return m
}

func (r *Report) coverageDocument(status Status, fields ShellFields) GateDocument {
	document := GateDocument{
		Gate: StepCoverage, Status: status, SpecFile: fields.SpecFile, Language: r.Language,
		Metrics: GateMetrics{CoverageMetrics: &CoverageMetrics{Coverage: fields.Metrics.Coverage}}, Findings: []GateFinding{},
	}
	if total := fields.Metrics.ACTotal; total > 0 {
		document.Metrics.CoveragePercent = 100 * fields.Metrics.ACCovered / total
	}
	for _, criterion := range r.Criteria {
		if !criterion.State.Owed() {
			continue
		}
		finding := GateFinding{AC: criterion.ID, Status: "uncovered", Test: new(string), Message: criterion.Text}
		if criterion.State.Covered() {
			finding.Status = "covered"
		}
		if len(criterion.Tests) > 0 {
			*finding.Test = criterion.Tests[0].Name
		}
		document.Findings = append(document.Findings, finding)
	}
	return document
}
