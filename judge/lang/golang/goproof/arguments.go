package goproof

import (
	"fmt"
	"go/ast"
	"go/token"
	"strings"

	"lattice/judge/lang"
)

// variablesOf names what a function declares as variables, and never as anything else.
func variablesOf(function ast.Node) map[string]bool {
	variables := map[string]bool{}
	declare := func(name ast.Expr, isVariable bool) {
		if name, ok := name.(*ast.Ident); ok {
			was, known := variables[name.Name]
			variables[name.Name] = isVariable && (was || !known)
		}
	}
	for node := range ast.Preorder(function) {
		switch node := node.(type) {
		case *ast.Field:
			for _, name := range node.Names {
				declare(name, true)
			}
		case *ast.AssignStmt:
			for _, name := range node.Lhs {
				declare(name, true)
			}
		case *ast.RangeStmt:
			declare(node.Key, true)
			declare(node.Value, true)
		case *ast.TypeSpec:
			declare(node.Name, false)
		case *ast.FuncDecl:
			if node.Type.TypeParams != nil {
				for _, field := range node.Type.TypeParams.List {
					for _, name := range field.Names {
						declare(name, false)
					}
				}
			}
		case *ast.GenDecl:
			for _, spec := range node.Specs {
				if spec, ok := spec.(*ast.ValueSpec); ok {
					for _, name := range spec.Names {
						declare(name, node.Tok == token.VAR)
					}
				}
			}
		}
	}
	return variables
}

// isVariable is true of an expression that is surely no untyped constant, and has one value.
func (s scope) isVariable(node ast.Expr) bool {
	for {
		switch link := node.(type) {
		case *ast.Ident:
			return s.variables[link.Name]
		case *ast.SelectorExpr:
			node = link.X
		case *ast.IndexExpr:
			node = link.X
		case *ast.ParenExpr:
			node = link.X
		case *ast.BinaryExpr:
			// A comparison's result is untyped, and a shift has the type of its left side.
			if link.Op.Precedence() <= token.EQL.Precedence() {
				return false
			}
			if link.Op != token.SHL && link.Op != token.SHR && s.isVariable(link.Y) {
				return true
			}
			node = link.X
		default:
			return false
		}
	}
}

// arguments changes what is handed to a callback or a method. A test that
// asserts inside its own callback cannot notice that the call was dropped.
func (s scope) arguments(call *ast.CallExpr) {
	if !s.isVariable(call.Fun) || s.incidental {
		return
	}
	for _, argument := range call.Args {
		if s.isVariable(argument) && !isName(argument, "ctx") && s.lastCall < argument.End() {
			if id := s.valueMutant(lang.OtherConstant, argument.Pos(), argument.End()); id != 0 {
				s.wrap(argument, fmt.Sprintf("%s.Value(%d, ", s.probe, id), ")")
			}
		}
	}
}

// sent changes the value of a send, which takes its type from the channel.
func (s scope) sent(send *ast.SendStmt) {
	channel, ok := s.repeatable(send.Chan)
	// The channel is evaluated twice, so it may hold no call or receive.
	if !ok || strings.ContainsAny(channel, "(<") {
		return
	}
	if id := s.valueMutant(lang.OtherConstant, send.Pos(), headEnd(send)); id != 0 {
		s.wrap(send.Value, fmt.Sprintf("%s.Into(%s).Value(%d, ", s.probe, channel, id), ")")
	}
}
