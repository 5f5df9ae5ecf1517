package jsfacts

import (
	"slices"

	"lattice/judge/contract"
)

// The bounds on a machine's work. They keep it linear in the size of the source.
const (
	baseSteps    = 500_000
	stepsPerByte = 10
	maxCallDepth = 80
	// idleSteps is what one function may spend, over all its calls, without declaring a fact.
	idleSteps = 30_000
)

// library knows the frameworks that declare one kind of fact.
type library interface {
	// intercept sees each call of code that the machine cannot follow. It may give the result.
	intercept(callee value, c *call) value
}

// native is an object of a framework.
type native interface {
	value
	member(name string) value
}

// machine follows a program's start-up on what can be known of its values.
// Where a condition is not known, it takes both branches.
type machine struct {
	*project
	library library
	kind    contract.Kind
	gaps    []contract.Gap
	modules map[string]*module
	classes []*class
	global  *object
	// closures has the first function made from each piece of source, and handedOut those that unknown code may call.
	closures, handedOut []*function
	usage               map[*node]*usage
	// doubt counts the branches of unknown conditions that enclose the running code.
	doubt, depth  int
	steps, budget int
	// effects counts the facts declared.
	effects int
	spent   bool
}

// usage is how a function's source has been run.
type usage struct {
	calls, active, steps int
	// doubt is the machine's at the latest call.
	doubt     int
	effective bool
}

func newMachine(p *project, kind contract.Kind, frameworks library) *machine {
	return &machine{
		project: p, kind: kind, library: frameworks, budget: baseSteps,
		modules: map[string]*module{}, usage: map[*node]*usage{}, global: &object{open: true},
	}
}

func (m *machine) gap(place contract.Place, reason string) {
	m.gaps = append(m.gaps, contract.Gap{Kind: m.kind, Reason: reason, Place: place})
}

// step reports whether there is budget left.
func (m *machine) step(place contract.Place, cost int) bool {
	if m.steps += cost; m.steps > m.budget && !m.spent {
		m.spent = true
		m.gap(place, "the code takes too many steps to follow")
	}
	return m.steps <= m.budget
}

// perhaps runs code that the program may or may not run.
func (m *machine) perhaps(run func()) {
	m.doubt++
	run()
	m.doubt--
}

// eachOption does the same with every option of a choice, and joins the results.
func (m *machine) eachOption(of *choice, do func(value) value) value {
	var joined value = absent{}
	for _, option := range of.options {
		m.perhaps(func() { joined = either(joined, do(option)) })
	}
	return joined
}

type scope struct {
	vars   object
	parent *scope
	module *module
	// exports is set at the top of a module or namespace.
	exports *object
}

func (s *scope) inner() *scope { return &scope{parent: s, module: s.module} }

func (s *scope) lookup(name string) *slot {
	for ; s != nil; s = s.parent {
		if found := s.vars.slots[name]; found != nil {
			return found
		}
	}
	return nil
}

type function struct {
	composite
	node  *node
	scope *scope
	props object
	// owner is the class of a method.
	owner *class
}

func (m *machine) newFunction(n *node, s *scope) *function {
	f := &function{node: n, scope: s}
	if m.usage[n] == nil {
		m.usage[n] = &usage{}
		m.closures = append(m.closures, f)
	}
	return f
}

func (f *function) parameters() []*node {
	if only := f.node.Field("parameter"); only != nil {
		return []*node{only}
	}
	return f.node.Field("parameters").Named()
}

func (f *function) place() contract.Place { return f.scope.module.place(f.node) }

type call struct {
	this  value
	args  []value
	place contract.Place
	// node is nil for a call that a library makes.
	node *node
}

func (c *call) arg(i int) value {
	if i >= 0 && i < len(c.args) {
		return c.args[i]
	}
	return absent{}
}

// with is a call that a library makes on behalf of this one.
func (c *call) with(args ...value) *call { return &call{args: args, place: c.place} }

