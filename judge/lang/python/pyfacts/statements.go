package pyfacts

import (
	"maps"
	"slices"
	"strings"
)

// flow is how a statement ends.
type flow int

const (
	onward flow = iota
	continued
	broken
	returned
)

func (m *machine) block(n *node, s *scope) flow {
	for _, statement := range n.Named() {
		if end := m.statement(statement, s); end != onward {
			return end
		}
	}
	return onward
}

func (m *machine) statement(n *node, s *scope) flow {
	if !m.spend(s.place(n)) {
		return returned
	}
	switch n.Kind {
	case "import_statement", "import_from_statement":
		m.importNames(n, s)
	case "expression_statement", "block", "ERROR":
		return m.block(n, s)
	case "function_definition", "class_definition":
		m.define(n, nil, s)
	case "decorated_definition":
		m.define(n.Field("definition"), n.Named(), s)
	case "if_statement":
		return m.conditional(append([]*node{n}, clauses(n, "elif_clause", "else_clause")...), s)
	case "for_statement":
		return m.loop(n, s)
	case "while_statement":
		m.branch(s, func() flow { return m.block(n.Field("body"), s) }).mergeInto(m, s)
	case "match_statement":
		for _, one := range clauses(n.Field("body"), "case_clause") {
			m.branch(s, func() flow { return m.block(one.Field("consequence"), s) }).mergeInto(m, s)
		}
	case "with_statement", "else_clause":
		m.enterContexts(n, s)
		return m.block(n.Field("body"), s)
	case "try_statement", "finally_clause":
		for _, part := range clauses(n, "block", "else_clause", "finally_clause") {
			if end := m.statement(part, s); end != onward {
				return end
			}
		}
	case "global_statement":
		for _, name := range n.Named() {
			s.globals = append(s.globals, name.Text)
		}
	case "return_statement":
		s.results = append(s.results, m.evalOr(n.First(), s))
		return returned
	case "raise_statement":
		return returned
	case "continue_statement":
		return continued
	case "break_statement":
		return broken
	default:
		m.eval(n, s)
	}
	return onward
}

// enterContexts binds the names of a with statement. A library's context is taken to give itself.
func (m *machine) enterContexts(n *node, s *scope) {
	for _, clause := range clauses(n, "with_clause") {
		for _, item := range clause.Named() {
			if named := item.Field("value"); named.Is("as_pattern") {
				var given value
				if f, ok := m.get(named.First(), s).(*foreign); ok {
					given = f
				}
				m.assign(named.Field("alias").First(), given, s)
			}
		}
	}
}

func clauses(n *node, kinds ...string) []*node {
	return slices.DeleteFunc(n.Named(), func(child *node) bool { return !child.Is(kinds...) })
}

// outcome is the end of a branch that may not be taken, with the names that it set.
type outcome struct {
	flow flow
	vars map[string]value
}

// branch runs code and takes back its assignments.
func (m *machine) branch(s *scope, run func() flow) outcome {
	outer := s.undo
	s.undo = map[string]value{}
	result := outcome{flow: run(), vars: map[string]value{}}
	for name, old := range s.undo {
		result.vars[name], s.vars[name] = s.vars[name], old
	}
	s.undo = outer
	return result
}

func (o outcome) mergeInto(m *machine, s *scope) { m.merge(o, outcome{}, s) }

// merge gives each name the values of both branches.
func (m *machine) merge(a, b outcome, s *scope) {
	for _, side := range []*outcome{&a, &b} {
		if side.flow == returned {
			side.vars = nil
		}
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(a.vars)), maps.Keys(b.vars))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		var values []value
		for _, side := range []outcome{a, b} {
			if v, ok := side.vars[name]; ok {
				values = append(values, v)
			} else if side.flow != returned {
				values = append(values, s.vars[name])
			}
		}
		s.set(name, m.anyOf(values))
	}
}

func (m *machine) anyOf(values []value) value {
	var result value = none{}
	for _, v := range values {
		if is[none](result) || is[none](v) {
			result = either(result, v)
		} else {
			m.fuel -= len(m.items(v))
			result = either(m.force(result), m.force(v))
		}
	}
	return result
}

// isConfigurable reports whether a deployment may decide a condition otherwise than the defaults do.
func isConfigurable(condition *node) bool {
	if mentions(strings.ToLower(condition.String()), "setting conf env debug enable disable flag feature") {
		return true
	}
	// So it may when it asks only about constants, which is how a module keeps its settings.
	constants, others := 0, 0
	condition.Walk(func(n *node) bool {
		switch {
		case !n.Is("identifier", "attribute"):
			return true
		case isConstantName(n.Text) && n.Text != typeChecking:
			constants++
		default:
			others++
		}
		return false
	})
	return constants > 0 && others == 0
}

