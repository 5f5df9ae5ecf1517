package jsfacts

import (
	"math"
	"path"
	"regexp"
	"strconv"
	"strings"
)

// unwrap drops what does not change a value. A promise is taken for its result.
func unwrap(n *node) *node {
	for {
		switch {
		case n.Is("parenthesized_expression", "await_expression", "as_expression", "satisfies_expression",
			"non_null_expression", "instantiation_expression", "expression_statement"):
			n = n.First()
		case n.Is("type_assertion"):
			n = n.Children[len(n.Children)-1]
		default:
			return n
		}
	}
}

func (m *machine) eval(n *node, s *scope) value {
	if n = unwrap(n); n == nil || !m.step(s.module.place(n), 1) {
		return nil
	}
	switch n.Kind {
	case "string", "template_string":
		return m.concatenate(n, s)
	case "number":
		if whole, err := strconv.ParseInt(strings.TrimSuffix(n.Text, "n"), 0, 64); err == nil {
			return number(whole)
		} else if fraction, err := strconv.ParseFloat(n.Text, 64); err == nil {
			return number(fraction)
		}
	case "true", "false":
		return boolean(n.Is("true"))
	case "null", "undefined":
		return absent{}
	case "regex":
		source, flags := n.Field("pattern").String(), ""
		if strings.Contains(n.Field("flags").String(), "i") {
			flags = "(?i)"
		}
		compiled, _ := regexp.Compile(flags + source)
		return &pattern{source: source, compiled: compiled}
	case "identifier", "shorthand_property_identifier", "type_identifier", "this", "super":
		return m.variable(n.Text, s)
	case "meta_property":
		file := absolute(s.module.path)
		return (&object{open: true}).set("url", text("file://"+file)).set("filename", text(file)).set("dirname", text(path.Dir(file)))
	case "array":
		return &list{items: m.spread(n, s)}
	case "object":
		return m.literal(n, s)
	case "arrow_function", "function_expression", "generator_function":
		return m.newFunction(n, s)
	case "class":
		return m.newClass(n, s.inner())
	case "member_expression", "subscript_expression":
		return m.member(m.eval(n.Field("object"), s), m.selector(n, s))
	case "call_expression":
		return m.evalCall(n, s)
	case "new_expression":
		callee := m.eval(n.Field("constructor"), s)
		return m.construct(callee, &call{args: m.spread(n.Field("arguments"), s), place: s.module.place(n), node: n})
	case "assignment_expression":
		return m.assign(n.Field("left"), m.eval(n.Field("right"), s), s)
	case "augmented_assignment_expression":
		return m.assign(n.Field("left"), m.binary(strings.TrimSuffix(n.Field("operator").String(), "="), n, s), s)
	case "update_expression":
		before := m.eval(n.Field("argument"), s)
		after := m.assign(n.Field("argument"), operate(n.Field("operator").String()[:1], before, number(1)), s)
		if n.Children[0].Is("++", "--") {
			return after
		}
		return before
	case "binary_expression":
		return m.binary(n.Field("operator").String(), n, s)
	case "unary_expression":
		return unary(n.Field("operator").String(), m.eval(n.Field("argument"), s))
	case "ternary_expression":
		return m.ternary(n, s)
	case "sequence_expression":
		if values := m.spread(n, s); len(values) > 0 {
			return values[len(values)-1]
		}
	}
	return nil
}

func (m *machine) variable(name string, s *scope) value {
	if found := s.lookup(name); found != nil {
		return found.get()
	}
	if name == "global" || name == "globalThis" {
		return m.global
	}
	return &foreign{name: name, reader: s.module.path}
}

func (m *machine) concatenate(n *node, s *scope) value {
	var joined strings.Builder
	for _, part := range n.Named() {
		switch part.Kind {
		case "template_substitution":
			joined.WriteString(spell(m.eval(part.First(), s)))
		case "escape_sequence":
			if unquoted, err := strconv.Unquote(`"` + part.Text + `"`); err == nil {
				joined.WriteString(unquoted)
			} else {
				joined.WriteString(part.Text[1:])
			}
		default:
			joined.WriteString(part.Text)
		}
	}
	// What the source spells out, such as a migration's SQL, costs no more than the source.
	if joined.Len() > maxText+len(n.Text) {
		return nil
	}
	return text(joined.String())
}

func (m *machine) spread(n *node, s *scope) []value {
	var all list
	for _, item := range n.Named() {
		if item.Is("spread_element") {
			items := itemsOf(m.eval(item.First(), s))
			m.steps += len(items)
			all.add(items...)
		} else {
			all.add(m.eval(item, s))
		}
	}
	return all.items
}

