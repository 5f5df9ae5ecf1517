// Package knowledge turns failures into lessons: it writes drafts, keeps their
// reviews, promotes them, and finds the promoted lessons that a failure matches.
package knowledge

import (
	"math"
	"slices"
	"strings"

	"lattice/judge/lazy"
	"lattice/judge/spec"
	"lattice/judge/terminal/plain"
)

// section is a heading, and what stands under it.
type section struct {
	heading spec.Line
	lines   []spec.Line
	code    []spec.CodeBlock
	// end is the first line after the section.
	end int
}

// sectionAt runs from the heading note.Lines[i] to the next one that is no deeper.
func sectionAt(note spec.Note, i int) section {
	s := section{heading: note.Lines[i], lines: note.Lines[i+1:], end: math.MaxInt}
	if next := slices.IndexFunc(s.lines, func(l spec.Line) bool { return l.Level > 0 && l.Level <= s.heading.Level && !l.Quoted }); next >= 0 {
		s.lines, s.end = s.lines[:next], s.lines[next].Line
	}
	first, _ := slices.BinarySearchFunc(note.Code, s.heading.Line, func(b spec.CodeBlock, line int) int { return b.Line - line })
	last, _ := slices.BinarySearchFunc(note.Code, s.end, func(b spec.CodeBlock, line int) int { return b.Line - line })
	s.code = note.Code[first:last]
	return s
}

// sectionNamed returns the zero value when no heading starts with the title.
func sectionNamed(note spec.Note, title string) section {
	i := slices.IndexFunc(note.Lines, func(l spec.Line) bool { return l.Level > 0 && strings.HasPrefix(spec.Words(l.Text), spec.Words(title)) })
	if i < 0 {
		return section{}
	}
	return sectionAt(note, i)
}

// labelled splits "Label: value", and spells the label as spec.Words does.
func labelled(text string) (label, value string) {
	i := strings.IndexAny(text, ":：")
	if i < 0 {
		return "", strings.TrimSpace(text)
	}
	return spec.Words(text[:i]), strings.TrimSpace(strings.TrimLeft(text[i:], ":："))
}

func unticked(value string) string { return strings.Trim(value, "`\"' ") }

// maxValue bounds a name, a path or a message in a draft or an entry.
const maxValue = 300

// code shows text from a run as a code span.
func code(text string) string {
	return "`" + strings.ReplaceAll(plain.Line(text, maxValue), "`", "'") + "`"
}

// markup finds a simple code span, which is inert and stays, a word whose
// underscores are no emphasis, or a character that Markdown would act on.
var markup = lazy.Regexp("``+|`[^`]+`|[[:alnum:]](?:_[[:alnum:]]+)+|[\\\\*_\\[\\]~<>&$|`]")

// inert makes text one line of Markdown that shows just that text. It must not start a line.
func inert(text string) string {
	line := plain.Line(text, 4*MaxLesson)
	// Next to a longer run of backticks, what looks like a span may be none.
	keepSpans := !strings.Contains(line, "``")
	return markup().ReplaceAllStringFunc(line, func(found string) string {
		if len(found) > 1 && (found[0] != '`' || keepSpans) {
			return found
		}
		return punctuation().ReplaceAllString(found, `\$0`)
	})
}

var punctuation = lazy.Regexp(`[[:punct:]]`)

var unsafeInName = lazy.Regexp(`[^A-Za-z0-9_.-]`)

// slug is the shell Lattice's way to put a name into a file's name.
func slug(name string) string { return unsafeInName().ReplaceAllString(name, "-") }
