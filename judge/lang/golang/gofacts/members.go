package gofacts

import (
	"cmp"
	"go/ast"
	"slices"
)

// member selects a field or a method.
func (m *machine) member(v value, name string) value {
	v = dereference(v)
	if t, isType := v.(*typ); isType { // A method expression is left to settle.
		m.unresolved[name] = m.unresolved[name] || t.member != nil
		return nil
	}
	holder := m.holder(v, name)
	if methods := m.methodsNamed(typeOfValue(holder), name); methods != nil {
		values := make([]value, len(methods))
		for i, method := range methods {
			values[i] = m.bind(method, holder)
		}
		return joinAll(values)
	}
	switch holder := holder.(type) {
	case *object:
		if found := m.fieldCell(holder, name); found != nil {
			if holder.open {
				return each(found.value, asPreset)
			}
			return found.value
		}
	case foreign:
		return foreign{path: holder.path, name: name, made: true, holds: holder.holds}
	case native:
		if !holder.has(name) && slices.Contains([]string{"RouterGroup", "Router", "Group", "DB"}, name) {
			return holder
		}
	case setting, null, fixed:
		return holder
	}
	return bound{receiver: holder, name: name}
}

// holder finds the value, itself or embedded in it, that has a field or method.
func (m *machine) holder(v value, name string) value {
	level := []value{dereference(v)}
	var fallback value
	for range maxTypeDepth {
		var next []value
		for _, one := range level {
			t := typeOfValue(one)
			fields, _ := m.fieldsOf(t)
			if m.methodsNamed(t, name) != nil || slices.ContainsFunc(fields, func(f field) bool { return f.name == name }) {
				return one
			}
			if understood, ok := one.(native); ok && understood.has(name) {
				return one
			}
			outer, isObject := one.(*object)
			if !isObject {
				fallback = cmp.Or(fallback, one)
				continue
			}
			for _, f := range fields {
				if f.embedded && len(next) < maxChoices {
					next = append(next, alternatives(m.fieldCell(outer, f.name).value)...)
				}
			}
		}
		if level = next; level == nil {
			break
		}
	}
	return fallback
}

// fieldCell is nil when the struct has no such field of its own.
func (m *machine) fieldCell(o *object, name string) *cell {
	if found := o.fields[name]; found != nil {
		return found
	}
	fields, home := m.fieldsOf(o.of)
	i := slices.IndexFunc(fields, func(f field) bool { return f.name == name })
	if i < 0 {
		return nil
	}
	made := &cell{born: o.born}
	if o.open {
		made.value = m.unseenField(o, fields[i], home)
	} else if made.value = m.zero(fields[i].expr, home); is[*object](made.value) {
		made.value.(*object).born = o.born
	}
	if o.fields == nil {
		o.fields = map[string]*cell{}
	}
	o.fields[name] = made
	return made
}

// bind gives a method its receiver.
func (m *machine) bind(method *member, receiver value) *function {
	s := &scope{file: method.file}
	declared := method.function.Recv.List[0]
	for _, name := range declared.Names {
		m.define(s, name.Name, receiver)
	}
	var parameters []ast.Expr
	switch generic := bare(declared.Type).(type) {
	case *ast.IndexExpr:
		parameters = []ast.Expr{generic.Index}
	case *ast.IndexListExpr:
		parameters = generic.Indices
	}
	for i, parameter := range parameters {
		arg := &typ{}
		if t := typeOfValue(receiver); t != nil && i < len(t.args) {
			arg = t.args[i]
		}
		m.define(s, lastName(parameter), arg)
	}
	return &function{signature: method.function.Type, body: method.function.Body, scope: s}
}

// hasType decides a type assertion, where the value's type is the project's own.
func (m *machine) hasType(v value, wanted *typ) value {
	actual := typeOfValue(v)
	if actual == nil || actual.member == nil || is[opaque](v) {
		return nil
	}
	required, isInterface := m.underlying(wanted).shape.(*ast.InterfaceType)
	switch {
	case !isInterface && wanted.member != nil:
		return boolean(actual.member == wanted.member)
	case isInterface && !m.implements(v, required):
		return boolean(false)
	}
	return nil
}

// implements goes by the names of the interface's own methods.
func (m *machine) implements(v value, required *ast.InterfaceType) bool {
	return !slices.ContainsFunc(m.listed(required.Methods), func(method field) bool {
		return !method.embedded && m.holder(v, method.name) == nil
	})
}

// implementations finds the methods that a call through one of the project's interfaces may reach.
func (m *machine) implementations(t *typ, name string) []value {
	required, isInterface := m.underlying(t).shape.(*ast.InterfaceType)
	if !isInterface {
		return nil
	}
	if m.methods == nil {
		m.methods = map[string][]*member{}
	}
	if _, searched := m.methods[name]; !searched {
		m.methods[name] = nil
		for _, f := range m.files {
			if !f.mentions(") " + name + "(") {
				continue
			}
			for _, declared := range m.consult(f) {
				if declared.name.Name == name && declared.receiver() != "" {
					m.methods[name] = append(m.methods[name], declared)
				}
			}
		}
	}
	var found []value
	for _, method := range m.methods[name] {
		if receiver := m.assumeReceiver(method); m.implements(receiver, required) {
			found = append(found, m.bind(method, receiver))
		}
	}
	return found
}

func (m *machine) assumeReceiver(method *member) value {
	t := asType(alternatives(m.valueOf(m.membersOf(method.file.pack)[method.receiver()]))[0])
	return cmp.Or(m.inject(t), m.assume(t))
}
