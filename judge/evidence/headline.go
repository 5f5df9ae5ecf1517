package evidence

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
)

func (r *Report) headline() string {
	blocking := r.Blocking()
	switch {
	case r.Escalation != nil:
		return "Escalated by " + r.Escalation.By + ": a maintainer must decide"
	case r.Error != nil:
		cause, _, _ := strings.Cut(r.Error.Message, "\n")
		return r.Error.Fault.lead() + cause
	case len(blocking) == 0:
		return r.passHeadline()
	}
	line := blocking[0].Message
	if r.Verdict == VerdictNeedsHuman {
		line = "A person must decide: " + line
	}
	if len(blocking) > 1 {
		line += fmt.Sprintf(" (and %d more)", len(blocking)-1)
	}
	return line
}

func (f Fault) lead() string {
	switch f {
	case FaultRules:
		return "The repository's rules need repair, not this change: "
	case FaultUsage:
		return "Lattice could not run: "
	default:
		return "Lattice failed, not this change: "
	}
}

func (r *Report) passHeadline() string {
	var owed, covered, proven, pending, approved int
	for _, criterion := range r.Criteria {
		owed += count(criterion.State.Owed())
		covered += count(criterion.State.Covered())
		proven += count(criterion.State == StateProven)
		pending += count(criterion.State == StatePending)
	}
	for _, finding := range r.Findings {
		approved += count(finding.Approval != nil)
	}

	line := "Passed: no criteria were judged"
	switch criteria := english.Plural(owed, "criterion", "criteria"); {
	case proven > 0 && proven == covered:
		line = fmt.Sprintf("Passed: %d of %s proven", proven, criteria)
	case proven > 0:
		line = fmt.Sprintf("Passed: %d of %s with a passing test, %d proven", covered, criteria, proven)
	case owed > 0:
		line = fmt.Sprintf("Passed: %d of %s with a passing test", covered, criteria)
	}
	if pending > 0 {
		line += fmt.Sprintf(", %d pending", pending)
	}
	if approved > 0 {
		line += ", " + english.Plural(approved, "finding", "") + " approved"
	}
	if r.Partial {
		line += " (partial: " + english.Plural(len(r.Unchecked()), "step", "") + " not checked)"
	}
	return line
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