func (m *machine) conditional(chain []*node, s *scope) flow {
	if len(chain) == 0 {
		return onward
	}
	if chain[0].Is("else_clause") {
		return m.statement(chain[0], s)
	}
	condition := chain[0].Field("condition")
	taken := func() flow { return m.block(chain[0].Field("consequence"), s) }
	other := func() flow { return m.conditional(chain[1:], s) }
	holds, known := truth(m.get(condition, s))
	if !known {
		a, b := m.branch(s, taken), m.branch(s, other)
		m.merge(a, b, s)
		return min(a.flow, b.flow)
	}
	if !holds {
		taken, other = other, taken
	}
	if !isConfigurable(condition) {
		return taken()
	}
	// What a setting can switch on counts, but the defaults give the values.
	results := len(s.results)
	optional := m.branch(s, other)
	s.results = s.results[:results]
	maps.DeleteFunc(optional.vars, func(_ string, v value) bool { return !is[*list](v) })
	optional.mergeInto(m, s)
	return taken()
}

// elements is like items, with nothing known of what a library's value holds.
func (m *machine) elements(v value) []value {
	if v = m.force(v); is[*list](v) || is[*dict](v) || is[*class](v) {
		return m.items(v)
	}
	if is[text](v) && isExact(v) {
		return m.textList(strings.Split(spell(v), "")).items
	}
	return []value{nil}
}

func (m *machine) loop(n *node, s *scope) flow {
	for _, item := range m.elements(m.eval(n.Field("right"), s)) {
		m.assign(n.Field("left"), item, s)
		body := func() flow { return m.block(n.Field("body"), s) }
		if item == nil {
			m.branch(s, body).mergeInto(m, s)
		} else if end := body(); end == returned {
			return end
		} else if end == broken {
			break
		}
	}
	return onward
}

func (m *machine) assignment(n *node, s *scope) value {
	left, right := n.Field("left"), n.Field("right")
	v := m.eval(right, s)
	if s.class != nil {
		v = m.enumerate(s, left.String(), v)
	}
	if right != nil {
		m.assign(left, v, s)
	}
	if s.function == nil {
		for _, name := range append(left.Named(), left) {
			if name.Is("identifier") && !left.Is("attribute", "subscript") {
				s.members = append(s.members, member{name.Text, s.vars[name.Text], n.Field("type"), right == nil, s, s.place(n)})
			}
		}
	}
	return v
}

func (m *machine) assign(target *node, v value, s *scope) {
	switch {
	case target.Is("identifier"):
		s.set(target.Text, v)
	case target.Is("attribute"):
		m.setAttribute(m.get(target.Field("object"), s), target.Field("attribute").String(), v)
	case target.Is("subscript"):
		key := m.get(target.Field("subscript"), s)
		switch owner := m.get(target.Field("value"), s).(type) {
		case *dict:
			owner.set(key, v)
		case *list:
			owner.add(m.items(v)...)
		case *foreign:
			owner.set(spell(key), v)
		}
	case target.Is("pattern_list", "tuple_pattern", "list_pattern"):
		names, items := target.Named(), m.elements(v)
		if len(items) != len(names) {
			items = make([]value, len(names))
		}
		for i, name := range names {
			m.assign(name, items[i], s)
		}
	}
}

func (m *machine) setAttribute(owner value, name string, v value) {
	switch owner := owner.(type) {
	case *instance:
		owner.attrs[name] = v
		if owner.base != nil {
			owner.base.set(name, v)
		}
	case *class:
		owner.scope.vars[name] = v
		if made, ok := v.(*foreign); ok && made.call != nil {
			owner.scope.members = append(owner.scope.members, member{name: name, value: v, scope: owner.scope, Place: made.call.Place})
		}
	case *module:
		m.run(owner).scope.vars[name] = v
	case *foreign:
		owner.set(name, v)
	}
}

// define binds a name to its function or class, whatever the decorators return.
func (m *machine) define(n *node, decorators []*node, s *scope) {
	if n == nil {
		return
	}
	decorators = slices.DeleteFunc(decorators, func(one *node) bool { return !one.Is("decorator") })
	var values []value
	for _, decorator := range decorators {
		values = append(values, m.get(decorator.First(), s))
	}
	var defined value
	name := n.Field("name").String()
	if n.Is("class_definition") {
		defined = m.defineClass(n, values, s)
	} else {
		f := &function{node: n, scope: s, decorators: values}
		defined, m.functions = f, append(m.functions, f)
		if s.class != nil {
			s.members = append(s.members, member{name: name, value: f, scope: s, Place: s.place(n)})
		}
	}
	for i, decorator := range slices.Backward(values) {
		m.invoke(decorator, newCall(s.place(decorators[i]), defined))
	}
	s.set(name, defined)
}
