package golang

import (
	"go/ast"
	"go/parser"
	"go/token"
)

// isCode reports whether a line is, or opens, a declaration or a statement
// that does something. Much prose parses as an expression or a label.
func isCode(line string) bool {
	parse := func(code string) ast.Decl {
		tree, err := parser.ParseFile(token.NewFileSet(), "", "package p\n"+code, parser.SkipObjectResolution)
		if err != nil || len(tree.Decls) == 0 {
			return nil
		}
		return tree.Decls[0]
	}
	for _, closing := range []string{"", "\n}", "\n})", "\n)"} {
		if parse(line+closing) != nil {
			return true
		}
		function, ok := parse("func _() {\n" + line + closing + "\n}").(*ast.FuncDecl)
		if !ok || len(function.Body.List) == 0 {
			continue
		}
		switch statement := function.Body.List[0].(type) {
		case *ast.LabeledStmt:
			return false
		case *ast.AssignStmt:
			_, isSum := statement.Lhs[0].(*ast.BinaryExpr)
			return !isSum
		case *ast.ExprStmt:
			call, isCall := statement.X.(*ast.CallExpr)
			return isCall && call.Lparen == call.Fun.End()
		}
		return true
	}
	return false
}
