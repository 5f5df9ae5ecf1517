package jsfacts

import (
	"slices"
	"strings"

	"lattice/judge/contract"
)

type class struct {
	composite
	name string
	node *node
	// scope is that of its methods, where super is the class that it extends.
	scope            *scope
	statics, methods object
	decorators       []*node
	members          []classMember
	// applied keeps what the decorators of the class and its members came to.
	applied map[*node]decorators
}

// classMember is a field or method, with the decorators before it.
type classMember struct {
	name       string
	node       *node
	decorators []*node
	owner      *class
}

func (c *class) place() contract.Place { return c.scope.module.place(c.node) }

func (c *class) parent() value { return option(&c.scope.vars, "super") }

// lineage lists the class and those that it extends, and gives the first base that is not the project's.
func (c *class) lineage() (classes []*class, base value) {
	for base = c; len(classes) < maxCallDepth; {
		next, ok := base.(*class)
		if !ok {
			return classes, base
		}
		classes, base = append(classes, next), next.parent()
	}
	return classes, nil
}

// allMembers lists inherited members first, without those that a decorated member overrides.
func (c *class) allMembers() []classMember {
	lineage, _ := c.lineage()
	var members []classMember
	seen := map[string]bool{}
	for _, owner := range lineage {
		var own []classMember
		for _, member := range owner.members {
			if !seen[member.name] && (len(member.decorators) > 0 || member.node.Is("method_definition")) {
				own = append(own, member)
			}
		}
		for _, member := range own {
			seen[member.name] = true
		}
		members = append(own, members...)
	}
	return members
}

func decoratorsIn(n *node) []*node {
	return slices.DeleteFunc(slices.Clone(n.Children), func(child *node) bool { return !child.Is("decorator") })
}

func (m *machine) newClass(n *node, s *scope) *class {
	c := &class{name: n.Field("name").String(), node: n, scope: s.inner(), decorators: decoratorsIn(n), applied: map[*node]decorators{}}
	m.classes = append(m.classes, c)
	m.declare(n.Field("name"), c, s)
	c.statics.set("name", text(c.name)).set("prototype", &c.methods)
	c.scope.vars.set("super", absent{}).set("this", c)
	var pending []*node
	// Static fields come after all the methods, as they may make instances of the class.
	var statics []func()
	for _, child := range n.Children {
		if base := child.First(); child.Is("class_heritage") && !base.Is("implements_clause") {
			if base.Is("extends_clause") {
				base = base.First()
			}
			c.scope.vars.put("super", &slot{pending: func() value { return m.eval(base, s) }})
		}
	}
	for _, member := range n.Field("body").Named() {
		name := member.Field("name")
		if name == nil {
			name = member.Field("property")
		}
		switch key := m.key(name, s); {
		case member.Is("decorator"):
			pending = append(pending, member)
			continue
		case member.Is("class_static_block"):
			statics = append(statics, func() { m.exec(member.Field("body"), c.scope, &frame{}) })
		case member.Is("method_definition") && !has(member, "set"):
			method := m.newFunction(member, c.scope)
			if method.owner = c; has(member, "static") {
				c.statics.set(key, method)
			} else {
				c.methods.set(key, method)
			}
		case has(member, "static") && member.Field("value") != nil:
			statics = append(statics, func() { m.store(c, key, m.eval(member.Field("value"), c.scope), member, s) })
		}
		if name != nil && !has(member, "static") {
			c.members = append(c.members, classMember{m.key(name, s), member, append(pending, decoratorsIn(member)...), c})
		}
		pending = nil
	}
	for _, initialise := range statics {
		initialise()
	}
	return c
}

// decorate gives a class the decorators that stand before its `export`.
func (*machine) decorate(declared *slot, declaration, export *node) {
	if declared == nil {
		return
	}
	if c, ok := declared.held.(*class); ok && c.node == declaration {
		c.decorators = append(decoratorsIn(export), c.decorators...)
	}
}

func (m *machine) inherited(from value, key string, static bool) value {
	c, ok := from.(*class)
	if !ok {
		return m.member(from, key)
	}
	lineage, base := c.lineage()
	for _, owner := range lineage {
		members := &owner.methods
		if static {
			members = &owner.statics
		}
		if found := members.find(key); found != nil {
			return found.get()
		}
	}
	return m.member(base, key)
}

func (m *machine) construct(callee value, c *call) value {
	switch callee := callee.(type) {
	case *choice:
		return m.eachOption(callee, func(option value) value { return m.construct(option, c) })
	case *class:
		c.this = &object{class: callee}
		m.initialise(callee, c)
		return c.this
	case *function:
		prototype := &class{scope: callee.scope.inner(), node: callee.node}
		prototype.methods.merge(option(&callee.props, "prototype"))
		c.this = &object{class: prototype}
		if result := m.enter(callee, c); propertiesOf(result) != nil {
			return result
		}
		return c.this
	}
	return m.invoke(callee, c)
}

func (m *machine) initialise(of value, c *call) {
	built, ok := of.(*class)
	if !ok || m.depth > maxCallDepth {
		return
	}
	m.depth++
	defer func() { m.depth-- }()
	constructor, ok := option(&built.methods, "constructor").(*function)
	if !ok {
		m.initialise(built.parent(), c)
	}
	s := built.scope.inner()
	s.vars.set("this", c.this)
	for _, member := range built.members {
		if initial := member.node.Field("value"); initial != nil {
			m.store(c.this, member.name, m.eval(initial, s), member.node, s)
		}
	}
	if ok {
		m.enter(constructor, c)
	}
}

// decorator is a library's decorator, as applied.
type decorator struct {
	module, name string
	*call
}

type decorators []decorator

// find returns the first of a library's decorators that has one of the names.
func (d decorators) find(module string, names ...string) (decorator, bool) {
	for _, candidate := range d {
		if candidate.module == module && slices.Contains(names, candidate.name) {
			return candidate, true
		}
	}
	return decorator{call: &call{}}, false
}

// decorated stands for a class or member, and notes what is applied to it.
type decorated struct {
	composite
	place   contract.Place
	applied decorators
}

func (m *machine) classDecorators(c *class) decorators {
	return m.memberDecorators(classMember{c.name, c.node, c.decorators, c})
}

// memberDecorators follows the project's own decorators down to those of libraries.
func (m *machine) memberDecorators(member classMember) decorators {
	if applied, ok := member.owner.applied[member.node]; ok || len(member.decorators) == 0 {
		return applied
	}
	target, s := &decorated{}, member.owner.scope
	for _, n := range member.decorators {
		target.place = s.module.place(n)
		// A decorator is used many times, and declares nothing until it is applied.
		m.effects++
		m.invoke(m.eval(n.First(), s), &call{args: []value{target, text(member.name), nil}, place: target.place})
	}
	member.owner.applied[member.node] = target.applied
	return target.applied
}

func (m *machine) applyDecorator(f *foreign, target *decorated, c *call) {
	m.effects++
	used := &call{place: target.place}
	if f.call != nil {
		used.args = f.call.args
	}
	if !f.is(nestCommon, "applyDecorators") {
		target.applied = append(target.applied, decorator{packageOf(f.module), strings.TrimSuffix(f.name, "()"), used})
		return
	}
	for _, part := range used.args {
		m.invoke(part, c)
	}
}

// resolved is what a thunk, such as `() => User`, gives.
func (m *machine) resolved(v value) value {
	if f, ok := v.(*function); ok {
		return m.enter(f, &call{place: f.place()})
	}
	return v
}
