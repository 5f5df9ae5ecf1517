// Package plain is the plain text that every output starts from: untrusted
// strings made safe to show, and the words for what a report holds.
package plain

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

const ellipsis = "…"

// Line returns the start of s as one visible line of at most limit bytes. A
// line that was cut ends in an ellipsis.
func Line(s string, limit int) string {
	// Escape sequences take no room once removed, so read somewhat past the limit.
	const readAhead = 4
	read := head(s, readAhead*limit)
	line := strings.TrimSpace(visible(spaces.Replace(read)))
	if len(read) == len(s) && len(line) <= limit {
		return line
	}
	return head(line, max(0, limit-len(ellipsis))) + ellipsis
}

var (
	spaces   = strings.NewReplacer("\r\n", " ", "\r", " ", "\n", " ", "\t", " ")
	newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// Excerpt is one end of a text of several lines.
type Excerpt struct {
	// Text is visible characters, tabs and newlines. Replacement characters
	// can make it up to three times as long as what was read.
	Text string
	// Omitted counts the bytes of the original that were not read.
	Omitted int
}

// Head reads at most maxLines lines and maxBytes bytes from the start of s.
func Head(s string, maxLines, maxBytes int) Excerpt {
	lines := strings.SplitAfter(head(s, maxBytes), "\n")
	return excerpt(s, lines[:min(maxLines, len(lines))])
}

// Tail reads at most maxLines lines and maxBytes bytes from the end of s.
func Tail(s string, maxLines, maxBytes int) Excerpt {
	start := max(0, len(s)-maxBytes)
	for i := 1; i < utf8.UTFMax && start > 0 && start < len(s) && !utf8.RuneStart(s[start]); i++ {
		start++
	}
	lines := strings.SplitAfter(s[start:], "\n")
	if lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	return excerpt(s, lines[max(0, len(lines)-maxLines):])
}

func excerpt(original string, kept []string) Excerpt {
	read := strings.Join(kept, "")
	// Line by line, so that an unfinished escape sequence hides no more than its own line.
	lines := strings.Split(newlines.Replace(read), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRightFunc(visible(line), unicode.IsSpace)
	}
	return Excerpt{Text: strings.Trim(strings.Join(lines, "\n"), "\n"), Omitted: len(original) - len(read)}
}

// head returns at most limit bytes of s, and splits no character.
func head(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for i := 1; i < utf8.UTFMax && limit > 0 && !utf8.RuneStart(s[limit]); i++ {
		limit--
	}
	return s[:limit]
}

// visible drops escape sequences, and leaves a replacement character where a
// byte would move the cursor or reorder the text.
func visible(line string) string {
	return strings.Map(func(r rune) rune {
		if r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return utf8.RuneError
		}
		return r
	}, ansi.Strip(strings.ToValidUTF8(line, string(utf8.RuneError))))
}
