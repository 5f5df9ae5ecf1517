package lang

import (
	"strings"
)

// Prose returns the text of adjacent comments without their marks. It leaves
// out commented-out code and what stands above it, which describes that code.
// isCode is asked only about lines that have the punctuation of code.
func Prose(comments []string, isCode func(line string) bool) string {
	var kept []string
	const noCode = -1
	codeIndent := noCode
	for _, comment := range comments {
		for _, line := range unmark(comment) {
			text := strings.TrimSpace(line)
			indent := len(line) - len(strings.TrimLeft(line, " \t"))
			switch {
			case codeIndent != noCode && (text == "" || indent > codeIndent || strings.ContainsAny(text[:1], ")]}")):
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

const (
	maxMessageLines = 12
	maxMessageBytes = 600
)

// Concise cuts a tool's message down to what a finding can show.
func Concise(message string) string {
	var lines []string
	for line := range strings.Lines(message) {
		if len(lines) == maxMessageLines {
			lines = append(lines, "…")
			break
		}
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	message = strings.Join(lines, "\n")
	if len(message) > maxMessageBytes {
		message = message[:maxMessageBytes] + "…"
	}
	return strings.ToValidUTF8(message, "")
}
