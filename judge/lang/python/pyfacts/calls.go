package pyfacts

import (
	"slices"
	"strings"
)

// maxRecursion is how many calls of one function may be under way.
const maxRecursion = 3

func (m *machine) call(n *node, s *scope) value {
	name := n.Field("function")
	if name.String() == "super" {
		return m.super(s)
	}
	callee, c := m.get(name, s), newCall(s.place(n))
	arguments := n.Field("arguments")
	if arguments.Is("generator_expression") {
		c.args = []value{m.eval(arguments, s)}
	} else {
		m.arguments(arguments, c, s)
	}
	return m.invoke(callee, c)
}

func (m *machine) arguments(n *node, c *call, s *scope) {
	for _, argument := range n.Named() {
		switch argument.Kind {
		case "keyword_argument":
			c.named.set(text(argument.Field("name").String()), m.eval(argument.Field("value"), s))
		case "dictionary_splat":
			c.named.update(m.get(argument.First(), s))
		default:
			c.args = append(c.args, m.sequence([]*node{argument}, s).items...)
		}
	}
}

func (m *machine) invoke(callee value, c *call) value {
	if !m.spend(c.Place) {
		return nil
	}
	defer m.descend()()
	switch callee := callee.(type) {
	case *function:
		return m.enter(callee, c)
	case *class:
		return m.instantiate(callee, c)
	case *method:
		return m.callMethod(callee, c)
	case *instance:
		return m.invoke(m.force(m.attribute(callee, "__call__")), c)
	case *foreign:
		if result, ok := m.builtin(callee, c); ok {
			return result
		}
		return m.record(callee, c)
	}
	return m.record(&foreign{}, c)
}

func (m *machine) record(callee *foreign, c *call) value {
	made := &foreign{path: callee.path, name: callee.name, owner: callee.owner, call: c}
	owner, isMethod := callee.owner.(*foreign)
	switch {
	case callee.call != nil:
		callee.applied = append(callee.applied, c.args...)
		made.name, made.owner = "", callee
	case isMethod && callee.name == "__init__":
		owner.call = c
		return none{}
	case isMethod:
		owner.calls = append(owner.calls, made)
	}
	m.made = append(m.made, made)
	return made
}

func (m *machine) enter(f *function, c *call) value {
	if m.entered[f.node] >= maxRecursion {
		return m.record(&foreign{}, c)
	}
	m.entered[f.node]++
	defer func() { m.entered[f.node]-- }()
	s := f.scope.inner()
	s.function = f
	m.bind(f, c, s)
	if f.node.Is("lambda") {
		return m.eval(f.node.Field("body"), s)
	}
	m.block(f.node.Field("body"), s)
	if s.yielded != nil {
		return s.yielded
	}
	return m.anyOf(s.results)
}

func (m *machine) bind(f *function, c *call, s *scope) {
	args := c.args
	if f.self != nil {
		args = append([]value{f.self}, args...)
	}
	for _, parameter := range f.node.Field("parameters").Named() {
		fallback := parameter.Field("value")
		if parameter.Is("typed_parameter", "default_parameter", "typed_default_parameter") {
			parameter = parameter.First()
		}
		switch name := strings.TrimLeft(parameter.String(), "*"); {
		case parameter.Is("list_splat_pattern"):
			s.vars[name], args = &list{slices.Clone(args)}, nil
		case parameter.Is("dictionary_splat_pattern"):
			rest := &dict{}
			for _, key := range c.named.keys {
				if _, taken := s.vars[spell(key)]; !taken {
					rest.set(key, c.named.entries[key])
				}
			}
			s.vars[name] = rest
		case !parameter.Is("identifier"):
		case len(args) > 0:
			s.vars[name], args = args[0], args[1:]
		case c.named.has(text(name)) || c.named.has(nil):
			s.vars[name] = c.named.entries[text(name)]
		default:
			s.vars[name] = m.eval(fallback, f.scope)
		}
	}
}

// decorator finds one of a library's decorators, by name, in a list.
func decorator(decorators []value, names string) *foreign {
	for _, one := range decorators {
		if f, ok := one.(*foreign); ok && among(f.name, names) {
			return f
		}
	}
	return nil
}
