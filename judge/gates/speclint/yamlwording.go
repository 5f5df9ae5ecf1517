package speclint

import (
	"cmp"
	"slices"
	"strings"

	"lattice/judge/evidence"
	"lattice/judge/lazy"
	"lattice/judge/spec"
)

var (
	enumType = lazy.Regexp(`(?i)\benum *[\[({<]([^\])}>]*)[\])}>]?( ?等| ?etc)?`)
	openEnd  = lazy.Regexp(`(?i)(?:^|[, ])(etc\.?|and so on)$|(\.{3}|…+)$|(?:[ -~、]|、.*[^幂相平中])(等等?)$`)
	// unwritten is a whole value that a template left behind.
	unwritten = lazy.Regexp(`^(?i:todo|tbd|xxx)\b.*|^<[^<>]+>$`)
)

// checkYAMLWording reads each enum's values exactly, where Markdown leaves them to a guess.
func checkYAMLWording(s *spec.Spec) []evidence.Finding {
	var demands, enums []spec.Passage
	for _, c := range s.Criteria {
		if !c.Deprecated && !c.Manual {
			demands = append(demands, spec.Passage{Text: c.Text, Line: c.Line})
		}
	}
	for _, part := range []string{"preconditions", "input_contract", "output_contract", "interfaces"} {
		s.YAML.Root.At(part).Walk(func(n spec.Node) {
			if values := enumOf(n); values != "" {
				enums = append(enums, spec.Passage{Text: values, Line: n.Line})
			} else if n.Text != "" {
				demands = append(demands, n.Passage)
			}
		})
	}
	open, foreign, blank := openList, foreignValues, leftOpen
	open.find = func(values string) string { return captured(openEnd().FindStringSubmatch(values)) }
	foreign.find = func(values string) string {
		values = strings.ReplaceAll(openEnd().ReplaceAllString(values, ""), "、", ",")
		return strings.TrimSpace(strings.Join(slices.DeleteFunc(strings.Split(values, ","), isASCII), ","))
	}
	blank.find = func(text string) string { return cmp.Or(findPlaceholder(text), unwritten().FindString(text)) }
	// A member of a listed enum has been judged with its list.
	demands = slices.DeleteFunc(demands, func(p spec.Passage) bool { return spec.Words(p.Text) == "etc" })
	return slices.Concat(
		open.check(s.Path, enums), openList.check(s.Path, demands), foreign.check(s.Path, enums), foreignValues.check(s.Path, demands),
		vagueWord.check(s.Path, demands), blank.check(s.Path, s.Prose),
	)
}

// enumOf returns the values of enum[...], or of a list of values or errors, with commas between them.
func enumOf(n spec.Node) string {
	if match := enumType().FindStringSubmatch(spec.Fold(n.Text)); match != nil {
		return strings.TrimSpace(match[1] + match[2])
	}
	if !slices.Contains([]string{"enum", "values", "errors", "errorcode"}, spec.NameKey(n.Key)) {
		return ""
	}
	var values []string
	for _, item := range n.Items() {
		if item.Text != "" {
			values = append(values, item.Text)
		}
	}
	return strings.Join(values, ", ")
}
