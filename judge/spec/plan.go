package spec

import (
	"strings"

	"lattice/judge/lazy"
)

// Task is one task of a plan.
type Task struct {
	ID   string
	Line int
	// Files are the paths or globs that it says it touches.
	Files []string
}

var (
	taskStart  = lazy.Regexp(`^(?:\[[ xX]\] *)?((?:T|RED-)\d+) *:`)
	filesLabel = lazy.Regexp(`(?i)^(?:files|touched files(?:/contracts)?|test file|涉及文件|测试文件) *:(.*)`)
	anyLabel   = lazy.Regexp("^[^`/.]+:")
	codeSpan   = lazy.Regexp("`([^`]+)`")
)

// Tasks reads a plan's tasks.
func (d Document) Tasks() []Task {
	var tasks []Task
	listing := false
	for _, passage := range d.Prose {
		text := Fold(passage.Text)
		if id := taskStart().FindStringSubmatch(text); id != nil {
			tasks, listing = append(tasks, Task{ID: id[1], Line: passage.Line}), false
			continue
		}
		if label := filesLabel().FindStringSubmatch(text); label != nil {
			text, listing = label[1], len(tasks) > 0
		} else if anyLabel().MatchString(text) {
			listing = false
		}
		if !listing {
			continue
		}
		spans := codeSpan().FindAllString(text, -1)
		if spans != nil {
			text = strings.Join(spans, ",")
		}
		task := &tasks[len(tasks)-1]
		for _, file := range Paths(text) {
			if (spans != nil || strings.ContainsAny(file, "./")) && !strings.Contains(file, " ") {
				task.Files = append(task.Files, file)
			}
		}
	}
	return tasks
}
