package spec

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits of a file.
const (
	maxBytes = 2 << 20
	maxLines = 50_000
)

// Error says why a file cannot be read. Line is 0 for the file as a whole.
type Error struct {
	Line  int
	Cause string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Cause
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Cause)
}

// Parse reads the spec at file, a path with slashes. Any error is an *Error.
func Parse(file string, content []byte) (*Spec, error) {
	if IsYAMLFile(file) {
		return parseYAML(file, content)
	}
	fields, body, err := read(content)
	if err != nil {
		return nil, err
	}
	status, _, _ := strings.Cut(fields["status"].Text, " #")
	s := &Spec{
		ID:         Locate(file).ID,
		Path:       file,
		Owner:      fields["owner"].Text,
		Status:     Status(strings.ToLower(Fold(unquote(status)))),
		StatusLine: fields["status"].Line,
		Scope:      Paths(fields["scope"].Text),
		Fields:     fields,
		Document:   body.document(),
	}
	s.readCriteria(body)
	s.bindPlannedTests(body.lines)
	if s.Dialect == Lattice {
		s.findUndefined()
	} else {
		s.readStatedStatus()
	}
	return s, nil
}

// ParseDocument reads a file that accompanies a spec, such as its plan. Any
// error is an *Error.
func ParseDocument(content []byte) (Document, error) {
	_, body, err := read(content)
	if err != nil {
		return Document{}, err
	}
	return body.document(), nil
}

func read(content []byte) (map[string]Passage, *page, error) {
	source, err := decode(content)
	if err != nil {
		return nil, nil, err
	}
	fields, source, err := cutFrontMatter(source)
	if err != nil {
		return nil, nil, err
	}
	body := readMarkdown(spaceMarkers(source))
	if body.fault != nil {
		return nil, nil, body.fault
	}
	return fields, body, nil
}

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func decode(content []byte) (string, error) {
	if len(content) > maxBytes {
		return "", &Error{Cause: fmt.Sprintf("the file is larger than %d MiB", maxBytes>>20)}
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return "", &Error{Cause: "the file is not UTF-8 text: " + err.Error()}
	}
	number := 0
	source := newlines.Replace(string(decoded))
	for text := range strings.Lines(source) {
		if number++; number > maxLines {
			return "", &Error{Cause: fmt.Sprintf("the file has more than %d lines", maxLines)}
		}
		if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
			return "", &Error{Line: number, Cause: "the file is not UTF-8 text"}
		}
	}
	return source, nil
}
