package pyfacts

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// get evaluates an expression whose value is needed now.
func (m *machine) get(n *node, s *scope) value { return m.force(m.eval(n, s)) }

// evalOr takes a missing expression for None.
func (m *machine) evalOr(n *node, s *scope) value {
	if n == nil {
		return none{}
	}
	return m.eval(n, s)
}

func (m *machine) eval(n *node, s *scope) value {
	if n == nil || !m.spend(s.place(n)) {
		return nil
	}
	defer m.descend()()
	switch n.Kind {
	case "identifier":
		return m.lookup(n.Text, s)
	case "string", "concatenated_string":
		return newText(m.literal(n, s))
	case "integer":
		if parsed, err := strconv.ParseInt(n.Text, 0, 64); err == nil {
			return number(parsed)
		}
	case "float":
		return fraction(n.Text)
	case "true", "false":
		return boolean(n.Is("true"))
	case "none", "ellipsis":
		return none{}
	case "parenthesized_expression", "await", "type":
		return m.eval(n.First(), s)
	case "attribute":
		return m.attribute(m.eval(n.Field("object"), s), n.Field("attribute").String())
	case "call":
		return m.call(n, s)
	case "lambda":
		return &function{node: n, scope: s}
	case "assignment":
		return m.assignment(n, s)
	case "named_expression":
		v := m.eval(n.Field("value"), s)
		m.assign(n.Field("name"), v, s)
		return v
	case "augmented_assignment":
		left, right := m.get(n.Field("left"), s), m.get(n.Field("right"), s)
		if grown, ok := left.(*list); ok {
			return grown.add(m.items(right)...)
		}
		m.assign(n.Field("left"), m.operate(strings.TrimSuffix(n.Field("operator").String(), "="), left, right), s)
	case "yield":
		m.yield(n, s)
	case "list", "tuple", "set", "expression_list":
		return m.sequence(n.Named(), s)
	case "dictionary":
		return m.dictionary(n, s)
	case "list_comprehension", "set_comprehension", "generator_expression":
		made := &list{}
		m.comprehend(clauses(n, "for_in_clause", "if_clause"), s.inner(), func(s *scope) { made.add(m.eval(n.Field("body"), s)) })
		return made
	case "dictionary_comprehension":
		made, pair := &dict{}, n.Field("body")
		m.comprehend(clauses(n, "for_in_clause", "if_clause"), s.inner(), func(s *scope) { made.set(m.get(pair.Field("key"), s), m.eval(pair.Field("value"), s)) })
		return made
	case "subscript":
		return m.subscript(m.get(n.First(), s), m.sequence(n.Named()[1:], s).items)
	case "generic_type":
		return m.subscript(m.get(n.First(), s), m.sequence(n.Children[len(n.Children)-1].Named(), s).items)
	case "union_type":
		return union(m.sequence(n.Named(), s).items...)
	case "binary_operator":
		return m.operate(n.Field("operator").String(), m.get(n.Field("left"), s), m.get(n.Field("right"), s))
	case "unary_operator":
		return m.operate(n.Field("operator").String(), number(0), m.get(n.Field("argument"), s))
	case "not_operator":
		if holds, known := truth(m.get(n.Field("argument"), s)); known {
			return boolean(!holds)
		}
	case "boolean_operator":
		return m.logic(n, s)
	case "comparison_operator":
		return m.compare(n, s)
	case "conditional_expression":
		if parts := n.Named(); len(parts) == 3 {
			return m.choose(parts[1], parts[0], parts[2], s)
		}
	}
	return nil
}

func (m *machine) literal(n *node, s *scope) string {
	var out strings.Builder
	for _, part := range n.Children {
		switch part.Kind {
		case "string":
			out.WriteString(m.literal(part, s))
		case "interpolation":
			if len(part.Named()) > 1 {
				out.WriteString(hole)
			} else {
				out.WriteString(spell(m.get(part.First(), s)))
			}
		case "string_content":
			content, prefix := part.Text, strings.ToLower(n.First().Text)
			if strings.Contains(prefix, "f") {
				content = braces.Replace(content)
			}
			if !strings.Contains(prefix, "r") {
				content = escapes.Replace(content)
			}
			out.WriteString(content)
		}
	}
	return out.String()
}

