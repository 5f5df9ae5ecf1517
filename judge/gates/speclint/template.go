package speclint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/lazy"
	"lattice/judge/spec"
)

var (
	unknownStatus = gate.Rule{Code: "spec-unknown-status", Doc: "The status in the front matter is not a known one."}
	unfilled      = gate.Rule{Code: "spec-unfilled", Doc: "The spec is still scaffolded, or holds a placeholder of its template."}
)

// field returns a front matter value in lower case, without a trailing comment.
func field(s *spec.Spec, key string) string {
	value, _, _ := strings.Cut(spec.Fold(s.Fields[key].Text), " #")
	return strings.ToLower(strings.TrimSpace(value))
}

var statuses = []spec.Status{spec.Clarifying, spec.Drafted, spec.Planned, spec.Implemented, spec.Verified, spec.Deprecated}

func checkStatus(s *spec.Spec) []evidence.Finding {
	if s.Status == "" || slices.Contains(statuses, s.Status) {
		return nil
	}
	return []evidence.Finding{fail(unknownStatus, s.Path, s.StatusLine, text{
		Message:  fmt.Sprintf("The status %q is unknown", excerpt(string(s.Status))),
		Expected: "one of: " + strings.Trim(fmt.Sprint(statuses), "[]"),
		Seen:     excerpt(s.Fields["status"].Text),
		Next:     "Use drafted for a spec that comes before its code, and implemented once the code exists.",
	})}
}

func checkScaffold(s *spec.Spec) []evidence.Finding {
	if field(s, "scaffolded") != "true" {
		return nil
	}
	return []evidence.Finding{fail(unfilled, s.Path, s.Fields["scaffolded"].Line, text{
		Message:  s.ID + " is still a scaffold",
		Expected: "scaffolded: false, or no such line",
		Seen:     "scaffolded: true",
		Next:     "Fill in the spec, then set scaffolded: false.",
	})}
}

var (
	// wholeValue is a placeholder that makes up a line, a cell or a label's
	// value. Braces inside a sentence, a route or code are ordinary text.
	wholeValue = lazy.Regexp("^(?:\\[[ xX]\\] *)?(?:[^{}`:]{1,40}: *)?(\\{[^{}`\"':]+\\})$")
	// instruction tells words to the author from a parameter, such as {id},
	// and from the shape of an object, such as {id, name}.
	instruction = lazy.Regexp(`^\{(Given|When|Then|Title|ERROR_CODE|[^,]*\p{Han}[^,]*|.*(\p{Han},\p{Han}|。).*|.* / .*|\pL+( \pL+){2,}\.?)\}$`)
	// fieldPlaceholder is a front matter value in braces that is not a map.
	fieldPlaceholder = lazy.Regexp(`^\{[^{}:]+\}$`)
)

func findPlaceholders(s *spec.Spec) []spec.Passage {
	var found []spec.Passage
	for _, value := range s.Fields {
		if fieldPlaceholder().MatchString(value.Text) {
			found = append(found, value)
		}
	}
	slices.SortFunc(found, func(a, b spec.Passage) int { return cmp.Compare(a.Line, b.Line) })
	for _, passage := range s.Prose {
		if match := wholeValue().FindStringSubmatch(spec.Fold(passage.Text)); match != nil && instruction().MatchString(match[1]) {
			found = append(found, passage)
		}
	}
	return found
}

// checkPlaceholders gives one finding for a spec, however many are left.
func checkPlaceholders(s *spec.Spec) []evidence.Finding {
	found := findPlaceholders(s)
	if len(found) == 0 {
		return nil
	}
	const most = 10
	var seen []string
	for _, left := range found[:min(len(found), most)] {
		seen = append(seen, fmt.Sprintf("line %d: %s", left.Line, excerpt(left.Text)))
	}
	if len(found) > most {
		seen = append(seen, fmt.Sprintf("and %d more", len(found)-most))
	}
	f := fail(unfilled, s.Path, found[0].Line, text{
		Message:  s.ID + " still holds placeholders from its template",
		Expected: "the author's own words",
		Seen:     strings.Join(seen, "\n"),
		Next:     "Fill in or delete each one. Put braces that are meant as written in backticks.",
	})
	// An approval must survive a change of line numbers.
	var content strings.Builder
	for _, left := range found {
		content.WriteString(left.Text)
	}
	f.Content = content.String()
	return []evidence.Finding{f}
}

// checkYAMLTemplate looks for placeholders only in the criteria. Elsewhere in YAML, braces describe data.
func checkYAMLTemplate(s *spec.Spec) []evidence.Finding {
	criteria := &spec.Spec{ID: s.ID, Path: s.Path}
	for _, c := range s.Criteria {
		criteria.Prose = append(criteria.Prose, spec.Passage{Text: c.Text, Line: c.Line})
	}
	return slices.Concat(checkScaffold(s), checkPlaceholders(criteria))
}
