package speclint

import (
	"slices"

	"lattice/judge/change"
	"lattice/judge/evidence"
	"lattice/judge/spec"
)

var (
	// matterOfForm holds the rules whose breach leaves the criteria fit to judge.
	matterOfForm = []string{
		numbering.Code, unexplained.Code, missingSection.Code, moneyRisk.Code, riskCategory.Code,
		missingField.Code, emptyGroup.Code, openQuestion.Code, jsonComment.Code, noMode.Code, noApproval.Code,
	}
	// notYetWritten holds the rules that an early draft cannot be expected to meet.
	notYetWritten = []string{
		missingField.Code, emptyGroup.Code, noCriteria.Code, emptyCriterion.Code, missingSection.Code, moneyRisk.Code, riskCategory.Code, noMode.Code, noApproval.Code,
	}
)

// excuse checks a spec, and turns into advice what should not block its author.
func excuse(s *change.Spec, check func(*spec.Spec) []evidence.Finding) []evidence.Finding {
	findings := check(s.Head)
	type fault struct{ rule, subject string }
	old := map[fault]int{}
	// What was excused in an early draft is due once the draft moves on.
	if len(findings) > 0 && s.Base != nil && s.Base.Status != spec.Clarifying && s.Base.Status != spec.Deprecated {
		for _, f := range check(s.Base) {
			old[fault{f.Rule, f.Subject}]++
		}
	}
	for i, f := range findings {
		switch key := (fault{f.Rule, f.Subject}); {
		case s.Head.Status == spec.Clarifying && !s.Owed && slices.Contains(notYetWritten, f.Rule):
			f.Next += " This does not block while the spec is clarifying and has no code."
		case f.Rule == openQuestion.Code && !s.Owed:
			f.Next += " This does not block while the spec has no code."
		case old[key] > 0 && slices.Contains(matterOfForm, f.Rule):
			old[key]--
			f.Next += " The base branch has this fault too, so it does not block."
		default:
			continue
		}
		findings[i] = advise(f)
	}
	return findings
}
