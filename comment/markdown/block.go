package markdown

import (
	"slices"
	"strings"

	"lattice/judge/terminal/plain"
)

// Blocks joins the blocks that are not empty.
func Blocks(blocks ...string) string { return Join("\n\n", blocks...) }

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}

// Section puts a heading over a body, if there is one.
func Section(title, body string) string {
	if body == "" {
		return ""
	}
	return "### " + title + "\n\n" + body
}

// Folded hides a body, if there is one, behind a summary. The summary is HTML,
// and must hold nothing from a report.
func Folded(summary, body string) string {
	if body == "" {
		return ""
	}
	return "<details><summary>" + summary + "</summary>\n\n" + body + "\n\n</details>"
}

// Fence shows text that package plain has cleaned as a code block.
func Fence(language, text string) string {
	text = defuse.Replace(text)
	ticks := delimiter(text, "```")
	return ticks + language + "\n" + text + "\n" + ticks
}

// Excerpt shows an excerpt as a code block, and says how much is missing.
func Excerpt(excerpt plain.Excerpt) string {
	var block, note string
	if excerpt.Text != "" {
		block = Fence("text", excerpt.Text)
	}
	if excerpt.Omitted > 0 {
		note = plain.LeftOut(excerpt.Omitted, "byte", "")
	}
	return Join("\n", block, note)
}

// Header opens a table.
func Header(titles ...string) string {
	return Row(titles...) + "\n" + strings.Repeat("|---", len(titles)) + "|"
}

// Row is one row of a table. A pipe ends a cell even inside a code span,
// unless it is escaped.
func Row(cells ...string) string {
	var row strings.Builder
	for _, cell := range cells {
		row.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
	}
	return row.String() + "|"
}

// List is a sequence that may not fit.
type List[T any] struct {
	Items  []T
	Render func(T) string
	// Separator goes between items.
	Separator string
	// Singular and Plural name the items in the note on those left out.
	Singular, Plural string
}

// Fit returns the first items, whole, and a count of the rest, in at most
// budget bytes. It renders no item after the first that does not fit.
func (l List[T]) Fit(budget int) (text string, omitted int) {
	budget -= len("\n\n" + plain.LeftOut(len(l.Items), l.Singular, l.Plural))
	var shown []string
	for i, item := range l.Items {
		rendered := l.Render(item)
		if budget -= len(rendered) + len(l.Separator); budget < 0 {
			omitted = len(l.Items) - i
			// The blank line keeps the note out of a table or list, even an empty one.
			return strings.Join(shown, l.Separator) + "\n\n" + plain.LeftOut(omitted, l.Singular, l.Plural), omitted
		}
		shown = append(shown, rendered)
	}
	return strings.Join(shown, l.Separator), 0
}

// Within is Fit for a caller that needs no count.
func (l List[T]) Within(budget int) string {
	text, _ := l.Fit(budget)
	return text
}
