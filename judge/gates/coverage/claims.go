package coverage

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"lattice/judge/change"
	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/spec"
	"lattice/judge/spec/cite"
)

// claimFindings checks what the change says it is, before any test is looked at.
func claimFindings(ctx context.Context, pass *gate.Pass) []evidence.Finding {
	c := pass.Change
	var findings []evidence.Finding
	for _, reference := range c.Unknown {
		findings = append(findings, unknownFinding(reference))
	}
	for _, a := range c.Tests.Ambiguous {
		criterion, _ := a.Specs[0].Criterion(a.ID)
		var ids []string
		for _, s := range a.Specs {
			ids = append(ids, s.ID)
		}
		findings = append(findings, evidence.Finding{
			Rule: ambiguous, Severity: evidence.Failure, Place: evidence.Place{File: a.Test.File, Line: a.Line},
			Message:  fmt.Sprintf("%s does not say whose %s it tests", declaredName(a.Link), a.ID),
			Expected: "one spec for each criterion id", Seen: "It fits " + strings.Join(ids, " and ") + ".",
			Next: fmt.Sprintf("Put the spec's id before the criterion's: name it %s, or write the comment \"%s\" on it.", a.Qualified, cite.Spell(a.Specs[0], criterion, cite.Title)),
		})
	}
	for _, s := range c.Specs {
		findings = append(findings, progressFindings(ctx, pass, s)...)
		if s.Head != nil && s.Head.Status == spec.Deprecated && (s.Tip == nil || s.Tip.Status != spec.Deprecated) {
			findings = append(findings, evidence.Finding{
				Rule: exempted, Severity: evidence.NeedsHuman, Place: evidence.Place{File: s.Path, Line: s.Head.StatusLine},
				Message: "This change deprecates the spec " + s.ID, Content: s.Hash,
				Next: "A maintainer approves if its criteria should no longer be tested.",
			})
		}
	}
	return append(findings, withoutSpec(pass)...)
}

func unknownFinding(reference change.Reference) evidence.Finding {
	finding := evidence.Finding{
		Rule: unknownName, Severity: evidence.Failure,
		Message:  fmt.Sprintf("There is no spec %q, which %s names", reference.Name, reference.Source),
		Expected: "the id or path of a spec, as lattice inspect lists them",
		Next:     "Write the right \"Spec: id\" line in the description. If the spec is new on the base, merge the base.",
	}
	if reference.IsCriterion {
		finding.Message = fmt.Sprintf("There is no criterion %q, which %s lists", reference.Name, reference.Source)
		finding.Expected, finding.Next = "ids from the change's specs", "Write the right \"Criteria: AC-1, AC-2\" line in the description."
	}
	if reference.Source == change.InManifest {
		finding.Severity, finding.Next = evidence.Advice, "Correct or clear specs.active."
	}
	return finding
}

func withoutSpec(pass *gate.Pass) []evidence.Finding {
	c, rules := pass.Change, pass.Manifest
	if slices.ContainsFunc(c.Specs, func(s *change.Spec) bool { return s.Head == nil || s.Head.Status != spec.Deprecated }) {
		return nil
	}
	const addSpec = "Add a spec, or name an existing one with a \"Spec: id\" line in the description."
	for _, file := range c.Files {
		for _, glob := range rules.Specs.RequiredFor {
			if spec.Covers(glob, file.Path) || spec.Covers(glob, file.OldPath) {
				return []evidence.Finding{{
					Rule: specRequired, Severity: evidence.Failure, Place: evidence.Place{File: file.Path}, Content: c.Content(c.Files),
					Message: "A change to " + file.Path + " needs a spec", Expected: "a spec for any change to " + glob, Next: addSpec,
				}}
			}
		}
	}
	lines := 0
	for _, file := range c.Production() {
		lines += file.Lines
	}
	if lines <= rules.Judge.MaxLinesWithoutSpec {
		return nil
	}
	return []evidence.Finding{{
		Rule: tooLarge, Severity: evidence.NeedsHuman, Subject: tooLarge, Content: c.Content(c.Production()),
		Message:  fmt.Sprintf("%d lines of production code change without a spec", lines),
		Expected: fmt.Sprintf("a spec past %d lines", rules.Judge.MaxLinesWithoutSpec), Next: addSpec + " Or a maintainer approves.",
	}}
}

func noCriteriaFinding(s *change.Spec) evidence.Finding {
	finding := evidence.Finding{
		Rule: noCriteria, Severity: evidence.Failure, Place: evidence.Place{File: s.Path}, Content: s.Hash,
		Message: "The spec " + s.ID + " has no criteria to judge", Next: "Define its criteria.",
	}
	if s.Err != nil {
		finding.Seen, finding.Next = s.Err.Error(), "Repair the file."
	}
	return finding
}

func deferredFinding(s *change.Spec, ids []string) evidence.Finding {
	return evidence.Finding{
		Rule: deferredBuilt, Severity: evidence.Failure, Place: evidence.Place{File: s.Path, Line: s.Head.StatusLine},
		Message: fmt.Sprintf("The spec %s is marked %s, so it can leave nothing for later", s.ID, s.Head.Status),
		Seen:    "The Criteria: line leaves out " + strings.Join(ids, ", ") + ".",
		Next:    "Set its status to planned until the last part, or deliver them all.",
	}
}
