package goproof

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"lattice/judge/lang"
)

func (s scope) negate(from token.Pos, condition ast.Expr) {
	if id := s.mutant(lang.Negate, from, condition.End()); id != 0 {
		s.wrap(condition, fmt.Sprintf("%s.Not(%d, ", s.probe, id), ")")
	}
}

// boundary turns a comparison round when its sides are equal.
func (s scope) boundary(node *ast.BinaryExpr) {
	if !slices.Contains([]token.Token{token.LSS, token.LEQ, token.GTR, token.GEQ}, node.Op) {
		return
	}
	left, leftOK := s.repeatable(node.X)
	right, rightOK := s.repeatable(node.Y)
	if !leftOK || !rightOK {
		return
	}
	if id := s.mutant(lang.MoveBoundary, node.Pos(), node.End()); id != 0 {
		s.wrap(node, "(", fmt.Sprintf(" != (%s && %s == %s))", s.on(id), left, right))
	}
}

// cases makes a switch miss one of its values. That is done to the tag, since
// the values may be untyped constants.
func (s scope) cases(node *ast.SwitchStmt) {
	var misses strings.Builder
	for _, clause := range node.Body.List {
		for _, value := range clause.(*ast.CaseClause).List {
			if node.Tag == nil {
				s.negate(value.Pos(), value)
			} else if text, ok := s.constant(value); ok {
				if id := s.valueMutant(lang.OtherConstant, value.Pos(), value.End()); id != 0 {
					fmt.Fprintf(&misses, ".Case(%d, %s)", id, text)
				}
			}
		}
	}
	if misses.Len() > 0 {
		s.wrap(node.Tag, s.probe+".Switch(", ")"+misses.String()+".Tag")
	}
}

// constant gives the text of an expression that is safe to evaluate early.
func (m *mutator) constant(node ast.Expr) (string, bool) {
	switch node := node.(type) {
	case *ast.BasicLit, *ast.Ident:
		return m.repeatable(node)
	case *ast.SelectorExpr:
		if slices.ContainsFunc(m.tree.File.Imports, func(spec *ast.ImportSpec) bool { return isName(node.X, importName(spec)) }) {
			return m.repeatable(node)
		}
	}
	return "", false
}

// literal changes one element of a composite value, after the value is made.
func (s scope) literal(node ast.Expr) {
	literal := literalOf(node)
	if literal == nil || s.planted[literal] {
		return
	}
	s.planted[literal] = true
	// A call around the literal would read its variables before a later call could set them.
	if literal.Type == nil || s.lastCall >= node.End() {
		return
	}
	var parts strings.Builder
	s.elements(literal, literal.Type, nil, &parts)
	if parts.Len() > 0 {
		s.wrap(node, s.probe+".Parts(", parts.String()+")")
	}
}

func literalOf(node ast.Expr) *ast.CompositeLit {
	if address, ok := node.(*ast.UnaryExpr); ok && address.Op == token.AND {
		node = ast.Unparen(address.X)
	}
	literal, _ := node.(*ast.CompositeLit)
	return literal
}

// elements writes each element's mutant, and the steps that lead to it.
func (s scope) elements(literal *ast.CompositeLit, kind ast.Expr, steps []string, parts *strings.Builder) {
	const deepest = 4
	var elementKind ast.Expr
	switch kind := kind.(type) {
	case *ast.MapType:
		elementKind = kind.Value
	case *ast.ArrayType:
		elementKind = kind.Elt
	}
	for i, element := range literal.Elts {
		step, value, ok := strconv.Itoa(i), element, true
		if pair, keyed := element.(*ast.KeyValueExpr); keyed {
			value = pair.Value
			if field, isName := pair.Key.(*ast.Ident); isName && elementKind == nil {
				step = fmt.Sprintf("%s.Field(%q)", s.probe, field.Name)
			} else {
				step, ok = s.constant(pair.Key)
			}
		}
		if !ok || isFunction(value) {
			continue
		}
		path := append(slices.Clip(steps), step)
		if inner := literalOf(value); inner != nil && len(inner.Elts) > 0 && len(path) < deepest {
			s.planted[inner] = true
			innerKind := inner.Type
			if innerKind == nil {
				innerKind = elementKind
			}
			s.elements(inner, innerKind, path, parts)
		} else if id := s.valueMutant(lang.OtherConstant, element.Pos(), headEnd(element)); id != 0 {
			fmt.Fprintf(parts, ", %s.Mutant(%d), %s", s.probe, id, strings.Join(path, ", "))
		}
	}
}
