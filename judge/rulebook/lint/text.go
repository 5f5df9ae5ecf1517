package lint

import (
	"slices"
	"strings"

	"lattice/judge/lazy"
	"lattice/judge/rulebook"
	"lattice/judge/spec"
)

// These match text as spec.Words spells it.
var (
	// guidance is what lattice init puts on an empty page.
	guidance   = lazy.Regexp(`^give each (\w+ ){1,4}a heading `)
	sourceName = lazy.Regexp(`^(\d+ )*(sources?( references?| draft)?|references?|origin|provenance|decided by)$|^(\d+ )*(规则|信息|知识)?(来源|來源|出处|依据)(参考|说明|引用)?$|^参考(资料|来源|文档)?$`)
	unwritten  = lazy.Regexp(`^(todo|tbd|fixme|xxx|待定|待补充|none|n a|unknown|null|无)?$`)
)

// isWritten reports whether a value says anything.
func isWritten(value string) bool {
	value = strings.TrimSpace(spec.Fold(value))
	isSlot := strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") || strings.HasPrefix(value, "<") && !strings.ContainsAny(value, ":@")
	return !isSlot && !unwritten().MatchString(spec.Words(value))
}

// labelled splits "Label: value", and spells the label as spec.Words does.
func labelled(text string) (label, value string) {
	before, after, found := strings.Cut(spec.Fold(text), ":")
	if !found {
		return "", ""
	}
	return spec.Words(before), strings.TrimSpace(after)
}

func isLessonHeading(heading string) bool {
	label, _ := labelled(heading)
	return label == "promoted learn draft"
}

func isBody(l spec.Line) bool { return l.Level == 0 && (l.Cells == nil || l.Header != nil) }

func textsOf(l spec.Line) []string {
	if l.Cells != nil {
		return l.Cells
	}
	return []string{l.Text}
}

// facts returns the lines that state something: first those that people wrote on
// the page, then those of promoted lessons, which carry their own reviewer and date.
func facts(p *rulebook.Page) (written, promoted []spec.Line) {
	lessonLevel, sections, filled := 0, 0, false
	for _, l := range p.Lines {
		if l.Level > 0 && (lessonLevel == 0 || l.Level <= lessonLevel) {
			if lessonLevel = 0; isLessonHeading(l.Text) {
				lessonLevel = l.Level
			}
		}
		switch {
		case l.Level > 1 && lessonLevel == 0, l.Cells != nil && l.Header == nil:
			sections++
		case !isBody(l), guidance().MatchString(spec.Words(l.Text)), !slices.ContainsFunc(textsOf(l), func(text string) bool { return spec.Words(text) != "" }):
		case lessonLevel > 0:
			promoted = append(promoted, l)
		default:
			written, filled = append(written, l), filled || sections > 0 || l.Item
		}
	}
	// One line above sections and tables that are all empty is a template's introduction.
	if sections > 0 && !filled && len(written) == 1 && len(p.Code) == 0 {
		written = nil
	}
	return written, promoted
}

// StatesRules reports whether an entry is a rule or a page of knowledge that someone has filled in.
func StatesRules(e *rulebook.Entry) bool {
	if e.Kind == rulebook.RoutePage || e.Layer == rulebook.Map {
		return false
	}
	written, promoted := facts(e.Page())
	return len(written)+len(promoted)+len(e.Page().Code) > 0
}
