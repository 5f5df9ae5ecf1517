// Package plan reads and checks the files that follow a spec through its work:
// the plan or task list, the review and the verification. Its functions take
// bytes or a commit, and write nothing.
package plan

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"lattice/judge/spec"
)

// The files beside a spec.
const (
	PlanFile         = "plan.md"
	ReviewFile       = "review.md"
	VerificationFile = "verify.md"
)

// Beside returns the path of one of a spec's files. A spec that has no folder
// of its own, such as pay.yaml, keeps them in one named after it.
func Beside(s *spec.Spec, name string) string {
	if spec.OwnsFolder(s.Path) {
		return path.Join(path.Dir(s.Path), name)
	}
	return path.Join(strings.TrimSuffix(s.Path, path.Ext(s.Path)), name)
}

// Path returns the file that holds a spec's tasks: its tool's tasks.md, or plan.md.
func Path(s *spec.Spec) string {
	if list := s.TaskList(); list != "" {
		return list
	}
	return Beside(s, PlanFile)
}

// Kind is what a task delivers.
type Kind string

// A Red task delivers a failing test, and so claims no criterion.
const (
	Implementation Kind = "implementation"
	Red            Kind = "red-test"
)

// The ways to carry out a plan.
const (
	PlanMode = "plan"
	TDDMode  = "tdd"
)

// Plan is a plan.md, or the tasks.md of Spec Kit, Kiro or OpenSpec.
type Plan struct {
	Tasks []Task
	// Mode is what its "Execution mode:" line says, if it has one.
	Mode string
	// Err says why the file cannot be read. It then has no tasks.
	Err *spec.Error

	note spec.Note
	// unnamed holds the boxes that have no id, in a plan whose tasks have.
	unnamed []Task
}

// Task is one box of a plan.
type Task struct {
	// ID is T1 or RED-1, or as another tool writes it: T001, 2.1. A task that has none is #3, by its place.
	ID    string
	Kind  Kind
	Title string
	// Line and End are its first and last lines.
	Line, End int
	Done      bool
	// Optional is Kiro's star after the box.
	Optional bool
	// Criteria holds the AC-<n> ids that it names. Cites reads the ids of every dialect.
	Criteria []string
	// Mode is PlanMode, TDDMode or empty.
	Mode   string
	Fields map[Field]spec.Passage

	// body starts with the title.
	body []string
	// parts are the tasks under it, at any depth.
	parts []Task
}

// Task finds a task by its id, in any letter case.
func (p *Plan) Task(id string) (Task, bool) {
	i := slices.IndexFunc(p.Tasks, func(t Task) bool { return strings.EqualFold(t.ID, id) })
	if i < 0 {
		return Task{}, false
	}
	return p.Tasks[i], true
}

// Open returns the tasks that are still to be done.
func (p *Plan) Open() []Task {
	return slices.DeleteFunc(slices.Clone(p.Tasks), func(t Task) bool { return t.Done || t.Optional })
}

// Source returns a task as it is written.
func (p *Plan) Source(t Task) string { return strings.Join(p.note.Raw[t.Line-1:t.End], "\n") }

// ModeFor is the spec's execution_mode, else the plan's, else PlanMode.
func (p *Plan) ModeFor(s *spec.Spec) string {
	for _, mode := range []string{modeIn(s.Fields["execution_mode"].Text), p.Mode} {
		if mode != "" {
			return mode
		}
	}
	return PlanMode
}

// ReadMode reads a user's choice of mode. None, and auto, are empty.
func ReadMode(choice string) (string, error) {
	switch mode := strings.ToLower(choice); mode {
	case "", "auto":
		return "", nil
	case PlanMode, TDDMode:
		return mode, nil
	default:
		return "", fmt.Errorf("there is no mode %q: the modes are plan, tdd and auto", choice)
	}
}

func modeIn(value string) string {
	if word, _, _ := strings.Cut(spec.Words(value), " "); word == PlanMode || word == TDDMode {
		return word
	}
	return ""
}

// Problem is a fault in one file. Line is 0 for the file as a whole.
type Problem struct {
	Code    string `json:"code"`
	Line    int    `json:"line"`
	Message string `json:"message"`
	Next    string `json:"next"`
	// Advice is set for a problem that stops nothing.
	Advice bool `json:"advice"`
}

// Blocking leaves out the advice.
func Blocking(problems []Problem) []Problem {
	return slices.DeleteFunc(slices.Clone(problems), func(p Problem) bool { return p.Advice })
}
