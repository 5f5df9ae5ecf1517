package plan

import (
	"fmt"
	"slices"
	"strings"

	"lattice/judge/lazy"
	"lattice/judge/spec"
)

var (
	literal = lazy.Regexp("``.*?``|`[^`]*`|<!--.*?(?:-->|$)")
	marker  = lazy.Regexp(`(?:^|[^\w/.-])(TODO|TBD|FIXME)(?:$|[^\w/.-]|\.(?:$|\s))`)
	// prompt is words in brackets that stand alone, unlike List<T>, /items/{id} and {"a": 1}.
	prompt = lazy.Regexp(`(?:^|[\s:])(\{(?:\pL[\pL' -]* [\pL'-]+|\p{Han}+)\}|<(?:\pL[\pL' -]* [\pL'-]+|\p{Han}+)>)`)
	// blank is a whole value that is still to be written.
	blank = lazy.Regexp(`(?i)^(?:\{[\pL\d _|/.-]*\}|<[\pL\d _|/.-]*>|todo|tbd|fixme|待定|待补充|待确认|\.{3}|…+)$`)
)

// IsBlank reports whether each line or item of a text is empty, or a placeholder such as TBD.
func IsBlank(text string) bool {
	return !slices.ContainsFunc(strings.Split(spec.Fold(text), "\n"), func(line string) bool {
		line = strings.Trim(line, "-*.。 \t\r")
		return line != "" && !blank().MatchString(line)
	})
}

// checkPlaceholders lets a word such as TODO be when the spec's criteria use it too.
func (l *linter) checkPlaceholders() {
	isSubject := func(word string) bool {
		return slices.ContainsFunc(l.spec.Criteria, func(c spec.Criterion) bool { return strings.Contains(strings.ToUpper(c.Text), word) })
	}
	subjects := map[string]bool{"TODO": isSubject("TODO"), "TBD": isSubject("TBD"), "FIXME": isSubject("FIXME")}
	for _, line := range l.note.Lines {
		if line.Quoted {
			continue
		}
		text := strings.TrimSpace(literal().ReplaceAllString(spec.Fold(line.Source), "`"))
		_, value := cutLabel(text)
		found := blank().FindString(strings.Trim(value, "* "))
		if match := prompt().FindStringSubmatch(text); match != nil {
			found = match[1]
		} else if match := marker().FindStringSubmatch(text); match != nil && !subjects[match[1]] {
			found = match[1]
		}
		if found != "" {
			l.block(Placeholder, line.Line, fmt.Sprintf("%q is still to be filled in.", found), "Write the real text, or put it in backticks if it is meant as it stands.")
		}
	}
}
