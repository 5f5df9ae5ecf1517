package lint

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"lattice/judge/lazy"
	"lattice/judge/rulebook"
	"lattice/judge/spec"
)

func (l *linter) unreadable(e *rulebook.Entry, fault error) {
	line, cause := 0, fault.Error()
	if at, ok := errors.AsType[*spec.Error](fault); ok {
		line, cause = at.Line, at.Cause
	}
	l.report(e.Path, line, Finding{
		Code: Unreadable, Level: errorIf(isTeamLayout(e)), Message: "The page cannot be read: " + cause, Next: "Repair it. Until then it is given to no agent.",
	})
}

// headings lets each section have subsections of the same names as another's.
func (l *linter) headings(e *rulebook.Entry) {
	type key struct {
		parent, level int
		name          string
	}
	first := map[key]int{}
	var open []rulebook.Section
	for _, s := range e.Page().Sections {
		for len(open) > 0 && open[len(open)-1].Level >= s.Level {
			open = open[:len(open)-1]
		}
		k := key{level: s.Level, name: spec.Meaning(s.Heading)}
		if len(open) > 0 {
			k.parent = open[len(open)-1].Line
		}
		open = append(open, s)
		if line, seen := first[k]; !seen {
			first[k] = s.Line
		} else if !isLessonHeading(s.Heading) {
			l.report(e.Path, s.Line, Finding{
				Code: DuplicateHeading, Subject: k.name, Message: fmt.Sprintf("The heading %s is also on line %d", quoted(s.Heading), line),
				Next: "Merge the two sections, or rename one, so that a citation means only one.",
			})
		}
	}
}

var (
	mergeMarker  = lazy.Regexp(`^<{7}( |$)`)
	conflictNote = lazy.Regexp(`^(CONFLICT\s*[:!]|\[(?i:conflict|冲突)\]($|[^(\[])|(?i:unresolved conflict|status\s*:\s*conflict(ed|ing)?$)|(未解决的?冲突|冲突待解决|状态\s*:\s*冲突$))`)
	// A placeholder opens or ends what it stands in. In the middle of a sentence it is being talked about.
	placeholder = lazy.Regexp(`^(\[.\] )?[\[(<{]?(TODO|TBD|FIXME)($|[\])>}:(.]| [a-z]+( |$)| -| ?\p{Han})|(:|\bis|\bare|\p{Han}) ?(TODO|TBD|FIXME)[.。]?$|[ (\[](TODO|TBD|FIXME)[:)\]]|(^|: ?)(?i:tbd|待补充|待定)[.。]?$`)
	codeSpan    = lazy.Regexp("`[^`]*`")
)

func (l *linter) conflicts(e *rulebook.Entry) {
	for _, line := range e.Page().Lines {
		isMerge := mergeMarker().MatchString(line.Source)
		if isMerge || slices.ContainsFunc(textsOf(line), func(text string) bool { return isBody(line) && conflictNote().MatchString(spec.Fold(text)) }) {
			l.report(e.Path, line.Line, Finding{
				Code: ConflictMarker, Level: errorIf(isMerge && isTeamLayout(e)), Message: "A conflict is marked and not settled: " + quoted(line.Source),
				Next: "Decide which statement holds, and remove the other and the marker.",
			})
		}
	}
}

func (l *linter) placeholders(e *rulebook.Entry, lines []spec.Line) {
	for _, line := range lines {
		if slices.ContainsFunc(textsOf(line), func(text string) bool {
			text = spec.Fold(text)
			// The pattern is slow, and few lines have any of its words.
			upper := strings.ToUpper(text)
			return slices.ContainsFunc([]string{"TODO", "TBD", "FIXME", "待"}, func(word string) bool { return strings.Contains(upper, word) }) &&
				placeholder().MatchString(codeSpan().ReplaceAllString(text, "`"))
		}) {
			l.report(e.Path, line.Line, Finding{Code: Placeholder, Message: "A placeholder is left: " + quoted(line.Source), Next: "Write the fact, or remove the line."})
		}
	}
}

// expiry reads the page's date, and that of each entry.
func (l *linter) expiry(e *rulebook.Entry) {
	dates := []spec.Passage{e.Page().Fields["expires_at"]}
	for _, line := range e.Page().Lines {
		if label, value := labelled(line.Text); label == "expires at" {
			dates = append(dates, spec.Passage{Text: value, Line: line.Line})
		}
	}
	for _, date := range dates {
		switch day := rulebook.Date(date.Text); {
		case !isWritten(date.Text), strings.EqualFold(date.Text, "never"):
		case day == "":
			l.report(e.Path, date.Line, Finding{
				Code: InvalidExpiresAt, Subject: date.Text, Message: "expires_at is " + quoted(date.Text) + ", which is no date", Next: "Write it as YYYY-MM-DD, or remove it.",
			})
		case rulebook.Meta{ExpiresAt: day}.Expired(l.Now):
			l.report(e.Path, date.Line, Finding{
				Code: Expired, Subject: day, Message: "This expired on " + day, Next: "If it still holds, move expires_at. If not, remove what it covers.",
			})
		}
	}
}
