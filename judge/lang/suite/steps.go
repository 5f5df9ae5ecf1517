package suite

import (
	"slices"
	"strings"

	"lattice/judge/lang/suite/term"
	"lattice/judge/lazy"
)

// stepsPerUnit is how many steps are searched in the time that one term is evaluated.
const stepsPerUnit = 32

var (
	cleanUp   = lazy.Regexp(`(?i)^(a?close|cleanup|teardown|dispose|unref|removeall|rmtree|useRealTimers|(restore|unstub)All\w+)$`)
	assertion = lazy.Regexp(`(?i)^(assert|expect|verify|should)`)
)

func (m *machine) step(does *term.Term, acts bool) {
	step := &Step{Does: does, At: m.at, File: m.file, Within: m.within, global: true}
	callee := does.Kid(0)
	if callee.Op == term.OpAssign {
		callee = callee.Kids[0]
	}
	if acts && !cleanUp().MatchString(callee.Callee()) {
		// What a shared helper does with libraries alone, such as starting a server, is plumbing.
		step.Acts = m.file == m.path || does.Op == term.OpMock
		does.Walk(map[*term.Term]bool{}, func(t *term.Term) {
			m.spent++
			if isObject(t) {
				step.objects, step.global = append(step.objects, t), step.global && !m.held[t]
			}
			step.Acts = step.Acts || m.isProject(t) || t.Op == term.OpRecord && t == does.Kid(0).Kid(0)
		})
	}
	m.follow(step)
}

// follow makes a step the latest.
func (m *machine) follow(step *Step) {
	step.previous = m.last
	if step.weight = 1 + len(step.objects); m.last != nil {
		step.weight += m.last.weight
	}
	m.last = step
}

// keepEffects forgets the steps since a mark that only worked out a value, so
// that each turn of a long table does not carry all those before it.
func (m *machine) keepEffects(since *Step) {
	var kept []Step
	step := m.last
	for ; step != nil && step != since; step = step.previous {
		callsBack := step.Within != m.within && step.Does.Op != term.OpAssign && step.Does.Op != term.OpCall
		if m.spent++; step.Acts && !callsBack || step.Does.Op == term.OpMock || term.Among(step.Does.Callee(), Mutators+" assign") {
			kept = append(kept, *step)
		}
	}
	m.last = step
	for _, effect := range slices.Backward(kept) {
		m.follow(&effect)
	}
}

// isProject reports whether a term may name the repository's own code.
func (m *machine) isProject(t *term.Term) bool {
	if t.Op != term.OpName && t.Op != term.OpImport {
		return false
	}
	if t.Origin == "" {
		// Only Go has names from the code under test that are not imported.
		return strings.HasSuffix(m.path, ".go") && t.Text != Handle
	}
	if _, known := m.local[t.Origin]; !known {
		m.local[t.Origin] = strings.HasPrefix(t.Origin, ".") || len(m.language.Imported(m.files, m.path, t.Origin)) > 0
	}
	return m.local[t.Origin]
}

// act carries out a call that stands as a statement. By its name, or because
// it is given the test, it may be an assertion of a library that is not known.
func (m *machine) act(call *term.Term) {
	isLink := func(t *term.Term) bool {
		return t.Op == term.OpCall && t.Kids[0].Op == term.OpSelect && assertion().MatchString(t.Callee())
	}
	subject := call
	for isLink(subject) {
		subject = subject.Kids[0].Kids[0]
	}
	for link := call; link != subject; link = link.Kids[0].Kids[0] {
		m.check(term.New(term.OpHolds, link.Callee(), slices.Concat([]*term.Term{subject}, link.Kids[1:])...))
	}
	if subject != call {
		return
	}
	asserts := call.Kid(1).Op == term.OpName && call.Kid(1).Text == Handle && len(call.Kids) > 2
	for t := call; t.Op == term.OpCall || t.Op == term.OpSelect; t = t.Kids[0] {
		asserts = asserts || t.Op == term.OpCall && !m.held[t] && assertion().MatchString(t.Callee())
	}
	if asserts {
		m.check(term.New(term.OpHolds, "passes", call))
	}
	if m.last == nil || m.last.Does != call || !m.last.Acts {
		m.step(call, true)
	}
}
