package lang

import (
	"regexp"
	"strconv"
	"strings"

	"lattice/judge/lazy"
)

// plainMessage is file:line[:column]: message. An indented line is a test's
// log or a stack frame, and "in name" is a frame of pytest's.
var plainMessage = lazy.Regexp(`^([^\s:][^:]*):(\d+)(?::\d+)?: (?:in \S+$|(.+))`)

// PlainDiagnostics finds the form of message that most compilers and linters share.
func PlainDiagnostics(lines []string, files *Locator) []Diagnostic {
	return files.Match(plainMessage(), lines)
}

// Match finds the lines about the commit that fit a pattern whose three groups
// are the path, the line and the message.
func (l *Locator) Match(pattern *regexp.Regexp, lines []string) []Diagnostic {
	var found []Diagnostic
	for _, line := range lines {
		if match := pattern.FindStringSubmatch(line); match != nil {
			if diagnostic := l.At(match[1], match[2], match[3]); diagnostic.File != "" {
				found = append(found, diagnostic)
			}
		}
	}
	return found
}

// At makes a Diagnostic of a place as printed. It has only the message when
// the place is not in the commit.
func (l *Locator) At(printed, line, message string) Diagnostic {
	file := l.File(printed)
	number, err := strconv.Atoi(line)
	if file == "" || err != nil {
		return Diagnostic{Message: message}
	}
	return Diagnostic{File: file, Line: number, Message: message}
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
