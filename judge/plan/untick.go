package plan

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"lattice/judge/lazy"
)

var tickedBox = lazy.Regexp(`[\[［【]([^\]］】]+)[\]］】]`)

// Untick opens a task again, and changes no other byte. A task that the plan no longer has is no error.
func Untick(content []byte, id string) ([]byte, error) {
	task, _ := Parse(content).Task(id)
	if !task.Done {
		return content, nil
	} else if !utf8.Valid(content) {
		return nil, errEncoding
	}
	start, end := lineAt(content, task.Line)
	mark := tickedBox().FindSubmatchIndex(content[start:end])
	if mark == nil {
		return nil, fmt.Errorf("line %d: write the box of %s as [x]", task.Line, id)
	}
	return slices.Concat(content[:start+mark[2]], []byte(" "), content[start+mark[3]:]), nil
}