// key is the name of a property as it is declared.
func (m *machine) key(n *node, s *scope) string {
	switch {
	case n.Is("computed_property_name"):
		return spell(m.eval(n.First(), s))
	case n.Is("string", "number"):
		return spell(m.eval(n, s))
	}
	return n.String()
}

// selector is the name of a property as it is used.
func (m *machine) selector(n *node, s *scope) string {
	if n.Is("subscript_expression") {
		return spell(m.eval(n.Field("index"), s))
	}
	return n.Field("property").String()
}

func (m *machine) literal(n *node, s *scope) value {
	o := &object{}
	for _, part := range n.Named() {
		switch part.Kind {
		case "pair":
			m.store(o, m.key(part.Field("key"), s), m.eval(part.Field("value"), s), part, s)
		case "method_definition":
			m.store(o, m.key(part.Field("name"), s), m.newFunction(part, s), part, s)
		case "spread_element":
			m.steps += len(o.merge(m.eval(part.First(), s)).keys)
		default:
			m.store(o, part.Text, m.eval(part, s), part, s)
		}
	}
	return o
}

func (m *machine) evalCall(n *node, s *scope) value {
	c, target := &call{place: s.module.place(n), node: n}, unwrap(n.Field("function"))
	var callee value
	switch {
	case !n.Field("arguments").Is("arguments"):
		return nil
	case target.Is("import"):
		exports := m.require(s.module, m.eval(n.Field("arguments").First(), s))
		if o, ok := exports.(*object); isUnknown(exports) || ok && o.module {
			return exports
		}
		return (&object{}).merge(exports).set("default", defaultOf(exports))
	case target.Is("super"):
		m.initialise(m.variable("super", s), &call{this: m.variable("this", s), args: m.spread(n.Field("arguments"), s), place: c.place})
		return absent{}
	case target.Is("member_expression", "subscript_expression"):
		c.this = m.eval(target.Field("object"), s)
		name := m.selector(target, s)
		callee = m.member(c.this, name)
		if target.Field("object").Is("super") {
			parent := c.this
			c.this = m.variable("this", s)
			_, static := c.this.(*class)
			callee = m.inherited(parent, name, static)
		}
		if property := target.Field("property"); property != nil {
			c.place.Line = property.Line
		}
		if (name == "then" || name == "catch" || name == "finally") && (isUnknown(callee) || isAbsent(callee)) {
			if c.args = m.spread(n.Field("arguments"), s); name == "then" {
				return m.invoke(c.arg(0), c.with(c.this))
			}
			return c.this
		}
	default:
		callee = m.eval(target, s)
	}
	c.args = m.spread(n.Field("arguments"), s)
	return m.invoke(callee, c)
}

func (m *machine) assign(target *node, v value, s *scope) value {
	switch target = unwrap(target); {
	case target.Is("member_expression", "subscript_expression"):
		m.store(m.eval(target.Field("object"), s), m.selector(target, s), v, target, s)
	case target.Is("identifier") && s.lookup(target.Text) != nil:
		m.update(s.lookup(target.Text), v)
	case target.Is("identifier"):
		m.bind(target, v, s.module.scope)
	default:
		m.bind(target, v, s)
	}
	return v
}

func (m *machine) update(s *slot, v value) {
	if m.doubt > s.doubt {
		v = either(s.get(), v)
	}
	s.held, s.pending = v, nil
}

func (m *machine) store(target value, key string, v value, at *node, s *scope) {
	switch props := propertiesOf(target); {
	case props == nil:
		if items, ok := target.(*list); ok {
			items.add(v)
		}
	case strings.Contains(key, hole):
		props.open = true
	case props.slots[key] != nil && props != s.module.handle:
		m.update(props.slots[key], v)
	default:
		props.put(key, m.newSlot(v, at, s))
	}
}

func propertiesOf(v value) *object {
	switch v := v.(type) {
	case *object:
		return v
	case *function:
		return &v.props
	case *class:
		return &v.statics
	case *router:
		return &v.props
	}
	return nil
}

