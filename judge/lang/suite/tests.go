package suite

import (
	"cmp"
	"slices"

	"lattice/judge/lang"
	"lattice/judge/lang/suite/term"
)

// group is a file, a class or a describe block.
type group struct {
	parent  *group
	hooks   []*term.Term
	focused bool
	// last is the last step that was taken while the group was declared.
	last *Step
}

func (m *machine) runFile() {
	code, err := m.Lower(m.path)
	if err != nil {
		return
	}
	s := &scope{file: m.path}
	m.modules[m.path], m.current.File, m.cases = s, m.path, []*Case{m.current}
	m.exec(code, s)
	m.group.last = m.last
	m.discover(s)
	for _, run := range m.pending {
		run()
	}
}

// enter starts a case inside the current one.
func (m *machine) enter(name string, line int) {
	outer := m.current
	m.current = &Case{File: m.path, Names: append(slices.Clip(outer.Names), name), Lines: append(slices.Clip(outer.Lines), line)}
	m.cases = append(m.cases, m.current)
}

func (m *machine) declareTest(t *term.Term) {
	outer := m.place
	defer func() { m.place = outer }()
	if len(outer.current.Names) > lang.MaxNesting {
		m.spent = maxSteps
	}
	m.enter(label(t.Kids[0], labelDepth), t.Line)
	m.excuse(t.Kid(2), t, true)
	m.group = &group{parent: outer.group, focused: outer.group.focused || t.Text == term.Focused}
	m.current.Focused = t.Text == term.Focused
	m.focused = m.focused || m.current.Focused
	body := func() {
		c := m.closures[t.Kids[1]]
		if c == nil || c.code.Op != term.OpFunc || !m.mayCall(c) {
			m.perform(term.Make(term.OpCall, t.Kids[1]))
			return
		}
		arguments := t.Kids[min(3, len(t.Kids)):]
		m.perform(m.await(m.invoke(c, slices.Concat(arguments, slices.Repeat([]*term.Term{term.Name(Handle)}, 2)))))
	}
	switch {
	case t.Op == term.OpGroup:
		body()
		m.group.last = m.last
	case m.inTest:
		m.within = nil
		m.finish(body)
	default:
		m.postpone(t, body)
	}
}

// Handle is the name of what a runner gives a test, such as *testing.T,
// and the Origin of a parameter that is declared to take it.
const Handle = "t"

// finish runs the body of a case, which at least claims to complete.
func (m *machine) finish(body func()) {
	start, cases, checks := m.last, len(m.cases), len(m.current.Checks)
	body()
	if len(m.current.Checks) == checks && len(m.cases) == cases && m.last != start {
		m.check(Completes)
	}
}

// postpone runs a test once its whole file has been declared, as runners do.
func (m *machine) postpone(at *term.Term, body func()) {
	declared, variables := m.place, map[cell]*term.Term{}
	// A loop that declares tests will have moved on by the time that they run.
	if i := slices.IndexFunc(m.calls, func(f *frame) bool { return f.isLoop }); i >= 0 {
		m.spent += len(m.journal) - m.calls[i].entry
		for _, w := range m.journal[m.calls[i].entry:] {
			variables[w.cell] = m.cells[w.cell]
		}
	}
	m.pending = append(m.pending, func() {
		mark := len(m.journal)
		m.place, m.at = declared, at
		m.inTest = true
		for c, value := range variables {
			m.set(c, value)
		}
		if m.focused && !m.group.focused {
			m.excuse(term.Name("only"), term.Nil.At(at.Line, "another test in the file is marked .only"), true)
		}
		m.hoistMocks()
		m.runHooks(m.group, "")
		m.finish(body)
		m.runHooks(m.group, term.After)
		m.undo(mark)
	})
}

// hoistMocks applies the mocks that enclosing groups set up after the test was declared.
func (m *machine) hoistMocks() {
	for g := m.group; g != nil; g = g.parent {
		for step := g.last; step != nil; step = step.previous {
			if m.spent++; step.Does.Op == term.OpMock {
				m.last = &Step{Does: step.Does, At: step.At, previous: m.last}
			}
		}
	}
}

func (m *machine) runHooks(g *group, when string) {
	if g == nil {
		return
	}
	m.runHooks(g.parent, when)
	for _, hook := range g.hooks {
		if c := m.closures[hook.Kid(0)]; c != nil && hook.Text == when && c.code.Op == term.OpFunc {
			m.perform(m.await(m.invoke(c, []*term.Term{term.Name(Handle)})))
		}
	}
}

// method binds a function that was found on an instance.
func (m *machine) method(value, owner *term.Term) *term.Term {
	c := m.closures[value]
	if c == nil || owner.Text != self || c.code.Op != term.OpFunc || !slices.Contains(m.spaces[owner][1:], c.scope) || decorator(c, "staticmethod") != nil {
		return value
	}
	bound := term.Make(term.OpFunc)
	m.closures[bound] = &closure{c.code, c.scope, c.decorators, owner}
	if decorator(c, "property") != nil && m.mayCall(c) {
		return m.invoke(m.closures[bound], nil)
	}
	return bound
}

func decorator(c *closure, names string) *term.Term {
	for _, d := range c.decorators {
		if term.Among(cmp.Or(d.Callee(), " "), names) {
			return d
		}
	}
	return nil
}
