package lang

import (
	"bytes"
	"slices"
	"strings"
)

// Comments finds the prose that is written on a line of code.
type Comments struct {
	content []byte
	isCode  func(line string) bool
	// ending holds the comments that have lines to themselves, by their last line.
	ending map[int]comment
	beside map[int][]string
	// header is where the comments that open the file end.
	header int
	// headerLine is the last line of those comments.
	headerLine int
}

type comment struct {
	text string
	line int
}

// NewComments takes the test for a line of commented-out code, which is asked
// only about lines that have the punctuation of code.
func NewComments(content []byte, isCode func(line string) bool) *Comments {
	return &Comments{content: content, isCode: isCode, ending: map[int]comment{}, beside: map[int][]string{}}
}

// WithoutHeader lets a declaration have the comment that opens the file, for a
// language that marks the file's own comment as such.
func (c *Comments) WithoutHeader() *Comments {
	c.header = -1
	return c
}

// Add takes a file's comments in order, each by its offsets and first line.
func (c *Comments) Add(start, end, line int) {
	text := string(c.content[start:end])
	before := bytes.TrimRight(c.content[:start], " \t")
	switch {
	case len(bytes.TrimRight(c.content[:start], " \t\n")) == c.header && (c.header == 0 || line <= c.headerLine+1):
		c.header, c.headerLine = len(bytes.TrimRight(c.content[:end], " \t\n")), line+strings.Count(text, "\n")
	case len(before) == 0 || bytes.HasSuffix(before, []byte("\n")):
		c.ending[line+strings.Count(text, "\n")] = comment{text, line}
	default:
		c.beside[line] = append(c.beside[line], text)
	}
}

// On returns the prose directly above and beside the lines of a declaration's
// heading. The comment that opens the file is not any declaration's.
func (c *Comments) On(first, last int) string {
	var above []string
	for next, found := c.ending[first-1]; found; next, found = c.ending[next.line-1] {
		above = append(above, next.text)
	}
	slices.Reverse(above)
	parts := []string{prose(above, c.isCode)}
	for line := first; line <= last; line++ {
		if between, found := c.ending[line]; found && line > first {
			parts = append(parts, prose([]string{between.text}, c.isCode))
		}
		parts = append(parts, prose(c.beside[line], c.isCode))
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}

// prose returns the text of adjacent comments without their marks. It leaves
// out commented-out code and what stands above it, which describes that code.
func prose(comments []string, isCode func(line string) bool) string {
	var kept []string
	const noCode = -1
	codeIndent := noCode
	for _, comment := range comments {
		for _, line := range unmark(comment) {
			text := strings.TrimSpace(line)
			line = strings.ReplaceAll(line, "\t", "    ")
			indent := len(line) - len(strings.TrimLeft(line, " "))
			switch {
			// One more space is only the habit of leaving one after the mark.
			case codeIndent != noCode && (text == "" || indent > codeIndent+1 || strings.ContainsAny(text[:1], ")]}")):
			case strings.ContainsAny(text, "(={[") || strings.HasSuffix(text, ":") || strings.HasPrefix(text, "@"):
				if isCode(text) {
					kept, codeIndent = nil, indent
					continue
				}
				fallthrough
			default:
				kept, codeIndent = append(kept, text), noCode
			}
		}
	}
	return strings.TrimSpace(strings.Join(kept, "\n"))
}

// unmark splits a comment into lines that keep their indentation.
func unmark(comment string) []string {
	body, block := strings.CutPrefix(comment, "/*")
	if !block {
		return []string{strings.TrimLeft(comment, "/#")}
	}
	lines := strings.Split(strings.TrimSuffix(body, "*/"), "\n")
	for i, line := range lines {
		if rest, starred := strings.CutPrefix(strings.TrimLeft(line, " \t"), "*"); starred {
			lines[i] = rest
		}
	}
	return lines
}
