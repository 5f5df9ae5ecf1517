package speclint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/spec"
)

var (
	missingField = gate.Rule{Code: "spec-missing-field", Doc: "A YAML spec lacks one of its five required fields."}
	misnumbered  = gate.Rule{Code: "spec-misnumbered", Doc: "A YAML assertion carries a number that is not its position (advice)."}
)

// lintYAML holds the checks that need no other spec.
func lintYAML(s *spec.Spec) []evidence.Finding {
	return slices.Concat(checkRequiredFields(s), checkYAMLStatus(s), checkYAMLIDs(s), checkRepeats(s), checkCriteria(s), checkYAMLWording(s))
}

func checkRequiredFields(s *spec.Spec) []evidence.Finding {
	if s.Dialect != spec.Assertions {
		return nil
	}
	var findings []evidence.Finding
	for _, key := range spec.RequiredFields {
		t := text{Message: s.ID + " has no " + key, Expected: "all of: " + strings.Join(spec.RequiredFields, ", "), Next: "Add " + key + " at the top level."}
		value := s.YAML.Root.At(key)
		switch {
		case value.Shape == spec.Absent:
			t.Seen = "no such key"
		case key == "acceptance_assertions":
			if len(s.Criteria) > 0 {
				continue
			}
			t.Seen, t.Next = "no assertion under it", "List what must hold, one assertion for each test."
		case key == "spec_id":
			if value.Text != "" {
				continue
			}
			t.Seen, t.Next = "no text after it", "Give the spec an id, such as LOAN-007."
		case value.Shape == spec.Empty || value.Shape == spec.Scalar && value.Text == "":
			t.Seen, t.Next = "the key, with no value", "Fill it in. Where there is nothing to state, write "+key+": []."
		default:
			continue
		}
		findings = append(findings, fail(missingField, s.Path, value.Line, t))
	}
	return findings
}

// checkYAMLStatus only advises, since neither form lays down its statuses.
func checkYAMLStatus(s *spec.Spec) []evidence.Finding {
	written := s.Fields["status"]
	if s.Status != "" || written.Text == "" {
		return nil
	}
	return []evidence.Finding{advise(fail(unknownStatus, s.Path, written.Line, text{
		Message:  fmt.Sprintf("The status %q does not say whether the code exists", excerpt(written.Text)),
		Expected: "drafted, planned, implemented, verified or deprecated",
		Seen:     "a word that counts as no status",
		Next:     "Write implemented once the code exists.",
	}))}
}

func checkYAMLIDs(s *spec.Spec) []evidence.Finding {
	var findings []evidence.Finding
	for _, item := range s.Unreadable {
		findings = append(findings, fail(unreadableID, s.Path, item.Line, text{
			Message:  fmt.Sprintf("%q has no id that a test could cite", excerpt(item.Text)),
			Expected: "an id such as R-101 for a rule, or A-301 for acceptance",
			Seen:     excerpt(item.Text),
			Next:     "Give it the next free id, and cite that id in its test.",
		}))
	}
	for _, item := range s.YAML.Misnumbered {
		findings = append(findings, advise(fail(misnumbered, s.Path, item.Line, text{
			Message:  excerpt(item.Text),
			Expected: "assertions numbered from 1, in the order of the file",
			Seen:     "a number that no test is bound by",
			Next:     "Name its test by its position, and correct or drop the number.",
		})))
	}
	if s.Dialect == spec.Module && len(s.Criteria)+len(s.Unreadable) == 0 {
		findings = append(findings, fail(noCriteria, s.Path, cmp.Or(s.YAML.Root.At("acceptance").Line, 1), text{
			Message:  s.ID + " defines no acceptance criteria",
			Expected: "entries under business_rules or acceptance",
			Seen:     "none",
			Next:     "Under acceptance, add an entry with an id such as A-301 and a desc.",
		}))
	}
	return findings
}