func (m *machine) invoke(callee value, c *call) value {
	switch callee := callee.(type) {
	case *function:
		return m.enter(callee, c)
	case *choice:
		return m.eachOption(callee, func(option value) value { return m.invoke(option, c) })
	case builtin:
		if m.depth++; m.depth > maxCallDepth {
			m.depth--
			return nil
		}
		result := callee(c)
		m.depth--
		return result
	case *foreign:
		if result, ok := m.standard(callee, c); ok {
			return result
		}
	}
	if result := m.library.intercept(callee, c); result != nil {
		return result
	}
	for _, arg := range c.reachable() {
		if f, ok := arg.(*function); ok {
			m.handedOut = append(m.handedOut, f)
		}
	}
	switch callee := callee.(type) {
	case *foreign:
		return m.result(callee, c)
	case unread:
		return callee
	}
	return nil
}

// reachable lists the arguments, and the properties of those that are plain objects.
func (c *call) reachable() []value {
	values := slices.Clone(c.args)
	for _, arg := range c.args {
		if o, ok := arg.(*object); ok && o.class == nil && len(o.keys) <= maxOptions {
			for _, key := range o.keys {
				values = append(values, o.slots[key].held)
			}
		}
	}
	return values
}

func (m *machine) enter(f *function, c *call) value {
	use := m.usage[f.node]
	carriesFramework := slices.ContainsFunc(c.args, func(arg value) bool { _, ok := arg.(native); return ok })
	switch {
	// Recursion on an unknown condition would never end.
	case use.active > 0 && m.doubt > use.doubt && !carriesFramework, use.steps > idleSteps && !use.effective && !carriesFramework:
		return nil
	case m.depth > maxCallDepth:
		if carriesFramework {
			m.gap(c.place, "calls are nested too deep to follow")
		}
		return nil
	}
	s := f.scope.inner()
	if !f.node.Is("arrow_function") {
		s.vars.set("this", c.this).set("arguments", &list{items: c.args})
	}
	steps, effects, doubt := m.steps, m.effects, use.doubt
	use.calls, use.active, use.doubt = use.calls+1, use.active+1, m.doubt
	m.depth++
	m.bindParameters(f, c, s)
	run := &frame{result: absent{}}
	entered := m.doubt
	if body := f.node.Field("body"); body.Is("statement_block") {
		m.block(body, s, run)
	} else {
		run.result = m.eval(body, s)
	}
	m.doubt = entered
	m.depth--
	use.active, use.doubt, use.steps = use.active-1, doubt, use.steps+m.steps-steps
	use.effective = use.effective || m.effects > effects
	return run.result
}

func (m *machine) bindParameters(f *function, c *call, s *scope) {
	parameters := slices.DeleteFunc(f.parameters(), func(p *node) bool { return p.Field("pattern").Is("this") })
	m.bindItems(parameters, c.args, s)
	for _, parameter := range parameters {
		if name := parameter.Field("pattern").String(); has(parameter, "accessibility_modifier", "readonly") {
			m.store(c.this, name, m.variable(name, s), parameter, s)
		}
	}
}

// has reports whether a node has a child, such as a keyword, of one of the kinds.
func has(n *node, kinds ...string) bool {
	return n != nil && slices.ContainsFunc(n.Children, func(child *node) bool { return child.Is(kinds...) })
}

// unrun visits the functions that have not been called, those made meanwhile included.
func (m *machine) unrun(functions *[]*function, visit func(*function)) {
	for i := 0; i < len(*functions); i++ {
		if f := (*functions)[i]; m.usage[f.node].calls == 0 {
			visit(f)
		}
	}
}

func (f *foreign) extend(suffix string) *foreign {
	const maxName = 200
	extended := *f
	extended.preset = nil
	extended.name = f.name[max(0, len(f.name)-maxName):] + suffix
	return &extended
}
