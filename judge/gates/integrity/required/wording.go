package required

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"lattice/judge/rulebook"
)

// wording is the same for two pages that differ only in white space. It has the
// headings and items too, since white space can turn those into prose or code.
func wording(p *rulebook.Page) string {
	parts := []string{tight(strings.Join(p.Raw, "\n"))}
	for _, line := range p.Lines {
		if line.Level > 0 {
			parts = append(parts, "#"+tight(line.Text))
		} else if line.Item {
			parts = append(parts, strings.Repeat("-", line.Depth))
		}
	}
	for _, block := range p.Code {
		parts = append(parts, tight(block.Text))
	}
	return strings.Join(parts, "\n")
}

// tight keeps one space where it parts two words, and none in Chinese or beside a separator.
func tight(text string) string {
	needsNone := func(r rune) bool {
		return unicode.Is(unicode.Han, r) || r > unicode.MaxASCII && unicode.IsPunct(r) || strings.ContainsRune("|:,", r)
	}
	var out strings.Builder
	last := '|'
	for word := range strings.FieldsSeq(text) {
		if first, _ := utf8.DecodeRuneInString(word); !needsNone(last) && !needsNone(first) {
			out.WriteByte(' ')
		}
		out.WriteString(word)
		last, _ = utf8.DecodeLastRuneInString(word)
	}
	return withShortRules(out.String())
}

// withShortRules undoes the padding of a table's line of hyphens.
func withShortRules(text string) string {
	for strings.Contains(text, "----") {
		text = strings.ReplaceAll(text, "----", "---")
	}
	return text
}
