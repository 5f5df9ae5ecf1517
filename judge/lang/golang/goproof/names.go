package goproof

import (
	"go/ast"
	"go/token"
	"path"
	"slices"
	"strings"
)

func isName(node ast.Expr, names ...string) bool {
	name, ok := node.(*ast.Ident)
	return ok && slices.Contains(names, name.Name)
}

// importName guesses that a package is named after its folder.
func importName(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	return path.Base(strings.Trim(spec.Path.Value, "\"`"))
}

// chain lists the names in a.b().c from right to left.
func chain(node ast.Expr) []string {
	var names []string
	for {
		switch link := node.(type) {
		case *ast.Ident:
			return append(names, link.Name)
		case *ast.SelectorExpr:
			names, node = append(names, link.Sel.Name), link.X
		case *ast.CallExpr:
			node = link.Fun
		default:
			return names
		}
	}
}

var (
	observers = strings.Fields(`log logs logf logger logging slog glog klog zap zerolog logrus debugf infof warnf tracef
		metric metrics statsd prometheus withlabelvalues trace tracer tracing span otel telemetry`)
	cleanups = strings.Fields(`close cancel stop`)
)

// isIncidental reports whether a statement only logs, measures or tidies up.
func isIncidental(statement ast.Node) bool {
	mentions := func(call ast.Expr, words []string) bool {
		return slices.ContainsFunc(chain(call), func(name string) bool {
			return slices.Contains(words, strings.ToLower(name)) || strings.HasSuffix(name, "Logger")
		})
	}
	switch node := statement.(type) {
	case *ast.ExprStmt:
		return mentions(node.X, observers)
	case *ast.DeferStmt:
		return mentions(node.Call, observers) || mentions(node.Call, cleanups)
	case *ast.IfStmt:
		return node.Else == nil && !slices.ContainsFunc(node.Body.List, func(inner ast.Stmt) bool {
			call, ok := inner.(*ast.ExprStmt)
			return !ok || !isIncidental(call)
		})
	}
	return false
}

// synchronises is true of calls without which a program can only hang or crash.
func synchronises(call *ast.CallExpr) bool {
	method, ok := call.Fun.(*ast.SelectorExpr)
	return ok && len(call.Args) == 0 && isName(method.Sel, "Lock", "Unlock", "RLock", "RUnlock", "Done")
}

func signalsProcesses(file *ast.File) bool {
	for node := range ast.Preorder(file) {
		if name, ok := node.(*ast.SelectorExpr); ok && isName(name.X, "os", "syscall", "unix") && isName(name.Sel, "Kill", "FindProcess") {
			return true
		}
	}
	return false
}

// buildsPath is true of values without which a variable could name a parent
// folder, which the code might go on to remove.
func buildsPath(value ast.Expr) bool {
	for {
		switch node := value.(type) {
		case *ast.CallExpr:
			function, ok := node.Fun.(*ast.SelectorExpr)
			return ok && isName(function.X, "path", "filepath")
		case *ast.BasicLit:
			return node.Kind == token.STRING && strings.Contains(node.Value, "/")
		case *ast.BinaryExpr:
			if buildsPath(node.Y) {
				return true
			}
			value = node.X
		default:
			return false
		}
	}
}
