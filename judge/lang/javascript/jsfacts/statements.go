package jsfacts

import "slices"

// frame is the state of one running function.
type frame struct{ result value }

// flow is how a statement certainly ends.
type flow int

const (
	goesOn flow = iota
	continues
	breaks
	returns
)

// maxRounds bounds a loop on a counter.
const maxRounds = 1000

func (m *machine) block(n *node, s *scope, f *frame) flow {
	statements := n.Named()
	for _, statement := range statements {
		declaration := statement
		if statement.Is("export_statement") {
			declaration = statement.Field("declaration")
		}
		switch {
		case statement.Is("import_statement") && !statement.First().Is("string"):
			m.importAll(statement, s)
		case declaration.Is("function_declaration", "generator_function_declaration"):
			m.declare(declaration.Field("name"), m.newFunction(declaration, s), s)
			if declaration != statement {
				m.export(statement, s, f)
			}
		}
	}
	return m.sequence(statements, s, f)
}

func (m *machine) sequence(statements []*node, s *scope, f *frame) flow {
	for _, statement := range statements {
		if ended := m.exec(statement, s, f); ended != goesOn {
			return ended
		}
	}
	return goesOn
}

func (m *machine) exec(n *node, s *scope, f *frame) flow {
	if n == nil || !m.step(s.module.place(n), 1) {
		return goesOn
	}
	switch n.Kind {
	case "expression_statement", "else_clause", "finally_clause":
		return m.exec(n.First(), s, f)
	case "statement_block":
		return m.block(n, s.inner(), f)
	case "import_statement":
		if n.First().Is("string") {
			m.importAll(n, s)
		}
	case "export_statement":
		m.export(n, s, f)
	case "lexical_declaration", "variable_declaration":
		m.declareAll(n, s)
	case "class_declaration", "abstract_class_declaration":
		m.newClass(n, s)
	case "enum_declaration":
		m.declare(n.Field("name"), m.enum(n, s), s)
	case "internal_module":
		inner := s.inner()
		inner.exports = &object{}
		m.block(n.Field("body"), inner, f)
		m.declare(n.Field("name"), inner.exports, s)
	case "return_statement":
		if n.First() != nil {
			f.result = either(f.result, m.eval(n.First(), s))
		}
		return returns
	case "throw_statement":
		return returns
	case "break_statement":
		return breaks
	case "continue_statement":
		return continues
	case "if_statement":
		return m.branch(n, s, f)
	case "switch_statement":
		return m.choose(n, s.inner(), f)
	case "try_statement":
		ended := m.exec(n.Field("body"), s, f)
		m.exec(n.Field("finalizer"), s, f)
		if ended != returns || n.Field("handler") == nil || !isAbsent(f.result) {
			return ended
		}
	case "for_in_statement":
		return m.iterate(n, s, f)
	case "for_statement", "while_statement", "do_statement":
		return m.loop(n, s.inner(), f)
	case "labeled_statement":
		m.exec(n.Field("body"), s, f)
	default:
		m.eval(n, s)
	}
	return goesOn
}

func (m *machine) declareAll(n *node, s *scope) {
	// A var belongs to its function, not to its block.
	home := s
	for n.Is("variable_declaration") && home.parent != nil && home.vars.slots["this"] == nil {
		home = home.parent
	}
	for _, declarator := range n.Named() {
		name, initial := declarator.Field("name"), declarator.Field("value")
		switch source := initial.Field("arguments").First(); {
		case name == nil:
		case initial == nil:
			m.bind(name, absent{}, home)
		case name.Is("identifier") && initial.Field("function").String() == "require" && source.Is("string"):
			home.vars.put(name.Text, m.imported(source, "", s))
		default:
			m.bind(name, m.eval(initial, s), home)
		}
	}
}

func (m *machine) branch(n *node, s *scope, f *frame) flow {
	then, otherwise := n.Field("consequence"), n.Field("alternative")
	switch truthy, certain := truth(m.eval(n.Field("condition"), s)); {
	case certain && truthy:
		return m.exec(then, s, f)
	case certain:
		return m.exec(otherwise, s, f)
	}
	var first, second flow
	m.perhaps(func() { first, second = m.exec(then, s, f), m.exec(otherwise, s, f) })
	// What follows an early return runs only perhaps. The function's end takes that back.
	if (first == returns) != (second == returns) {
		m.doubt++
	}
	return min(first, second)
}