var (
	braces  = strings.NewReplacer("{{", "{", "}}", "}")
	escapes = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`, "\\\n", "", `\n`, "\n")
)

func (m *machine) yield(n *node, s *scope) {
	if s.yielded == nil {
		s.yielded = &list{}
	}
	if v := m.eval(n.First(), s); len(n.Children) > 1 && n.Children[1].Is("from") {
		s.yielded.add(m.items(v)...)
	} else {
		s.yielded.add(v)
	}
}

func (m *machine) sequence(parts []*node, s *scope) *list {
	made := &list{}
	for _, part := range parts {
		if part.Is("list_splat") {
			made.add(m.items(m.eval(part.First(), s))...)
		} else if !part.Is("line_continuation") {
			made.add(m.eval(part, s))
		}
	}
	return made
}

func (m *machine) dictionary(n *node, s *scope) *dict {
	made := &dict{}
	for _, part := range n.Named() {
		if part.Is("pair") {
			made.set(m.get(part.Field("key"), s), m.eval(part.Field("value"), s))
		} else {
			made.update(m.get(part.First(), s))
		}
	}
	return made
}

func (m *machine) comprehend(steps []*node, s *scope, emit func(*scope)) {
	switch {
	case len(steps) == 0:
		emit(s)
	case steps[0].Is("if_clause"):
		if holds, known := truth(m.get(steps[0].First(), s)); holds || !known {
			m.comprehend(steps[1:], s, emit)
		}
	default:
		for _, item := range m.elements(m.eval(steps[0].Field("right"), s)) {
			m.assign(steps[0].Field("left"), item, s)
			m.comprehend(steps[1:], s, emit)
		}
	}
}

func (m *machine) subscript(owner value, index []value) value {
	if len(index) == 0 {
		return nil
	}
	switch owner := owner.(type) {
	case *class:
		return owner
	case *dict:
		return owner.entries[m.force(index[0])]
	case *list:
		if i, ok := m.force(index[0]).(number); ok && len(owner.items) > 0 && !slices.Contains(owner.items, nil) {
			size := number(len(owner.items))
			return owner.items[(i%size+size)%size]
		}
	case *foreign:
		if owner.name == "config" {
			return m.configured(owner, spell(m.force(index[0])))
		}
		return &foreign{path: owner.path, name: owner.name, owner: owner.owner, index: index}
	}
	return nil
}

func union(types ...value) value { return &foreign{path: "typing.Union", name: "Union", index: types} }

func (m *machine) operate(operator string, left, right value) value {
	a, isNumber := left.(number)
	b, areNumbers := right.(number)
	switch {
	case isNumber && areNumbers:
		return arithmetic(operator, a, b)
	case operator == "+" && (is[*list](left) || is[*list](right)):
		return new(list).add(m.items(left)...).add(m.items(right)...)
	case operator == "+" && (is[text](left) || is[text](right)):
		return newText(spell(left) + spell(right))
	case operator == "+" && is[*foreign](left) && is[*foreign](right):
		return new(list).add(left, right)
	case operator == "%" && is[text](left):
		return m.interpolate(spell(left), right)
	case operator == "|":
		return union(left, right)
	}
	return nil
}

func arithmetic(operator string, a, b number) value {
	switch {
	case operator == "+":
		return a + b
	case operator == "-":
		return a - b
	case operator == "*":
		return a * b
	case operator == "|":
		return a | b
	case operator == "&":
		return a & b
	case operator == "<<" && b >= 0 && b < 63:
		return a << b
	case operator == "//" && a >= 0 && b > 0:
		return a / b
	}
	return nil
}

func (m *machine) logic(n *node, s *scope) value {
	left, isOr := m.get(n.Field("left"), s), n.Field("operator").Is("or")
	holds, known := truth(left)
	if known && holds == isOr {
		return left
	}
	right := m.get(n.Field("right"), s)
	if f, ok := left.(*foreign); known || ok && isOr && readsEnvironment(f) {
		return right
	}
	if holds, known := truth(right); known && !holds && !isOr {
		return right
	}
	return either(left, right)
}

func (m *machine) choose(condition, yes, no *node, s *scope) value {
	holds, known := truth(m.get(condition, s))
	if !known {
		return m.anyOf([]value{m.eval(yes, s), m.eval(no, s)})
	}
	if !holds {
		yes, no = no, yes
	}
	chosen := m.get(yes, s)
	if is[*list](chosen) && isConfigurable(condition) {
		return m.anyOf([]value{chosen, m.eval(no, s)})
	}
	return chosen
}

func (m *machine) compare(n *node, s *scope) value {
	if len(n.Children) != 3 {
		return nil
	}
	left, operator, right := m.get(n.Children[0], s), n.Children[1].Kind, m.get(n.Children[2], s)
	negated := operator == "!=" || strings.Contains(operator, "not")
	switch operator {
	case "==", "!=", "is", "is not":
		if _, known := truth(left); isExact(left) && isExact(right) || known && is[none](right) {
			return boolean((left == right) != negated)
		}
	case "<", "<=", ">", ">=":
		a, isNumber := left.(number)
		if b, areNumbers := right.(number); isNumber && areNumbers {
			return boolean(strings.Contains(operator, map[int]string{-1: "<", 0: "=", 1: ">"}[cmp.Compare(a, b)]))
		}
	case "in", "not in":
		if f, ok := right.(*foreign); ok && f.path == "os.environ" { // The defaults hold, as for os.getenv.
			return boolean(negated)
		}
		if is[text](right) && isExact(right) && is[text](left) && isExact(left) {
			return boolean(strings.Contains(spell(right), spell(left)) != negated)
		}
		if items := m.elements(right); isExact(left) && !slices.ContainsFunc(items, func(item value) bool { return !isExact(item) }) {
			return boolean(slices.Contains(items, left) != negated)
		}
	}
	return nil
}

// maxDotted bounds the dotted name of a library's value.
const maxDotted = 200

func (m *machine) attribute(owner value, name string) value {
	switch owner := owner.(type) {
	case *module, *late:
		return &late{owner: owner, name: name}
	case *class:
		return m.inherited(owner, owner.order, name)
	case *instance:
		if v, ok := owner.attrs[name]; ok {
			return v
		}
		return m.inherited(owner, owner.class.order, name)
	case *parent:
		return m.inherited(owner.self, owner.order, name)
	case *foreign:
		return m.foreignAttribute(owner, name)
	case text, number, *list, *dict:
		if name == "value" { // An enum's member is held as its value.
			return owner
		}
		return &method{owner, name}
	case *function:
		if name == "__name__" {
			return text(owner.name())
		}
	}
	return &foreign{name: name, owner: owner}
}

func (m *machine) foreignAttribute(owner *foreign, name string) value {
	if v, ok := owner.attrs[name]; ok {
		return v
	}
	if owner.call != nil && owner.call.named.has(text(name)) {
		return owner.call.named.entries[text(name)]
	}
	if owner.path == "django.conf.settings" {
		if v := m.setting(name); v != nil {
			return v
		}
	}
	made := &foreign{path: owner.path, name: name, owner: owner}
	if owner.path != "" && len(owner.path) < maxDotted {
		made.path += "." + name
	}
	owner.set(name, made)
	return made
}
