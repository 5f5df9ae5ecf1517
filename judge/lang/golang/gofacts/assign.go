package gofacts

import (
	"go/ast"
	"go/token"
	"slices"
)

func (m *machine) assignment(statement *ast.AssignStmt, s *scope) {
	if statement.Tok != token.ASSIGN && statement.Tok != token.DEFINE {
		operator := statement.Tok - token.ADD_ASSIGN + token.ADD
		m.assign(statement.Lhs[0], operate(operator, m.eval(statement.Lhs[0], s), m.eval(statement.Rhs[0], s)), s)
		return
	}
	waiting := len(m.pending)
	values := m.evalAll(statement.Rhs, s)
	if len(statement.Lhs) == 2 && len(statement.Rhs) == 1 {
		if assertion, ok := statement.Rhs[0].(*ast.TypeAssertExpr); ok && assertion.Type != nil {
			values = []value{values[0], m.hasType(values[0], m.typeOf(assertion.Type, s))}
		}
	}
	if lastName(statement.Lhs[0]) == "_" && len(statement.Lhs) == 1 && lastName(statement.Rhs[0]) != "" {
		for _, discarded := range m.pending[waiting:] {
			m.historyOf(discarded).queued = false
		}
		m.pending = m.pending[:waiting]
	}
	for i, target := range statement.Lhs {
		m.receive(statement.Tok, target, at(values, i), s)
	}
}

// receive declares or assigns.
func (m *machine) receive(operator token.Token, target ast.Expr, v value, s *scope) {
	if name, ok := target.(*ast.Ident); ok && operator == token.DEFINE && s.cells[name.Name] == nil {
		m.define(s, name.Name, v)
	} else if target != nil {
		m.assign(target, v, s)
	}
}

func (m *machine) assign(target ast.Expr, v value, s *scope) {
	switch target := ast.Unparen(target).(type) {
	case *ast.IndexExpr:
		if items, ok := m.eval(target.X, s).(*list); ok {
			m.assign(target.X, m.withItem(items, m.eval(target.Index, s), v), s)
			return
		}
	case *ast.StarExpr:
		switch destination := m.eval(target.X, s).(type) {
		case pointer:
			m.set(destination.to, v)
		case *object:
			if source, ok := v.(*object); ok {
				*destination = *source
			}
		}
		return
	case *ast.Ident:
		if target.Name == "_" {
			return
		}
	}
	cells := m.cellsOf(target, s)
	for _, c := range cells {
		// What is unknown does not wipe out what is known of a variable's type.
		if substance(v) != 1 || is[setting](v) {
			m.set(c, v)
		} else if !is[native](c.value) || !isVague(c.value) {
			m.set(c, m.assume(typeOfValue(c.value)))
		}
	}
	if len(cells) == 0 {
		m.library.call(caller{}, &call{site: site{s.file, target}, args: []value{v}})
	}
}

// cellsOf finds the variables or fields that an expression may name.
func (m *machine) cellsOf(expr ast.Expr, s *scope) []*cell {
	var cells []*cell
	for _, declared := range m.referent(expr, s) {
		cells = append(cells, m.global(declared))
	}
	if cells != nil {
		return cells
	}
	switch expr := ast.Unparen(expr).(type) {
	case *ast.Ident:
		if found := s.find(expr.Name); found != nil {
			cells = append(cells, found)
		}
	case *ast.SelectorExpr:
		for _, holder := range alternatives(m.eval(expr.X, s)) {
			if holder, ok := m.holder(holder, expr.Sel.Name).(*object); ok {
				if found := m.fieldCell(holder, expr.Sel.Name); found != nil {
					cells = append(cells, found)
				}
			}
		}
	}
	return cells
}

// withItem is a list with one item set.
func (m *machine) withItem(l *list, key, item value) *list {
	m.steps += len(l.items) / copiesPerStep
	m.effects++
	changed := &list{of: l.of, keys: slices.Clone(l.keys), items: slices.Clone(l.items), open: l.open}
	i := l.position(key)
	switch {
	case i >= 0:
		changed.items[i] = item
	case len(l.items) >= maxItems:
		changed.open = true
	case m.isMap(l.of):
		changed.keys, changed.items = append(changed.keys, key), append(changed.items, item)
	default:
		changed.items = append(changed.items, item)
	}
	return changed
}

// copiesPerStep is how many items can be copied in the time of a step.
const copiesPerStep = 16

// position is -1 for a key that is unknown or absent.
func (l *list) position(key value) int {
	if l.keys != nil {
		if !isExact(key) {
			return -1
		}
		return slices.IndexFunc(l.keys, func(other value) bool { return asExact(other) == asExact(key) })
	}
	if i, ok := asInt(key); ok && i < len(l.items) {
		return max(i, -1)
	}
	return -1
}

func isExact(v value) bool { return is[scalar](v) || !asText(v).open }

func asExact(v value) value {
	if t, ok := v.(text); ok {
		t.preset = false
		return t
	}
	return v
}
