package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"lattice/judge/spec"
)

// The codes of Lint's problems.
const (
	Unreadable       = "plan-unreadable"
	MissingSection   = "plan-section"
	NoTasks          = "plan-empty"
	BadID            = "task-id"
	MissingField     = "task-field"
	NoCriterion      = "task-without-criterion"
	UnknownCriterion = "unknown-criterion"
	Unplanned        = "unplanned-criterion"
	Placeholder      = "plan-placeholder"
	RedOrder         = "red-order"
)

type linter struct {
	*Plan
	spec     *spec.Spec
	cites    Citations
	problems []Problem
}

func (l *linter) block(code string, line int, message, next string) {
	l.problems = append(l.problems, Problem{Code: code, Line: line, Message: message, Next: next})
}

func (l *linter) advise(code string, line int, message, next string) {
	l.problems = append(l.problems, Problem{Code: code, Line: line, Message: message, Next: next, Advice: true})
}

// Lint checks a plan against its spec. Another tool's task list keeps that
// tool's form, so it only has to be readable and to hold tasks.
func Lint(p *Plan, s *spec.Spec) []Problem {
	l := &linter{Plan: p, spec: s, cites: p.Cites(s)}
	switch {
	case p.Err != nil:
		l.block(Unreadable, p.Err.Line, "The plan cannot be read: "+p.Err.Cause+".", "Repair the file.")
	case len(p.Tasks) == 0:
		l.block(NoTasks, 0, "The plan has no task.", "Add one, as a line such as `- [ ] T1: Title`.")
	case s.TaskList() != "":
		for _, t := range p.Tasks {
			l.checkKnown(t, l.advise)
		}
	default:
		l.checkSections()
		l.checkIDs()
		for _, t := range p.Tasks {
			l.checkFields(t)
			l.checkKnown(t, l.block)
		}
		l.checkCoverage()
		l.checkRedTasks()
		l.checkPlaceholders()
	}
	slices.SortStableFunc(l.problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	return l.problems
}

// Section is a part of a plan, by its English and Chinese headings.
type Section [2]string

// The sections that a plan must have.
var (
	SourceSection      = Section{"Source", "来源"}
	ConstraintsSection = Section{"Global Constraints", "全局约束"}
	TasksSection       = Section{"Tasks", "任务拆解"}
)

// span returns the line of a section's heading, or 0, and its last line.
func span(note spec.Note, section Section) (first, last int) {
	level := 0
	for _, line := range note.Lines {
		switch {
		case line.Level == 0 || line.Quoted:
		case first > 0 && line.Level <= level:
			return first, line.Line - 1
		case first == 0 && slices.ContainsFunc(section[:], func(name string) bool {
			return strings.TrimLeft(spec.Words(line.Text), "0123456789 ") == spec.Words(name)
		}):
			first, level = line.Line, line.Level
		}
	}
	return first, len(note.Raw)
}

func textUnder(note spec.Note, section Section) string {
	first, last := span(note, section)
	if first == 0 {
		return ""
	}
	return strings.TrimSpace(strings.Join(note.Raw[first:last], "\n"))
}

// Section returns what is written under a heading.
func (p *Plan) Section(section Section) string { return textUnder(p.note, section) }

func (l *linter) checkSections() {
	for _, section := range []Section{SourceSection, ConstraintsSection, TasksSection} {
		if first, _ := span(l.note, section); first == 0 {
			l.block(MissingSection, 0, "The plan has no "+section[0]+" section.", fmt.Sprintf("Add `## %s` or `## %s`.", section[0], section[1]))
		}
	}
}

func (l *linter) checkIDs() {
	first, last := span(l.note, TasksSection)
	for _, t := range l.unnamed {
		if first > 0 && t.Line > first && t.Line <= last {
			l.block(BadID, t.Line, "This box is among the tasks, and has no id.", "Start it with `T<n>:` or `RED-<n>:`, or indent it under its task.")
		}
	}
	counts, lines := map[Kind]int{}, map[string]int{}
	for _, t := range l.Tasks {
		prefix := "T"
		if t.Kind == Red {
			prefix = "RED-"
		}
		counts[t.Kind]++
		number, err := strconv.Atoi(strings.TrimPrefix(t.ID, prefix))
		switch expected := prefix + strconv.Itoa(counts[t.Kind]); {
		case !t.isLettered():
			l.block(BadID, t.Line, "This task has no id.", "Start it with `"+expected+":`.")
		case lines[t.ID] > 0:
			l.block(BadID, t.Line, fmt.Sprintf("%s is also the id of the task on line %d.", t.ID, lines[t.ID]), "Give each task its own id.")
		case err != nil || number != counts[t.Kind]:
			l.block(BadID, t.Line, fmt.Sprintf("%s stands where %s is due.", t.ID, expected), "Number the tasks from 1, in order.")
			counts[t.Kind] = cmp.Or(number, counts[t.Kind]-1)
		}
		lines[t.ID] = cmp.Or(lines[t.ID], t.Line)
	}
}

func (l *linter) checkFields(t Task) {
	needed := []Field{Mode, Scope, Files, Verification, DoneWhen}
	if t.Kind == Red {
		needed = []Field{ExpectedFailure, TestFile, Verification, DoneWhen}
	}
	if t.Title == "" {
		l.block(MissingField, t.Line, t.ID+" has no title.", "Say what it delivers, after its id.")
	}
	for _, field := range needed {
		if value := t.Fields[field]; value.Text == "" {
			l.block(MissingField, cmp.Or(value.Line, t.Line), fmt.Sprintf("%s does not give its %s.", t.ID, field), fmt.Sprintf("Put an indented `- %s: ...` under it.", field))
		} else if field == Mode && t.Mode == "" {
			l.block(MissingField, value.Line, t.ID+"'s Mode is neither plan nor tdd.", "Write `- Mode: plan` or `- Mode: tdd`.")
		}
	}
	if cited := l.cites[t.Line]; len(cited.Known)+len(cited.Unknown) == 0 {
		l.block(NoCriterion, t.Line, t.ID+" names no criterion, so nothing can show that it is done.", "List its criteria in `- Criteria: ...`, or make it a step of the task that needs it.")
	}
}

func (l *linter) checkKnown(t Task, report func(code string, line int, message, next string)) {
	if unknown := l.cites[t.Line].Unknown; len(unknown) > 0 {
		report(UnknownCriterion, cmp.Or(t.Fields[Covers].Line, t.Line), fmt.Sprintf("%s names %s, which the spec does not have.", t.ID, strings.Join(unknown, ", ")), "Correct the id, or add the criterion to the spec.")
	}
}

// firstTasks maps each criterion to the first task of a kind that names it.
func (l *linter) firstTasks(kind Kind) map[string]Task {
	first := map[string]Task{}
	for _, t := range slices.Backward(l.Tasks) {
		if t.Kind == kind {
			for _, id := range l.cites.Of(t) {
				first[id] = t
			}
		}
	}
	return first
}

func (l *linter) checkCoverage() {
	built, tested := l.firstTasks(Implementation), l.firstTasks(Red)
	for _, c := range l.spec.Criteria {
		if _, ok := built[c.ID]; ok || c.Deprecated {
			continue
		}
		report := l.block
		if _, ok := tested[c.ID]; ok || c.Soft || c.Manual || c.Regression {
			report = l.advise
		}
		report(Unplanned, tested[c.ID].Line, "No task builds "+c.ID+".", "Name it among the criteria of a T task, or add a task for it.")
	}
}

func (l *linter) checkRedTasks() {
	built, tested := l.firstTasks(Implementation), l.firstTasks(Red)
	isTDD := l.ModeFor(l.spec) == TDDMode
	if isTDD && !slices.ContainsFunc(l.Tasks, func(t Task) bool { return t.Kind == Red }) {
		l.block(RedOrder, l.Tasks[0].Line, "The mode is tdd, and the plan has no RED task.", "Put `- [ ] RED-1: ...` before the task that makes its test pass.")
		return
	}
	for _, c := range l.spec.Criteria {
		build, red := built[c.ID], tested[c.ID]
		switch {
		case build.Line == 0:
		case red.Line > build.Line:
			l.block(RedOrder, red.Line, fmt.Sprintf("%s comes after %s, which already builds %s.", red.ID, build.ID, c.ID), "Move it before "+build.ID+".")
		case red.Line == 0 && (isTDD || build.Mode == TDDMode) && c.Marks == spec.Marks{}:
			l.advise(RedOrder, build.Line, fmt.Sprintf("%s builds %s in tdd mode, and no RED task tests it first.", build.ID, c.ID), "Name it in a RED task.")
		}
	}
}
