package gosuite

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"lattice/judge/lang/suite/term"
)

func scoped(statements ...*term.Term) *term.Term {
	return term.New(term.OpBlock, term.Scoped, statements...)
}

func (l *lowering) block(nodes []ast.Stmt) *term.Term {
	var statements []*term.Term
	for i := 0; i < len(nodes); i++ {
		node := nodes[i]
		if i+1 < len(nodes) {
			if pair := cmp.Or(l.waitedFor(node, nodes[i+1]), l.testContext(nodes[i:])); pair != nil {
				statements = append(statements, pair)
				i++
				continue
			}
		}
		statements = append(statements, l.statement(node))
		if deferred, ok := node.(*ast.DeferStmt); ok && recovers(deferred) {
			rest := term.New(term.OpTry, term.Swallows, l.block(nodes[i+1:]), term.Nil)
			return scoped(append(statements, l.at(node, rest))...)
		}
	}
	return scoped(statements...)
}

// recovers reports whether a deferred function stops a panic and does not report it.
func recovers(deferred *ast.DeferStmt) bool {
	stops, reports := false, false
	ast.Inspect(deferred, func(node ast.Node) bool {
		if call, ok := node.(*ast.CallExpr); ok {
			name := typeName(call.Fun)
			stops = stops || name == "recover"
			reports = reports || term.Among(name, "panic Error Errorf Fatal Fatalf Fail FailNow")
		}
		return true
	})
	return stops && !reports
}

func (l *lowering) statement(node ast.Stmt) *term.Term {
	if node == nil {
		return term.Nil
	}
	return l.at(node, l.bareStatement(node))
}

func (l *lowering) bareStatement(node ast.Stmt) *term.Term {
	switch node := node.(type) {
	case *ast.BlockStmt:
		return l.block(node.List)
	case *ast.ExprStmt:
		return l.expression(node.X)
	case *ast.DeclStmt:
		if general, ok := node.Decl.(*ast.GenDecl); ok {
			return term.Make(term.OpBlock, l.declaration(general, term.Declares)...)
		}
	case *ast.AssignStmt:
		return l.assignment(node)
	case *ast.IncDecStmt:
		return term.Make(term.OpAssign, l.expression(node.X), term.Binary(node.Tok.String()[:1], l.expression(node.X), term.Number("1")))
	case *ast.SendStmt:
		return term.Make(term.OpCall, term.Name("send"), l.expression(node.Chan), l.expression(node.Value))
	case *ast.IfStmt:
		return scoped(l.statement(node.Init), term.Make(term.OpIf, l.expression(node.Cond), l.block(node.Body.List), l.statement(node.Else)))
	case *ast.RangeStmt:
		key, element := l.expression(node.Key), l.expression(node.Value)
		return scoped(term.Make(term.OpLoop, key, element, counted(l.expression(node.X)), l.block(node.Body.List)))
	case *ast.ForStmt:
		return l.loop(node)
	case *ast.SwitchStmt:
		return scoped(l.statement(node.Init), l.cases(l.expression(node.Tag), node.Body.List))
	case *ast.TypeSwitchStmt:
		return scoped(l.statement(node.Init), l.statement(node.Assign), l.cases(term.Name("type"), node.Body.List))
	case *ast.SelectStmt:
		return l.cases(term.Nil, node.Body.List)
	case *ast.ReturnStmt:
		if len(node.Results) == 0 {
			return term.New(term.OpLeave, "return", l.several(l.named))
		}
		return term.New(term.OpLeave, "return", l.several(node.Results))
	case *ast.BranchStmt:
		if node.Tok == token.GOTO {
			return term.New(term.OpLeave, "return")
		} else if node.Tok != token.FALLTHROUGH {
			return term.New(term.OpLeave, node.Tok.String())
		}
	case *ast.LabeledStmt:
		return l.statement(node.Stmt)
	case *ast.DeferStmt:
		return term.Make(term.OpDefer, l.expression(node.Call))
	case *ast.GoStmt:
		call := l.expression(node.Call)
		return term.Make(term.OpCall, term.Name("Go"), term.Make(term.OpFunc, term.Make(term.OpList), call))
	}
	return term.Nil
}

func (l *lowering) several(nodes []ast.Expr) *term.Term {
	if len(nodes) <= 1 {
		return term.Make(term.OpList, l.expressions(nodes)...).Kid(0)
	}
	return term.New(term.OpList, results, l.expressions(nodes)...)
}

func (l *lowering) assignment(node *ast.AssignStmt) *term.Term {
	target, value := l.several(node.Lhs), l.several(node.Rhs)
	switch node.Tok {
	case token.DEFINE:
		return term.New(term.OpAssign, term.Declares, target, value)
	case token.ASSIGN:
	default:
		value = term.Binary(strings.TrimSuffix(node.Tok.String(), "="), target, value)
	}
	return term.Make(term.OpAssign, target, value)
}

// counted is the collection whose length bounds a loop, or else the bound.
func counted(bound *term.Term) *term.Term {
	if bound.Op == term.OpCall && bound.Callee() == "len" {
		return bound.Kid(1)
	}
	return bound
}

// loop gives a count from zero the form of a range.
func (l *lowering) loop(node *ast.ForStmt) *term.Term {
	start, condition, body := l.statement(node.Init), l.expression(node.Cond), l.block(node.Body.List)
	if next, ok := node.Post.(*ast.IncDecStmt); ok && next.Tok == token.INC && start.Kid(1).Text == "0" &&
		condition.Op == term.OpLess && condition.Kids[0].Is(start.Kid(0)) {
		return scoped(term.Make(term.OpLoop, start.Kids[0], term.Nil, counted(condition.Kids[1]), body))
	}
	return scoped(start, term.Make(term.OpLoop, term.Nil, term.Nil, term.New(term.OpOther, "while", condition), scoped(body, l.statement(node.Post))))
}

// cases restates a switch or a select as a chain of ifs.
func (l *lowering) cases(tag *term.Term, clauses []ast.Stmt) *term.Term {
	chain := term.Nil
	var branches []*term.Term
	for _, clause := range clauses {
		condition, body := term.False, term.Nil
		switch clause := clause.(type) {
		case *ast.CaseClause:
			for _, value := range l.expressions(clause.List) {
				if !tag.Is(term.Nil) {
					value = term.Binary("==", tag, value)
				}
				condition = term.Make(term.OpOr, condition, value)
			}
			body = l.block(clause.Body)
		case *ast.CommClause:
			if clause.Comm != nil {
				condition = term.New(term.OpOther, "ready")
			}
			body = scoped(l.statement(clause.Comm), l.block(clause.Body))
		}
		if condition.Is(term.False) {
			chain = body
		} else {
			branches = append(branches, l.at(clause, term.Make(term.OpIf, condition, body)))
		}
	}
	for _, branch := range slices.Backward(branches) {
		chain = term.Make(term.OpIf, branch.Kids[0], branch.Kids[1], chain).At(branch.Line, branch.Source)
	}
	return chain
}
