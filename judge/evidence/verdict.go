package evidence

import "slices"

// Verdict is the answer for the whole change.
type Verdict string

// The verdicts.
const (
	VerdictPass       Verdict = "pass"
	VerdictFail       Verdict = "fail"
	VerdictNeedsHuman Verdict = "needs_human"
	VerdictError      Verdict = "error"
)

// ExitCode is 0 for a pass, 1 when the author can fix it, 2 when a person must
// decide, and 3 for anything else.
func (v Verdict) ExitCode() int {
	switch v {
	case VerdictPass:
		return 0
	case VerdictFail:
		return 1
	case VerdictNeedsHuman:
		return 2
	default:
		return 3
	}
}

// Decisions is what people have said about a pull request. It comes from the
// judge's store, never from the pull request.
type Decisions struct {
	Approvals  []Approval
	Escalation *Escalation
}

// Decide computes the verdict and every other derived field. Calling it again
// on a stored report applies new decisions without running anything.
func (r *Report) Decide(decisions Decisions) {
	r.SchemaVersion = SchemaVersion
	r.Escalation = decisions.Escalation
	// Copies keep another holder of this report unaffected, and make JSON lists non-null.
	r.Specs = append([]Spec{}, r.Specs...)
	r.Steps = append([]Result{}, r.Steps...)
	r.Criteria = append([]Criterion{}, r.Criteria...)
	r.Findings = append([]Finding{}, r.Findings...)

	for i := range r.Findings {
		r.Findings[i].Approval = approvalOf(r.Findings[i], decisions.Approvals)
	}
	for i := range r.Steps {
		r.Steps[i].Status = r.Steps[i].StatusGiven(r.Findings)
	}
	r.Partial = len(r.Unchecked()) > 0
	blocking := r.Blocking()
	// A reviewer's opinion is no check.
	if r.Error == nil && len(blocking) == 0 && !slices.ContainsFunc(r.Steps, func(s Result) bool { return s.Checked && s.Review == nil }) {
		r.Error = &Error{Fault: FaultRules, Message: "no step had anything to check"}
	}

	switch {
	case r.Escalation != nil:
		r.Verdict = VerdictNeedsHuman
	case r.Error != nil:
		r.Verdict = VerdictError
	case len(blocking) == 0:
		r.Verdict = VerdictPass
	case blocking[0].Effect() == StatusFail:
		r.Verdict = VerdictFail
	default:
		r.Verdict = VerdictNeedsHuman
	}
	r.Headline = r.headline()
	r.ShellFields = r.shellFields()
}

func approvalOf(f Finding, approvals []Approval) *Approval {
	for _, approval := range approvals {
		clears := f.Severity == NeedsHuman || (f.Severity == Failure && f.Waivable && approval.Waiver)
		if clears && f.Digest != "" && approval.Digest == f.Digest {
			return &approval
		}
	}
	return nil
}

// StatusGiven is the step's status in the light of a run's findings.
func (s Result) StatusGiven(findings []Finding) Status {
	has := func(effect Status) bool {
		return slices.ContainsFunc(findings, func(f Finding) bool { return f.Step == s.Name && f.Effect() == effect })
	}
	switch {
	case has(StatusFail):
		return StatusFail
	case has(StatusNeedsHuman):
		return StatusNeedsHuman
	case !s.Checked || s.Unchecked != "":
		return StatusSkip
	case has(StatusWarn):
		return StatusWarn
	default:
		return StatusPass
	}
}