func (m *machine) member(of value, key string) value {
	if props := propertiesOf(of); props != nil {
		if found := props.find(key); found != nil {
			return m.read(found.get(), of)
		}
	}
	switch of := of.(type) {
	case native:
		return of.member(key)
	case *choice:
		return m.eachOption(of, func(option value) value { return m.member(option, key) })
	case *object:
		if of.class != nil {
			return m.read(m.inherited(of.class, key, false), of)
		}
		if !of.open && !strings.Contains(key, hole) {
			return absent{}
		}
	case *class:
		return m.read(m.inherited(of, key, true), of)
	case *function:
		return m.functionMember(of, key)
	case builtin:
		return m.functionMember(of, key)
	case *list:
		return m.listMember(of, key)
	case *contents:
		if key == "toString" {
			return builtin(func(*call) value { return of })
		}
	case *dictionary:
		return m.dictionaryMember(of, key)
	case text:
		return m.textMember(of, key)
	case *pattern:
		if key == "test" {
			return builtin(func(c *call) value { return of.test(c.arg(0)) })
		}
	case unread:
		return of
	case *foreign:
		switch {
		case of.name == environment:
			return m.variableOf(of.reader, key)
		case of.preset != nil && key != "length":
			return m.presetMethod(of, key)
		case of.name != "":
			return of.extend("." + key)
		case key != "default":
			return of.extend(key)
		}
		return of
	}
	return nil
}

// read calls a getter, and gives any other property as it is.
func (m *machine) read(property, of value) value {
	if f, ok := property.(*function); ok && has(f.node, "get") {
		return m.enter(f, &call{this: of, place: f.place()})
	}
	return property
}

func (m *machine) ternary(n *node, s *scope) (result value) {
	then, otherwise := n.Field("consequence"), n.Field("alternative")
	condition := m.eval(n.Field("condition"), s)
	usesSetting := isSetting(condition) && strings.Contains(then.String(), n.Field("condition").String())
	switch {
	case isTrue(condition), usesSetting && presetOf(condition).stands():
		return m.eval(then, s)
	case isFalse(condition), usesSetting:
		return m.eval(otherwise, s)
	}
	m.perhaps(func() { result = either(m.eval(then, s), m.eval(otherwise, s)) })
	return result
}

func (m *machine) binary(operator string, n *node, s *scope) (result value) {
	left := m.eval(n.Field("left"), s)
	truthy, certain := truth(left)
	switch {
	case operator != "&&" && operator != "||" && operator != "??":
		return operate(operator, left, m.eval(n.Field("right"), s))
	case !certain:
		m.perhaps(func() { result = m.eval(n.Field("right"), s) })
		if _, isTest := result.(boolean); isTest {
			return nil
		} else if operator != "&&" {
			return orDefault(left, result)
		} else if isPrimitive(result) {
			return nil
		}
		return result
	case operator == "??" && !isAbsent(left), operator == "||" && truthy, operator == "&&" && !truthy:
		return left
	}
	return m.eval(n.Field("right"), s)
}

func equal(a, b value) value {
	_, firstIsText := a.(text)
	_, secondIsText := b.(text)
	switch {
	case isPrimitive(a) && isPrimitive(b):
		return boolean(a == b)
	case isAbsent(a) && (secondIsText || !isUnknown(b)), isAbsent(b) && (firstIsText || !isUnknown(a)):
		return boolean(false)
	}
	return nil
}

func unary(operator string, v value) value {
	switch truthy, certain := truth(v); {
	case operator == "!" && certain:
		return boolean(!truthy)
	case operator == "-", operator == "+":
		if n, ok := v.(number); ok {
			return operate(operator, number(0), n)
		}
	case operator == "typeof":
		switch v.(type) {
		case text:
			return text("string")
		case *function, *class, builtin:
			return text("function")
		case *object, *list:
			return text("object")
		case absent:
			return text("undefined")
		}
	}
	return nil
}

func operate(operator string, left, right value) value {
	_, leftIsText := left.(text)
	_, rightIsText := right.(text)
	switch {
	case operator == "==", operator == "===":
		return equal(left, right)
	case operator == "!=", operator == "!==":
		return unary("!", equal(left, right))
	case operator == "+" && (leftIsText || rightIsText || presetOf(left) != nil && presetOf(right) != nil):
		return textOf(spell(left) + spell(right))
	}
	a, leftIsNumber := left.(number)
	b, rightIsNumber := right.(number)
	if !leftIsNumber || !rightIsNumber {
		return nil
	}
	switch operator {
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	case "/":
		return a / b
	case "**":
		return number(math.Pow(float64(a), float64(b)))
	case "<<":
		return number(int32(a) << (uint32(b) % 32))
	case "|":
		return number(int32(a) | int32(b))
	case "<":
		return boolean(a < b)
	case "<=":
		return boolean(a <= b)
	case ">":
		return boolean(a > b)
	case ">=":
		return boolean(a >= b)
	}
	return nil
}
