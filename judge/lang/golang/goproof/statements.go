package goproof

import (
	"fmt"
	"go/ast"
	"go/token"

	"lattice/judge/lang"
)

// statements works on a list, where one statement may become several.
func (s scope) statements(list []ast.Stmt) {
	for _, statement := range list {
		inner := s
		inner.incidental = s.incidental || isIncidental(statement)
		inner.statement(statement)
	}
}

func (s scope) statement(statement ast.Stmt) {
	switch node := statement.(type) {
	case *ast.LabeledStmt:
		switch node.Stmt.(type) {
		case *ast.ForStmt, *ast.RangeStmt: // The label must stay on the loop.
		default:
			s.statement(node.Stmt)
		}
	case *ast.ReturnStmt:
		if len(s.function.results) == 0 {
			s.drop(node)
		}
		s.results(node)
	case *ast.AssignStmt:
		s.assignment(node)
	case *ast.ExprStmt:
		call, _ := ast.Unparen(node.X).(*ast.CallExpr)
		switch {
		case call == nil || synchronises(call):
		case isName(call.Fun, "panic"):
			// Merely dropping it could leave the function without an end.
			if id := s.mutant(lang.SkipThrow, node.Pos(), headEnd(node)); id != 0 {
				s.before(s.newSite(), node.Pos(), s.leave(id))
			}
		default:
			s.drop(node)
		}
	case *ast.DeferStmt:
		if !synchronises(node.Call) {
			s.drop(node)
		}
	case *ast.BranchStmt:
		if node.Tok == token.BREAK || node.Tok == token.CONTINUE {
			s.drop(node)
		}
	case *ast.ForStmt:
		// A loop without a condition may be what ends the function.
		if node.Cond != nil {
			s.drop(node)
		}
	case *ast.RangeStmt, *ast.IncDecStmt, *ast.SendStmt, *ast.GoStmt:
		s.drop(node)
	}
}

// drop leaves the statement in the source, so that its variables and imports stay used.
func (s scope) drop(statement ast.Stmt) {
	if id := s.mutant(lang.DropStatement, statement.Pos(), headEnd(statement)); id != 0 {
		s.wrap(statement, "if !"+s.on(id)+" { ", " }")
	}
}

func (s scope) assignment(node *ast.AssignStmt) {
	for _, target := range node.Lhs {
		text, ok := s.repeatable(target)
		// The condition that follows an error or a flag is negated anyway.
		if !ok || isName(target, "_", "err", "ok") || isFunction(node.Rhs[0]) {
			continue
		}
		if id := s.valueMutant(lang.OtherConstant, node.Pos(), headEnd(node)); id != 0 {
			s.after(s.newSite(), node.End(), fmt.Sprintf("; if %s { %s = %s.Other(%[2]s) }", s.on(id), text, s.probe))
		}
	}
	if node.Tok != token.DEFINE && !buildsPath(node.Rhs[0]) {
		s.drop(node)
	}
}

// declared changes each variable in a declaration of its own, which leaves the
// original a constant that the linker's -X can set.
func (s scope) declared(group *ast.GenDecl) {
	keyword := "var "
	if group.Lparen.IsValid() {
		keyword = ""
	}
	for _, spec := range group.Specs {
		spec := spec.(*ast.ValueSpec)
		for _, name := range spec.Names {
			if name.Name == "_" || len(spec.Values) == 0 || isFunction(spec.Values[0]) {
				continue
			}
			if id := s.valueMutant(lang.OtherConstant, spec.Pos(), headEnd(spec)); id != 0 {
				s.after(s.newSite(), spec.End(), fmt.Sprintf("; %s_ = %s && %s.Change(&%s)", keyword, s.on(id), s.probe, name.Name))
			}
		}
	}
}

func isFunction(node ast.Expr) bool {
	_, ok := node.(*ast.FuncLit)
	return ok
}
