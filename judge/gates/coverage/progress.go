package coverage

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"lattice/judge/binding"
	"lattice/judge/change"
	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/plan"
	"lattice/judge/spec"
)

// progressFindings checks the ticks and the status that a change gives a spec.
// What they claim of its criteria is owed, and so is judged with the rest.
func progressFindings(ctx context.Context, pass *gate.Pass, s *change.Spec) []evidence.Finding {
	c := pass.Change
	if s.Head == nil {
		return nil
	}
	var findings []evidence.Finding
	file := plan.Path(s.Head)
	if s.Plan != nil && s.Plan.Err != nil {
		findings = append(findings, evidence.Finding{
			Rule: tickUnearned, Severity: evidence.Failure, Place: evidence.Place{File: file, Line: s.Plan.Err.Line},
			Message: "The tasks of " + s.ID + " cannot be read", Seen: s.Plan.Err.Cause, Next: "Repair the file, so that its ticks can be checked.",
		})
	}
	for _, tick := range s.Ticks {
		finding := evidence.Finding{Rule: tickUnearned, Severity: evidence.Failure, Place: evidence.Place{File: file, Line: tick.Line}, Subject: tick.ID}
		untested := slices.DeleteFunc(slices.Clone(tick.Claims), func(id string) bool {
			criterion, _ := s.Head.Criterion(id)
			return tick.Kind != plan.Red || criterion.Manual || criterion.Deprecated || s.Owed && !s.Defers(id) ||
				len(c.Tests.Declared(binding.Ref{Spec: s.Path, ID: id})) > 0
		})
		switch {
		case len(tick.Unknown) > 0:
			finding.Message = fmt.Sprintf("%s is ticked for %s, which %s does not have", tick.ID, strings.Join(tick.Unknown, ", "), s.ID)
			finding.Next = "Name the criteria that the task delivers, or untick it."
		case len(untested) > 0:
			finding.Message = fmt.Sprintf("%s is ticked, and %s has no test", tick.ID, strings.Join(untested, ", "))
			finding.Next = "Add the test, or untick the task."
		case len(tick.Claims) == 0:
			finding.Severity, finding.Message = evidence.Advice, tick.ID+" is ticked and names no criterion, so nothing shows that it is done"
			finding.Next = "Name the criteria that the task delivers."
		default:
			continue
		}
		findings = append(findings, finding)
	}
	if s.Head.Status == spec.Verified && (s.Base == nil || s.Base.Status != spec.Verified) {
		if why := reviewAgainst(ctx, pass, s); why != "" {
			findings = append(findings, evidence.Finding{
				Rule: statusUnearned, Severity: evidence.Failure, Place: evidence.Place{File: s.Path, Line: s.Head.StatusLine}, Content: c.Content(c.Files),
				Message: "The spec " + s.ID + " is marked verified, and " + why,
				Next:    "Mend what the review found and have the work reviewed again, or set the status back to implemented.",
			})
		}
	}
	return findings
}

// reviewAgainst says how a spec's review stands in the way of verified, if it does.
func reviewAgainst(ctx context.Context, pass *gate.Pass, s *change.Spec) string {
	c := pass.Change
	var edited bool
	read := func(content []byte) *plan.Review {
		review, problems := plan.ReadReview(content)
		edited = slices.ContainsFunc(problems, func(p plan.Problem) bool { return p.Code == plan.EditedReview })
		return review
	}
	now, err := change.Artifact(c.Head, plan.Beside(s.Head, plan.ReviewFile), read)
	switch {
	case err != nil:
		return "its review cannot be read"
	case now != nil && now.Verdict == plan.Fail:
		return "its review failed"
	case edited:
		return "its review was edited after it was recorded"
	}
	earlier, err := c.Reviews(ctx, s)
	if err != nil {
		return "its earlier reviews cannot be read"
	}
	var onBase *plan.Review
	if s.Tip != nil {
		if onBase, err = change.Artifact(c.Base, plan.Beside(s.Tip, plan.ReviewFile), read); err != nil {
			return "its review on the base cannot be read"
		}
	}
	switch {
	case append(earlier, onBase).Failed(plan.Digest(s.Head, c.Head, pass.Manifest.Specs.Dir)):
		return "this very work has failed a review"
	case now != nil && now.Verdict != "":
		return ""
	case onBase != nil && onBase.Verdict == plan.Fail, len(earlier) > 0 && earlier[0].Verdict == plan.Fail:
		return "no new review answers the failed one"
	default:
		return ""
	}
}
