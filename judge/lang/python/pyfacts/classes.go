package pyfacts

import (
	"slices"
	"strings"

	"lattice/judge/contract"
)

// maxAncestors bounds the classes that one inherits from.
const maxAncestors = 100

// class is a class of the project.
type class struct {
	name  string
	scope *scope
	// header has the bases and keywords.
	header     *call
	decorators []value
	// order is the class and its ancestors, each a *class or a *foreign, as Python searches them.
	order []value
	contract.Place
}

type instance struct {
	class *class
	attrs map[string]value
	// base is its side as an instance of a library's class.
	base *foreign
}

// parent is what super() gives.
type parent struct {
	self  value
	order []value
}

func (m *machine) defineClass(n *node, decorators []value, s *scope) *class {
	c := &class{name: n.Field("name").String(), scope: s.inner(), header: newCall(s.place(n)), decorators: decorators, Place: s.place(n)}
	c.scope.class = c
	m.arguments(n.Field("superclasses"), c.header, s)
	c.order = []value{c}
	for _, base := range c.header.args {
		var line []value
		switch base := m.force(base).(type) {
		case *class:
			line = base.order
		case *foreign:
			if !base.from("builtins abc typing", "object ABC Generic Protocol") {
				line = []value{base}
			}
		default:
			line = []value{&foreign{}}
		}
		c.order = append(slices.DeleteFunc(c.order, func(earlier value) bool { return slices.Contains(line, earlier) }), line...)
	}
	if len(c.order) > maxAncestors {
		c.order = append(c.order[:maxAncestors], &foreign{})
	}
	m.block(n.Field("body"), c.scope)
	m.classes = append(m.classes, c)
	return c
}

func only[T value](values []value) []T {
	var kept []T
	for _, v := range values {
		if one, ok := v.(T); ok {
			kept = append(kept, one)
		}
	}
	return kept
}

// lineage is the class and its ancestors in the project.
func (c *class) lineage() []*class { return only[*class](c.order) }

// libraryBases are its ancestors outside the project.
func (c *class) libraryBases() []*foreign { return only[*foreign](c.order) }

func (c *class) extends(libraries, names string) bool {
	return slices.ContainsFunc(c.libraryBases(), func(base *foreign) bool { return base.from(libraries, names) })
}

func (c *class) isEnum() bool {
	return slices.ContainsFunc(c.libraryBases(), func(base *foreign) bool { return mentions(base.name, "Enum Choices") })
}

// declared finds an attribute in the first of some classes that has it. One that none has is none.
func (m *machine) declared(name string, classes ...*class) value {
	for _, c := range classes {
		if v, ok := c.scope.vars[name]; ok {
			return m.force(v)
		}
	}
	return none{}
}

// inherited finds an attribute for a class or an instance.
func (m *machine) inherited(self value, order []value, name string) value {
	object, isInstance := self.(*instance)
	own, _ := self.(*class)
	if isInstance {
		own = object.class
	}
	switch name {
	case "__name__":
		return text(own.name)
	case "__class__":
		return own
	}
	switch v := m.declared(name, only[*class](order)...).(type) {
	case none:
		if slices.ContainsFunc(only[*class](order), func(c *class) bool { return c.scope.vars[name] == v }) {
			return v
		}
	case *function:
		bound := *v
		switch {
		case decorator(v.decorators, "classmethod") != nil:
			bound.self = own
		case decorator(v.decorators, "declared_attr directive") != nil, isInstance && decorator(v.decorators, "property cached_property") != nil:
			bound.self = self
			return m.invoke(&bound, newCall(own.Place))
		case isInstance && decorator(v.decorators, "staticmethod") == nil:
			bound.self = self
		}
		return &bound
	case *foreign:
		if v.from("pydantic dataclasses attrs attr", "Field field") {
			return m.fieldDefault(v)
		}
		return v
	default:
		return v
	}
	if isInstance && object.base != nil {
		return m.attribute(object.base, name)
	}
	if bases := own.libraryBases(); len(bases) > 0 {
		return &foreign{path: bases[0].path, name: name, owner: self}
	}
	if name == "__init__" {
		return library("builtins.object")
	}
	return nil
}

func (m *machine) fieldDefault(field *foreign) value {
	if v := m.arg(field.call, 0, "default"); !is[none](v) {
		return v
	}
	return nil
}

func (m *machine) super(s *scope) value {
	if s.function == nil || s.function.scope.class == nil {
		return nil
	}
	var order []value
	switch self := s.function.self.(type) {
	case *instance:
		order = self.class.order
	case *class:
		order = self.order
	default:
		return nil
	}
	return &parent{s.function.self, order[slices.Index(order, value(s.function.scope.class))+1:]}
}

func (m *machine) instantiate(c *class, arguments *call) value {
	object := &instance{class: c, attrs: map[string]value{}}
	if bases := c.libraryBases(); len(bases) > 0 {
		base := bases[max(0, slices.IndexFunc(bases, func(base *foreign) bool { return !strings.HasSuffix(base.name, "Mixin") }))]
		object.base = &foreign{path: base.path, name: base.name, owner: object, call: arguments}
		m.made = append(m.made, object.base)
	}
	if is[*function](m.declared("__init__", c.lineage()...)) {
		m.invoke(m.attribute(object, "__init__"), arguments)
		return object
	}
	// Data classes, named tuples and pydantic's models take their fields as arguments.
	position := 0
	for _, ancestor := range slices.Backward(c.lineage()) {
		m.fuel -= len(ancestor.scope.members)
		for _, field := range ancestor.scope.members {
			if field.annotation == nil {
				continue
			}
			if position < len(arguments.args) || arguments.named.has(text(field.name)) {
				object.attrs[field.name] = m.arg(arguments, position, field.name)
			}
			position++
		}
	}
	m.callIfDeclared(object, "__post_init__", arguments.Place)
	return object
}

func (m *machine) callIfDeclared(object *instance, name string, place contract.Place) {
	if is[*function](m.declared(name, object.class.lineage()...)) {
		m.invoke(m.attribute(object, name), newCall(place))
	}
}

// enumerate gives enum.auto() its value.
func (m *machine) enumerate(s *scope, name string, v value) value {
	if f, ok := v.(*foreign); !ok || !f.from("enum", "auto") {
		return v
	}
	if next, ok := m.declared("_generate_next_value_", s.class.lineage()...).(*function); ok {
		return m.invoke(next, newCall(s.class.Place, text(name), number(1), number(len(s.members)), nil))
	}
	if s.class.extends("enum", "StrEnum") {
		return text(strings.ToLower(name))
	}
	for _, earlier := range slices.Backward(s.members) {
		if !is[*function](earlier.value) {
			return m.operate("+", m.force(earlier.value), number(1))
		}
	}
	return number(1)
}
