package plan

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"lattice/judge/lazy"
	"lattice/judge/spec"
)

var (
	lineEnd = lazy.Regexp(`\r\n|\r|\n`)
	openBox = lazy.Regexp(`[\[［【]([ \x{a0}\x{3000}~-]?)[\]］】]`)

	errEncoding = errors.New("the file is not UTF-8, so it cannot be edited: save it as UTF-8")
)

// lineAt returns the bytes that a line takes up, without its ending.
func lineAt(content []byte, number int) (start, end int) {
	ends := lineEnd().FindAllIndex(content, number)
	if number > 1 {
		start = ends[number-2][1]
	}
	if len(ends) < number {
		return start, len(content)
	}
	return start, ends[number-1][0]
}

// Tick marks a task as done, and changes no other byte.
func Tick(content []byte, id string) ([]byte, error) {
	task, ok := Parse(content).Task(id)
	switch {
	case !ok:
		return nil, fmt.Errorf("the plan has no task %s", id)
	case task.Done:
		return content, nil
	case !utf8.Valid(content):
		return nil, errEncoding
	}
	start, end := lineAt(content, task.Line)
	mark := openBox().FindSubmatchIndex(content[start:end])
	if mark == nil {
		return nil, fmt.Errorf("line %d: write the box of %s as [ ]", task.Line, id)
	}
	return slices.Concat(content[:start+mark[2]], []byte("x"), content[start+mark[3]:]), nil
}

// SetField sets a key in a Markdown file's front matter, which it adds if need be, and changes no other line.
func SetField(content []byte, key, value string) ([]byte, error) {
	note, err := spec.ParseNote(content)
	if err != nil {
		return nil, err
	} else if !utf8.Valid(content) {
		return nil, errEncoding
	}
	line, ending := []byte(key+": "+YAMLText(value)), []byte("\n")
	if own := lineEnd().Find(content); own != nil {
		ending = own
	}
	if field, ok := note.Fields[key]; ok {
		start, end := lineAt(content, field.Line)
		return slices.Concat(content[:start], line, content[end:]), nil
	}
	if len(note.Fields) == 0 {
		body := bytes.TrimPrefix(content, []byte("\ufeff"))
		rule := slices.Concat([]byte("---"), ending)
		return slices.Concat(content[:len(content)-len(body)], rule, line, ending, rule, ending, body), nil
	}
	closing := 0
	for _, field := range note.Fields {
		closing = max(closing, field.Line)
	}
	for strings.TrimSpace(spec.Fold(note.Raw[closing])) != "---" {
		closing++
	}
	start, _ := lineAt(content, closing+1)
	return slices.Concat(content[:start], line, ending, content[start:]), nil
}

// YAMLText quotes a value that YAML would not take as plain text.
func YAMLText(value string) string {
	if value != "" && strings.ContainsAny(value[:1], "@#&*!|>%[]{}`'\",-?") || strings.Contains(value, ": ") || strings.Contains(value, " #") {
		return "'" + strings.ReplaceAll(value, "'", "''") + "'"
	}
	return value
}
