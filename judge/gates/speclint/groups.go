package speclint

import (
	"cmp"
	"fmt"
	"slices"

	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/spec"
)

var (
	emptyGroup = gate.Rule{Code: "spec-no-scenario", Doc: "A user story or a requirement has no scenario or criterion."}
	unjudged   = gate.Rule{Code: "spec-unjudged", Doc: "Something is written as a criterion, in a place or form that is not judged (advice)."}
	badDelta   = gate.Rule{Code: "spec-delta", Doc: "An OpenSpec change has half a RENAMED pair, or both keeps and removes a requirement."}
)

func checkGroups(s *spec.Spec) []evidence.Finding {
	var findings []evidence.Finding
	how := mannerOf(s.Dialect)
	for _, group := range s.Groups {
		if group.Size == 0 {
			findings = append(findings, fail(emptyGroup, s.Path, group.Line, text{
				Message:  fmt.Sprintf("%q has nothing that a test could check", excerpt(group.Text)),
				Expected: how.place,
				Seen:     "none below this heading",
				Next:     "Add one, such as: " + how.example,
			}))
		}
	}
	return findings
}

func checkUnjudged(s *spec.Spec) []evidence.Finding {
	var findings []evidence.Finding
	for _, stray := range slices.Concat(s.Unjudged, s.Unreadable) {
		findings = append(findings, advise(fail(unjudged, s.Path, stray.Line, text{
			Message:  fmt.Sprintf("%q is not judged", excerpt(stray.Text)),
			Expected: mannerOf(s.Dialect).place,
			Seen:     fmt.Sprintf("another form, in a spec that is read as %s", s.Dialect),
			Next:     "If it is a criterion, write it as the others are.",
		})))
	}
	return findings
}

func checkGroupNames(s *spec.Spec) []evidence.Finding {
	var findings []evidence.Finding
	first := map[string]int{}
	for _, group := range s.Groups {
		if line := first[group.Text]; line > 0 {
			findings = append(findings, fail(duplicate, s.Path, group.Line, text{
				Message:  fmt.Sprintf("%q is defined twice", excerpt(group.Text)),
				Expected: "one story or requirement of each name or number",
				Seen:     fmt.Sprintf("headings on lines %d and %d", line, group.Line),
				Next:     "Give one of them another name or number, or merge the two.",
			}))
		}
		first[group.Text] = cmp.Or(first[group.Text], group.Line)
	}
	return findings
}

func checkDelta(s *spec.Spec) []evidence.Finding {
	if s.Delta == nil {
		return nil
	}
	var findings []evidence.Finding
	for _, half := range s.Delta.Unpaired {
		findings = append(findings, fail(badDelta, s.Path, half.Line, text{
			Message:  "A renaming does not give both names",
			Expected: "- FROM: `### Requirement: Old name`, then - TO: `### Requirement: New name`",
			Seen:     cmp.Or(excerpt(half.Text), "no name"),
			Next:     "Write each renaming as a FROM line followed by a TO line.",
			Subject:  half.Text,
		}))
	}
	kept := map[string]int{}
	for _, group := range s.Groups {
		kept[group.Text] = group.Line
	}
	for _, removal := range s.Delta.Removed {
		if line := kept[removal.Text]; line > 0 {
			findings = append(findings, fail(badDelta, s.Path, removal.Line, text{
				Message:  fmt.Sprintf("The requirement %q is both removed and kept", excerpt(removal.Text)),
				Expected: "each requirement in one section",
				Seen:     fmt.Sprintf("the name on lines %d and %d", line, removal.Line),
				Next:     "To replace it, list it under MODIFIED alone.",
			}))
		}
	}
	return findings
}

// retiresOnly reports whether a change has something to say without any criterion.
func retiresOnly(s *spec.Spec) bool {
	return s.Delta != nil && len(s.Delta.Removed)+len(s.Delta.Renamed)+len(s.Delta.Unpaired) > 0
}
