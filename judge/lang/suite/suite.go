// Package suite works out what tests check, without running them. It follows
// variables, helpers, fixtures and tables, so that what is left of a test is
// its calls, inputs and expectations, however its code was arranged.
package suite

import (
	"errors"
	"slices"

	"lattice/judge/lang"
	"lattice/judge/lang/suite/term"
)

// The limits on one file. A helper past maxCalls is taken as an opaque call.
const (
	maxSteps = 5_000_000
	maxCalls = 12
)

// ErrTooComplex refuses a file whose tests take too long to follow.
var ErrTooComplex = errors.New("its tests are too complex to follow")

// Case is a test, a subtest, or one row of a table.
type Case struct {
	File string
	// Names and Lines are those of its declarations, outermost first. A name
	// that the source does not show is empty, and such a part of one is "…".
	Names  []string
	Lines  []int
	Checks []*Check
	// Helper marks a method of a helper class, which is read apart from its callers.
	Helper bool
	// Focused marks a test or group that asks to be the only one to run.
	Focused bool
}

// Check is one way in which a case can fail.
type Check struct {
	Case *Case
	// Claims are alternatives: the check passes when any of them holds.
	Claims []*term.Term
	// Excuses are the conditions under which the check is not made.
	Excuses []Excuse
	// At is the statement that makes the check, in File.
	At     *term.Term
	File   string
	last   *Step
	inputs []*Step
}

// Excuse is a condition, and the statement that sets it.
type Excuse struct {
	When, At *term.Term
	// Skips is true when the whole case is then not run, or may fail.
	Skips bool
}

// Step is something that a test does before a check.
type Step struct {
	Does, At *term.Term
	// File holds the statement At.
	File string
	// Within is the function value whose body holds the step, if one does.
	Within *term.Term
	// Acts is false for a call that is made for its value, and for plumbing.
	Acts bool
	// global is true when it involves no value that the test holds.
	global bool
	// objects are the values that it involves, and weight counts those of all steps so far.
	objects  []*term.Term
	weight   int
	previous *Step
	// sum stands for this step and all before it, once it is asked for.
	sum *term.Term
}

// Completes is the claim of a case that asserts nothing.
var Completes = term.New(term.OpHolds, "completes")

// Steps lists all that happens before the check, latest first.
func (c *Check) Steps() []*Step {
	var steps []*Step
	for step := c.last; step != nil; step = step.previous {
		steps = append(steps, step)
	}
	return steps
}

// Inputs lists the steps that can bear on the check's claims, latest first.
func (c *Check) Inputs() []*Step {
	if c.inputs == nil {
		c.inputs = c.findInputs()
	}
	return c.inputs
}

func (c *Check) findInputs() []*Step {
	involved := map[*term.Term]bool{}
	for _, claim := range c.Claims {
		claim.Walk(involved, func(*term.Term) {})
	}
	inputs := []*Step{}
	for step := c.last; step != nil; step = step.previous {
		if !step.Acts {
			continue
		}
		bears := step.global && step.Within == nil || involved[step.Within] || involved[Completes]
		if bears || slices.ContainsFunc(step.objects, func(t *term.Term) bool { return involved[t] }) {
			step.Does.Walk(involved, func(*term.Term) {})
			inputs = append(inputs, step)
		}
	}
	return inputs
}

func isObject(t *term.Term) bool {
	return t.Op == term.OpCall || t.Op == term.OpRecord || t.Op == term.OpList || t.Op == term.OpFunc || t.Op == term.OpMock || t.Op == opGiven
}

// Reader follows the tests of one language in one commit.
type Reader struct {
	files    lang.Files
	language *lang.Suite
	// isHelper tells the files that may be followed from the code under test.
	isHelper func(file string) bool
	lowered  map[string]*term.Term
}

// NewReader returns a Reader, which is for one goroutine.
func NewReader(files lang.Files, language *lang.Suite, isHelper func(file string) bool) *Reader {
	return &Reader{files, language, isHelper, map[string]*term.Term{}}
}

// Lower restates a file, once.
func (r *Reader) Lower(path string) (*term.Term, error) {
	if r.lowered[path] == nil {
		file, err := r.files.Parse(path)
		if err != nil {
			return nil, err
		}
		r.lowered[path] = r.language.Lower(file)
	}
	return r.lowered[path], nil
}

// Cases lists the cases of a file that check something, or keep others from running.
func (r *Reader) Cases(path string) ([]*Case, error) {
	file, err := r.files.Parse(path)
	if err != nil {
		return nil, err
	}
	m := newMachine(r, path)
	if why := r.language.Dormant(file); why != "" {
		m.excuse(term.Name(why), term.Nil.At(1, why), true)
	}
	m.runFile()
	if m.spent > maxSteps {
		return nil, ErrTooComplex
	}
	return slices.DeleteFunc(m.cases, func(c *Case) bool { return len(c.Checks) == 0 && !c.Focused }), nil
}
