package speclint

import (
	"cmp"
	"fmt"
	"slices"

	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/lazy"
	"lattice/judge/spec"
)

var (
	noCriteria     = gate.Rule{Code: "spec-no-criteria", Doc: "The spec defines no acceptance criterion."}
	unreadableID   = gate.Rule{Code: "spec-unreadable-id", Doc: "A criterion's id is not of the form AC-<n>."}
	duplicate      = gate.Rule{Code: "spec-duplicate-id", Doc: "An id is defined twice."}
	numbering      = gate.Rule{Code: "spec-numbering", Doc: "The criteria are not numbered from 1 without gaps."}
	undefinedID    = gate.Rule{Code: "spec-undefined-id", Doc: "The spec mentions a criterion that it does not define (advice)."}
	emptyCriterion = gate.Rule{Code: "spec-empty-criterion", Doc: "A criterion does not say what must hold."}
	unexplained    = gate.Rule{Code: "spec-deprecated-reason", Doc: "A deprecated criterion gives no reason."}
)

func checkHasCriteria(s *spec.Spec) []evidence.Finding {
	if len(s.Criteria)+len(s.Groups) > 0 || retiresOnly(s) {
		return nil
	}
	return []evidence.Finding{fail(noCriteria, s.Path, criteria.line(s), text{
		Message:  s.ID + " defines no acceptance criteria",
		Expected: mannerOf(s.Dialect).place,
		Seen:     "none outside code blocks and comments",
		Next:     "Add one, such as: " + mannerOf(s.Dialect).example,
	})}
}

func checkIDs(s *spec.Spec) []evidence.Finding {
	var findings []evidence.Finding
	for _, id := range s.Unreadable {
		findings = append(findings, fail(unreadableID, s.Path, id.Line, text{
			Message:  fmt.Sprintf("%q is not an id that can be judged", excerpt(id.Text)),
			Expected: "one id of the form AC-<n>, such as AC-4",
			Seen:     excerpt(id.Text),
			Next:     "Give this criterion the next free AC-<n>, and cite that id in its test.",
		}))
	}
	return findings
}

func checkRepeats(s *spec.Spec) []evidence.Finding {
	var findings []evidence.Finding
	for _, repeat := range s.Repeats {
		f := fail(duplicate, s.Path, repeat.Line, text{
			Message:  repeat.ID + " is defined twice",
			Expected: "one definition of each id",
			Seen:     fmt.Sprintf("%s on lines %d and %d; only the first is judged", repeat.ID, repeat.FirstLine, repeat.Line),
			Next:     mannerOf(s.Dialect).renumber,
		})
		f.Content = repeat.ID
		if repeat.Restated {
			f = advise(f)
		}
		findings = append(findings, f)
	}
	return findings
}

func byNumber(a, b spec.Criterion) int { return cmp.Compare(spec.Number(a.ID), spec.Number(b.ID)) }

func checkNumbering(s *spec.Spec) []evidence.Finding {
	var findings []evidence.Finding
	next := 1
	for _, c := range slices.SortedFunc(slices.Values(s.Criteria), byNumber) {
		n := spec.Number(c.ID)
		t := text{
			Expected: fmt.Sprintf("AC-%d", next),
			Seen:     c.ID,
			Next:     "Number the criteria from 1 without gaps. A retired one keeps its row, marked (deprecated: the reason).",
		}
		switch {
		case n == 0:
			t.Message = "The criteria start at AC-0"
		case n == next+1:
			t.Message = fmt.Sprintf("The numbering skips AC-%d", next)
		case n > next:
			t.Message = fmt.Sprintf("The numbering skips AC-%d to AC-%d", next, n-1)
		}
		if t.Message != "" {
			findings = append(findings, fail(numbering, s.Path, c.Line, t))
		}
		next = n + 1
	}
	return findings
}

func checkMentions(s *spec.Spec) []evidence.Finding {
	var findings []evidence.Finding
	for _, mention := range s.Undefined {
		findings = append(findings, advise(fail(undefinedID, s.Path, mention.Line, text{
			Message:  mention.Text + " is mentioned but not defined",
			Expected: "a definition of " + mention.Text + " under Acceptance Criteria",
			Seen:     "only a mention, which is not judged",
			Next:     "Define it, correct the number, or name the spec that it belongs to: other-spec/" + mention.Text + ".",
		})))
	}
	return findings
}

var saysNothing = lazy.Regexp(`^((todo|tbd|fixme|xxx|n a|待定|待补充)( |$))*$`)

var (
	blank    = lazy.Regexp(`\[[^\]]*\]|\{[^}]*\}|<[^>]*>`)
	keywords = lazy.Regexp(`^((given|when|then|and|if|while|where|the|system|shall|假设|给定|当|那么|则|系统|应当) ?)+$`)
)

// isTemplate reports whether a criterion has keywords, and nothing else but blanks to fill in.
func isTemplate(criterion string) bool {
	return keywords().MatchString(spec.Words(blank().ReplaceAllString(spec.Fold(criterion), " ")))
}

func checkCriteria(s *spec.Spec) []evidence.Finding {
	var findings []evidence.Finding
	for _, c := range s.Criteria {
		switch {
		case c.Deprecated && saysNothing().MatchString(spec.Words(c.Reason)):
			findings = append(findings, fail(unexplained, s.Path, c.Line, text{
				Message:  c.ID + " is deprecated without a reason",
				Expected: "a reason in the mark",
				Seen:     cmp.Or(excerpt(c.Reason), "the mark alone"),
				Next:     "Write " + c.ID + " (deprecated: why it no longer applies).",
			}))
		case !c.Deprecated && s.Dialect != spec.Lattice && isTemplate(c.Text):
			findings = append(findings, fail(unfilled, s.Path, c.Line, text{
				Message:  c.ID + " is still as its template has it",
				Expected: "the author's own words",
				Seen:     excerpt(c.Text),
				Next:     "Fill it in, or delete it.",
			}))
		case !c.Deprecated && saysNothing().MatchString(spec.Words(c.Text)):
			findings = append(findings, fail(emptyCriterion, s.Path, c.Line, text{
				Message:  c.ID + " does not say what must hold",
				Expected: "a condition and its result",
				Seen:     cmp.Or(excerpt(c.Text), "no text"),
				Next:     "Describe the behaviour that a test of " + c.ID + " checks.",
			}))
		}
	}
	return findings
}
