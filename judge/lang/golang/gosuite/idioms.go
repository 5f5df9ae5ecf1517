package gosuite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"lattice/judge/lang/suite/term"
)

// This file gives one form to the old and new idioms that go fix chooses between.

// waitedFor restates wg.Add(1) and a goroutine that defers wg.Done() as wg.Go, or returns nil.
func (l *lowering) waitedFor(first, second ast.Stmt) *term.Term {
	add, isExpression := first.(*ast.ExprStmt)
	start, isGo := second.(*ast.GoStmt)
	if !isExpression || !isGo {
		return nil
	}
	function, isLiteral := start.Call.Fun.(*ast.FuncLit)
	group, adds := strings.CutSuffix(types.ExprString(add.X), ".Add(1)")
	if !isLiteral || !adds || len(function.Body.List) == 0 || !defers(function.Body.List[0], group+".Done()") {
		return nil
	}
	owner := l.expression(add.X).Kid(0).Kid(0)
	return l.at(second, term.Make(term.OpCall, term.New(term.OpSelect, "Go", owner), term.Make(term.OpFunc, term.Make(term.OpList), l.expression(start.Call))))
}

func defers(node ast.Stmt, call string) bool {
	deferred, ok := node.(*ast.DeferStmt)
	return ok && types.ExprString(deferred.Call) == call
}

// testContext restates a context that is cancelled only when the test ends as t.Context(), or returns nil.
func (l *lowering) testContext(nodes []ast.Stmt) *term.Term {
	made, ok := nodes[0].(*ast.AssignStmt)
	if !ok || made.Tok != token.DEFINE || len(made.Lhs) != 2 || types.ExprString(made.Lhs[1]) != "cancel" || !defers(nodes[1], "cancel()") ||
		!term.Among(types.ExprString(made.Rhs[0]), "context.WithCancel(context.Background()) context.WithCancel(context.TODO())") {
		return nil
	}
	for _, node := range nodes[2:] {
		for inner := range ast.Preorder(node) {
			if name, isName := inner.(*ast.Ident); isName && name.Name == "cancel" {
				return nil
			}
		}
	}
	return l.at(made, term.New(term.OpAssign, term.Declares, l.expression(made.Lhs[0]), term.Name("Context")))
}

func calling(module, name string, arguments ...*term.Term) *term.Term {
	return term.Make(term.OpCall, slices.Concat([]*term.Term{term.Named(term.OpName, name, module)}, arguments)...)
}

// idiom restates a library's call as the one that it replaces or is replaced by, or returns nil.
func idiom(name string, call *term.Term) *term.Term {
	module, arguments := call.Kids[0].Origin, call.Kids[1:]
	switch name {
	case "strings.SplitSeq", "strings.SplitAfterSeq", "strings.FieldsSeq", "bytes.SplitSeq", "bytes.SplitAfterSeq", "bytes.FieldsSeq":
		return term.New(term.OpOther, term.Sequence, calling(module, strings.TrimSuffix(call.Callee(), "Seq"), arguments...))
	case "slices.Values", "maps.Values":
		return term.New(term.OpOther, term.Sequence, call.Kid(1))
	case "strings.Replace", "bytes.Replace":
		if len(arguments) == 4 && arguments[3].Is(term.Number("-1")) {
			return calling(module, "ReplaceAll", arguments[:3]...)
		}
	case "sort.Strings", "sort.Ints":
		return calling("slices", "Sort", arguments...)
	case "reflect.TypeOf":
		return typeOf(call.Kid(1))
	}
	return nil
}

// reflected is the Text of a reflect.Type that the source names. Its kid is the name.
const reflected = "type"

func namedType(name string) *term.Term {
	if name == "" || name == "unnamed" {
		return nil
	}
	return term.New(term.OpOther, reflected, term.String(name))
}

// typeOf gives the type of a value that shows it, or nil.
func typeOf(value *term.Term) *term.Term {
	_, isText := value.Quoted()
	_, notWhole := strconv.Atoi(value.Plain())
	switch {
	case value.Op == term.OpRecord && value.Text != "variable":
		return namedType(value.Text)
	case value.Op == term.OpCall && len(value.Kids) == 2 && value.Kids[1].Is(term.Nil) && strings.HasPrefix(value.Source, "(*"):
		return namedType(value.Callee())
	case isText:
		return namedType("string")
	case notWhole == nil:
		return namedType("int")
	}
	return nil
}

// reflection restates reflect.TypeFor, and Elem of a pointer's type, as lowering drops pointers. It is nil for other calls.
func reflection(callee *term.Term) *term.Term {
	switch owner := callee.Kid(0); {
	case callee.Op == term.OpIndex && owner.Origin == "reflect" && owner.Text == "TypeFor":
		return namedType(callee.Kid(1).Callee())
	case callee.Op == term.OpSelect && callee.Text == "Elem" && owner.Op == term.OpOther && owner.Text == reflected:
		return owner
	}
	return nil
}