func (m *machine) choose(n *node, s *scope, f *frame) flow {
	subject, cases := m.eval(n.Field("value"), s), n.Field("body").Named()
	body := func(clause *node) []*node {
		return slices.DeleteFunc(clause.Named(), func(child *node) bool { return child == clause.Field("value") })
	}
	start := slices.IndexFunc(cases, func(clause *node) bool { return clause.Is("switch_default") })
	for i, clause := range cases {
		if clause.Is("switch_default") {
			continue
		}
		matches := equal(subject, m.eval(clause.Field("value"), s))
		if matches == nil {
			for _, clause := range cases {
				m.perhaps(func() { m.sequence(body(clause), s, f) })
			}
			return goesOn
		}
		if isTrue(matches) {
			start = i
			break
		}
	}
	for i := start; i >= 0 && i < len(cases); i++ {
		if ended := m.sequence(body(cases[i]), s, f); ended == breaks {
			break
		} else if ended != goesOn {
			return ended
		}
	}
	return goesOn
}

func (m *machine) iterate(n *node, s *scope, f *frame) flow {
	subject := m.eval(n.Field("right"), s)
	if has(n, "in") {
		subject = entries(subject, func(key, _ value) value { return key })
	}
	for _, item := range itemsOf(subject) {
		inner := s.inner()
		m.bind(n.Field("left"), item, inner)
		if item == nil {
			m.perhaps(func() { m.exec(n.Field("body"), inner, f) })
		} else if ended := m.exec(n.Field("body"), inner, f); ended == returns {
			return returns
		} else if ended == breaks {
			break
		}
	}
	return goesOn
}

func (m *machine) loop(n *node, s *scope, f *frame) flow {
	m.exec(n.Field("initializer"), s, f)
	for range maxRounds {
		condition := m.eval(n.Field("condition"), s)
		if isFalse(condition) {
			return goesOn
		}
		if !isTrue(condition) || !n.Is("for_statement") {
			break
		}
		if ended := m.exec(n.Field("body"), s, f); ended == returns {
			return returns
		} else if ended == breaks {
			return goesOn
		}
		m.eval(n.Field("increment"), s)
	}
	m.perhaps(func() {
		m.eval(n.Field("increment"), s)
		m.exec(n.Field("body"), s, f)
	})
	return goesOn
}

func (m *machine) enum(n *node, s *scope) value {
	inner := s.inner()
	var next value = number(0)
	for _, member := range n.Field("body").Named() {
		name := member
		if member.Is("enum_assignment") {
			name, next = member.Field("name"), m.eval(member.Field("value"), inner)
		}
		inner.vars.put(m.key(name, s), m.newSlot(next, member, s))
		next = operate("+", next, number(1))
		s.vars.set(n.Field("name").String(), &inner.vars)
	}
	return &inner.vars
}

func (m *machine) newSlot(v value, at *node, s *scope) *slot {
	return &slot{held: v, doubt: m.doubt, place: s.module.place(at)}
}

func (m *machine) declare(name *node, v value, s *scope) {
	if name != nil {
		s.vars.put(name.Text, m.newSlot(v, name, s))
	}
}

// bind declares the names in a pattern.
func (m *machine) bind(target *node, v value, s *scope) {
	withDefault := func(inner, fallback *node) {
		if isAbsent(v) && fallback != nil {
			v = m.eval(fallback, s)
		} else if isUnknown(v) && fallback != nil {
			v = orDefault(v, m.eval(fallback, s))
		}
		m.bind(inner, v, s)
	}
	switch {
	case target.Is("identifier", "shorthand_property_identifier_pattern"):
		m.declare(target, v, s)
	case target.Is("required_parameter", "optional_parameter"):
		withDefault(target.Field("pattern"), target.Field("value"))
	case target.Is("assignment_pattern", "object_assignment_pattern"):
		withDefault(target.Field("left"), target.Field("right"))
	case target.Is("rest_pattern"):
		m.bind(target.First(), v, s)
	case target.Is("array_pattern"):
		elements := []*node{nil}
		for _, child := range target.Children {
			if child.Is(",") {
				elements = append(elements, nil)
			} else if !child.Is("[", "]") {
				elements[len(elements)-1] = child
			}
		}
		if items, ok := v.(*list); ok {
			m.bindItems(elements, items.items, s)
		} else {
			m.bindItems(elements, make([]value, len(elements)), s)
		}
	case target.Is("object_pattern"):
		for _, part := range target.Named() {
			switch part.Kind {
			case "pair_pattern":
				m.bind(part.Field("value"), m.member(v, m.key(part.Field("key"), s)), s)
			case "object_assignment_pattern":
				m.bind(part, m.member(v, part.Field("left").String()), s)
			case "rest_pattern":
				m.bind(part, v, s)
			default:
				m.bind(part, m.member(v, part.Text), s)
			}
		}
	}
}

func (m *machine) bindItems(targets []*node, items []value, s *scope) {
	for i, target := range targets {
		switch {
		case target.Is("rest_pattern") || target.Field("pattern").Is("rest_pattern"):
			m.bind(target, &list{items: slices.Clone(items[min(i, len(items)):])}, s)
		case i < len(items):
			m.bind(target, items[i], s)
		default:
			m.bind(target, absent{}, s)
		}
	}
}
