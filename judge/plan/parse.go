package plan

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"lattice/judge/lazy"
	"lattice/judge/spec"
)

var (
	// box takes Kiro's [-] and [~], for work under way, as open.
	box = lazy.Regexp(`^\[([ xX✓✔√~-]?)\](\*?) *`)
	// taskID matches T1: and RED-1:, Spec Kit's T001, and the 2. and 2.1 of Kiro and OpenSpec.
	taskID = lazy.Regexp("(?i)^`?((?:T|RED-)\\d+(?:\\.\\d+)*[a-z]?|\\d+(?:\\.\\d+)*)`?(?: *[:.、)] *| +(?:[-—] +)?|$)")
)

// Parse reads a plan or a task list. A box in code, a comment or a quotation is no task.
func Parse(content []byte) *Plan {
	note, err := spec.ParseNote(content)
	if fault, ok := errors.AsType[*spec.Error](err); ok {
		return &Plan{Err: fault}
	}
	p := &Plan{note: note}
	lines := withCode(note.Document)
	for i := 0; i < len(lines); {
		task, ok := readBox(lines[i])
		if !ok {
			if label, value := cutLabel(lines[i].Text); label == "execution mode" || label == "执行模式" {
				p.Mode = cmp.Or(p.Mode, modeIn(value))
			}
			i++
			continue
		}
		end := i + 1
		for end < len(lines) && task.holds(lines[i], lines[end]) {
			end++
		}
		task.readBody(lines[i+1 : end])
		if task.End = len(note.Raw); end < len(lines) {
			task.End = lines[end].Line - 1
		}
		for task.End > task.Line && strings.TrimSpace(note.Raw[task.End-1]) == "" {
			task.End--
		}
		p.Tasks, i = append(p.Tasks, task), end
	}
	p.nameTasks()
	p.link()
	return p
}

// withCode puts each code block among the lines, as one span that continues the line above it.
func withCode(d spec.Document) []spec.Line {
	lines := slices.Clone(d.Lines)
	for _, block := range d.Code {
		code := strings.ReplaceAll(strings.TrimSpace(block.Text), "`", "'")
		lines = append(lines, spec.Line{Passage: spec.Passage{Text: "`" + code + "`", Line: block.Line}, Depth: -1})
	}
	slices.SortStableFunc(lines, func(a, b spec.Line) int { return cmp.Compare(a.Line, b.Line) })
	for i := range lines {
		if lines[i].Depth < 0 {
			lines[i].Depth, lines[i].Quoted = lines[max(i-1, 0)].Depth, true
		}
	}
	return lines
}

func readBox(line spec.Line) (Task, bool) {
	if !line.Item || line.Quoted {
		return Task{}, false
	}
	text := spec.Fold(line.Text)
	mark := box().FindStringSubmatch(text)
	if mark == nil {
		return Task{}, false
	}
	task := Task{Kind: Implementation, Line: line.Line, Done: strings.ContainsAny(mark[1], "xX✓✔√"), Optional: mark[2] != ""}
	text = text[len(mark[0]):]
	if id := taskID().FindStringSubmatch(text); id != nil {
		task.ID, text = strings.ToUpper(id[1]), text[len(id[0]):]
	}
	if strings.HasPrefix(task.ID, "RED-") {
		task.Kind = Red
	}
	// Folding keeps the number of characters, and the title is shown as it was written.
	written := []rune(line.Text)
	task.Title = strings.TrimSpace(string(written[len(written)-len([]rune(text)):]))
	return task, true
}

// isLettered tells T1 and RED-1 from 2.1.
func (t Task) isLettered() bool { return strings.HasPrefix(t.ID, "T") || t.Kind == Red }

// holds reports whether a line belongs to the task that starts at first. A
// nested box is a step, unless it has an id of the same sort, as Kiro's have.
func (t Task) holds(first, line spec.Line) bool {
	inner, isBox := readBox(line)
	switch {
	case line.Level > 0:
		return false
	case line.Depth < first.Depth, line.Depth == first.Depth && line.Item:
		// Fields that lost their indentation are still the task's.
		label, _ := cutLabel(line.Text)
		return !isBox && fieldOf(label) != "" && line.Item
	default:
		return !isBox || inner.ID == "" || t.isLettered() && !inner.isLettered()
	}
}

func (t *Task) readBody(lines []spec.Line) {
	t.body = []string{t.Title}
	for _, line := range lines {
		if !line.Quoted {
			t.body = append(t.body, textOf(line))
		}
	}
	t.Fields = readFields(lines)
	t.Mode = modeIn(t.Fields[Mode].Text)
	for _, text := range t.citing() {
		for _, citation := range spec.Citations(text) {
			t.Criteria = append(t.Criteria, citation.ID)
		}
	}
	t.Criteria = distinct(t.Criteria)
}

// nameTasks sets a checklist apart from the tasks, or numbers it when it is all there is.
func (p *Plan) nameTasks() {
	hasIDs := slices.ContainsFunc(p.Tasks, func(t Task) bool { return t.ID != "" })
	hasLetters := slices.ContainsFunc(p.Tasks, Task.isLettered)
	all := p.Tasks
	p.Tasks = nil
	for i, task := range all {
		if !hasIDs {
			task.ID = "#" + strconv.Itoa(i+1)
		}
		if task.ID == "" || hasLetters && !task.isLettered() {
			p.unnamed = append(p.unnamed, task)
		} else {
			p.Tasks = append(p.Tasks, task)
		}
	}
}

// distinct keeps the first of each.
func distinct(items []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(items, func(item string) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}

// IsTaskID reports whether a word has the form of a task's id.
func IsTaskID(word string) bool {
	return taskID().FindString(strings.TrimPrefix(word, "#")) == strings.TrimPrefix(word, "#")
}
