package gosuite

import (
	"go/ast"
	"go/doc"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"lattice/judge/lang"
	"lattice/judge/lang/golang/gosyntax"
	"lattice/judge/lang/suite"
	"lattice/judge/lang/suite/term"
)

// results marks a list that holds several results of one call.
const results = "results"

type lowering struct {
	tree    *gosyntax.Tree
	content string
	types   map[string]ast.Expr
	// inExample is true where printing is what a test checks.
	inExample bool
	// named are the results of the enclosing function, if they have names.
	named []ast.Expr
}

func lower(file *lang.File) *term.Term {
	l := &lowering{tree: gosyntax.Of(file), content: string(file.Content), types: map[string]ast.Expr{}}
	if l.tree.Positions == nil {
		return term.Make(term.OpBlock)
	}
	var names, tests []*term.Term
	var receivers []string
	methods := map[string][]*term.Term{}
	for _, declaration := range l.tree.File.Decls {
		if general, ok := declaration.(*ast.GenDecl); ok {
			names = append(names, l.declaration(general, term.Lazy)...)
		}
	}
	for _, declaration := range l.tree.File.Decls {
		f, ok := declaration.(*ast.FuncDecl)
		if !ok || f.Body == nil {
			continue
		}
		l.inExample = f.Recv == nil && strings.HasPrefix(f.Name.Name, "Example")
		function := l.function(f.Name.Name, f.Recv, f.Type, f.Body)
		switch {
		case f.Recv.NumFields() == 1:
			receiver := typeName(f.Recv.List[0].Type)
			if methods[receiver] == nil {
				receivers = append(receivers, receiver)
			}
			methods[receiver] = append(methods[receiver], term.New(term.OpAssign, term.Declares, term.Name(f.Name.Name), function))
		case f.Name.Name == "init":
			tests = append(tests, term.Make(term.OpHook, function))
		case isTest(f):
			tests = append(tests, l.at(f, term.Make(term.OpTest, term.String(f.Name.Name), l.withOutput(f, function), term.False)))
			fallthrough
		default:
			names = append(names, term.New(term.OpAssign, term.Lazy, term.Name(f.Name.Name), function))
		}
	}
	for _, receiver := range receivers {
		bases := term.Make(term.OpList)
		if strings.HasSuffix(file.Path, "_test.go") {
			bases = term.Make(term.OpList, term.Name("Suite"))
		}
		class := term.New(term.OpClass, receiver, bases, term.Make(term.OpBlock, methods[receiver]...)).At(methods[receiver][0].Kids[1].Line, "")
		names = append(names, term.New(term.OpAssign, term.Declares, term.Name(receiver+" methods"), class))
	}
	return term.Make(term.OpBlock, slices.Concat(names, tests)...)
}

func isTest(f *ast.FuncDecl) bool {
	for _, prefix := range []string{"Test", "Fuzz", "Example"} {
		if rest, found := strings.CutPrefix(f.Name.Name, prefix); found {
			first, _ := utf8.DecodeRuneInString(rest)
			return !unicode.IsLower(first) && f.Name.Name != "TestMain"
		}
	}
	return false
}

// withOutput makes an example assert its output. One without any is not run.
func (l *lowering) withOutput(f *ast.FuncDecl, function *term.Term) *term.Term {
	if !l.inExample {
		return function
	}
	body := term.Nil
	alone := &ast.File{Name: l.tree.File.Name, Decls: []ast.Decl{f}, Comments: l.tree.File.Comments}
	for _, example := range doc.Examples(alone) {
		if example.Output != "" || example.EmptyOutput {
			output := term.Binary("==", term.Name("output"), term.String(strings.TrimSpace(example.Output)))
			body = term.Make(term.OpBlock, function.Kids[1], term.Make(term.OpAssert, output).At(l.tree.Line(f.Body.Rbrace), "// Output: "+example.Output))
		}
	}
	return term.Make(term.OpFunc, function.Kids[0], body)
}

func (l *lowering) at(node ast.Node, t *term.Term) *term.Term {
	if !node.Pos().IsValid() {
		return t
	}
	start := l.tree.Offset(node.Pos())
	return t.At(l.tree.Line(node.Pos()), l.content[start:max(start, l.tree.Offset(node.End()))])
}

func (l *lowering) declaration(d *ast.GenDecl, how string) []*term.Term {
	var terms []*term.Term
	declare := func(how, name string, value *term.Term) {
		terms = append(terms, term.New(term.OpAssign, how, term.Name(name), value))
	}
	for place, spec := range d.Specs {
		switch spec := spec.(type) {
		case *ast.ImportSpec:
			module, _ := strconv.Unquote(spec.Path.Value)
			name := packageName(module)
			if spec.Name != nil {
				name = spec.Name.Name
			}
			declare(term.Declares, name, term.Named(term.OpImport, "", module))
		case *ast.TypeSpec:
			l.types[spec.Name.Name] = spec.Type
			declare(how, spec.Name.Name, term.New(term.OpClass, spec.Name.Name, term.Make(term.OpList), l.members(spec.Type)))
		case *ast.ValueSpec:
			for i, name := range spec.Names {
				switch {
				case len(spec.Values) == len(spec.Names):
					declare(how, name.Name, l.expression(spec.Values[i]))
				case len(spec.Values) > 0:
					declare(how, name.Name, term.New(term.OpOther, "result", l.expression(spec.Values[0]), term.Number(strconv.Itoa(i))))
				case spec.Type == nil:
					declare(how, name.Name, term.New(term.OpOther, "iota", term.Number(strconv.Itoa(place))))
				default:
					declare(how, name.Name, l.composite(spec.Type, nil))
				}
			}
		}
	}
	return terms
}

func packageName(module string) string {
	name := path.Base(module)
	if _, err := strconv.Atoi(strings.TrimPrefix(name, "v")); err == nil {
		name = path.Base(path.Dir(module))
	}
	name, _, _ = strings.Cut(strings.TrimPrefix(name, "go-"), ".")
	return name
}

func (l *lowering) members(of ast.Expr) *term.Term {
	var members []*term.Term
	for _, f := range l.fields(of) {
		members = append(members, term.New(term.OpAssign, term.Declares, term.Name(f.name), term.Nil))
	}
	return term.Make(term.OpBlock, members...)
}

type field struct {
	name string
	kind ast.Expr
}

func fieldsOf(list *ast.FieldList) []field {
	var fields []field
	if list == nil {
		return nil
	}
	for _, f := range list.List {
		for _, name := range f.Names {
			fields = append(fields, field{name.Name, f.Type})
		}
		if len(f.Names) == 0 {
			fields = append(fields, field{typeName(f.Type), f.Type})
		}
	}
	return fields
}

// underlying sees through a pointer, and a type that the file declares.
func (l *lowering) underlying(kind ast.Expr) ast.Expr {
	if pointer, ok := kind.(*ast.StarExpr); ok {
		kind = pointer.X
	}
	if name, ok := kind.(*ast.Ident); ok && l.types[name.Name] != nil {
		return l.types[name.Name]
	}
	return kind
}

func (l *lowering) fields(kind ast.Expr) []field {
	if record, ok := l.underlying(kind).(*ast.StructType); ok {
		return fieldsOf(record.Fields)
	}
	return nil
}

func typeName(kind ast.Expr) string {
	switch kind := kind.(type) {
	case *ast.StarExpr:
		return typeName(kind.X)
	case *ast.IndexExpr:
		return typeName(kind.X)
	case *ast.SelectorExpr:
		return kind.Sel.Name
	case *ast.Ident:
		return kind.Name
	}
	return "unnamed"
}

func (l *lowering) function(name string, receiver *ast.FieldList, signature *ast.FuncType, body *ast.BlockStmt) *term.Term {
	var parameters []*term.Term
	for _, f := range slices.Concat(fieldsOf(receiver), fieldsOf(signature.Params)) {
		parameter := term.Name(f.name)
		if term.Among(types.ExprString(f.kind), "*testing.T *testing.B testing.TB") {
			parameter = term.Named(term.OpName, f.name, suite.Handle)
		}
		if _, variadic := f.kind.(*ast.Ellipsis); variadic {
			parameter = term.Make(term.OpSpread, parameter)
		}
		parameters = append(parameters, parameter)
	}
	// The list's text holds the rest of the signature, and says whether it starts with a receiver.
	shape := strconv.Itoa(signature.Results.NumFields())
	if receiver != nil {
		shape = term.Bound + shape
	}
	outer := l.named
	defer func() { l.named = outer }()
	l.named = nil
	var statements []*term.Term
	for _, f := range fieldsOf(signature.Results) {
		if len(signature.Results.List[0].Names) > 0 {
			l.named = append(l.named, ast.NewIdent(f.name))
			statements = append(statements, term.New(term.OpAssign, term.Declares, term.Name(f.name), zero(f.kind)))
		}
	}
	return l.at(body, term.New(term.OpFunc, name, term.New(term.OpList, shape, parameters...), scoped(append(statements, l.block(body.List).Kids...)...)))
}

func (l *lowering) expressions(nodes []ast.Expr) []*term.Term {
	terms := make([]*term.Term, len(nodes))
	for i, node := range nodes {
		terms[i] = l.expression(node)
	}
	return terms
}

func (l *lowering) expression(node ast.Expr) *term.Term {
	switch node := node.(type) {
	case nil:
		return term.Nil
	case *ast.Ident:
		if term.Among(node.Name, "nil true false") {
			return term.New(term.OpLiteral, node.Name)
		}
		return term.Name(node.Name)
	case *ast.BasicLit:
		if text, err := strconv.Unquote(node.Value); err == nil {
			return term.String(text)
		}
		return term.Number(node.Value)
	case *ast.ParenExpr:
		return l.expression(node.X)
	case *ast.StarExpr:
		return l.expression(node.X)
	case *ast.SelectorExpr:
		return term.New(term.OpSelect, node.Sel.Name, l.expression(node.X))
	case *ast.IndexExpr:
		return term.Make(term.OpIndex, l.expression(node.X), l.expression(node.Index))
	case *ast.SliceExpr:
		return term.New(term.OpOther, "slice", l.expressions([]ast.Expr{node.X, node.Low, node.High})...)
	case *ast.TypeAssertExpr:
		return term.New(term.OpOther, "as", l.expression(node.X), l.expression(node.Type))
	case *ast.UnaryExpr:
		return unary(node.Op, l.expression(node.X))
	case *ast.BinaryExpr:
		return binary(node.Op, l.expression(node.X), l.expression(node.Y))
	case *ast.CallExpr:
		return l.call(node)
	case *ast.CompositeLit:
		return l.at(node, l.composite(node.Type, node.Elts))
	case *ast.FuncLit:
		return l.function("", nil, node.Type, node.Body)
	}
	return term.New(term.OpOther, strings.ReplaceAll(types.ExprString(node), "interface{}", "any"))
}

func unary(operator token.Token, operand *term.Term) *term.Term {
	switch {
	case operator == token.AND && operand.Op == term.OpName:
		return term.Make(term.OpAddress, operand)
	case operator == token.AND:
		return operand
	case operator == token.NOT:
		return term.Make(term.OpNot, operand)
	case operator == token.SUB && operand.Op == term.OpLiteral:
		return term.Number("-" + operand.Text)
	}
	return term.New(term.OpOther, operator.String(), operand)
}

// longestJoin bounds the parts of a concatenation that are kept in one list.
const longestJoin = 64

func binary(operator token.Token, left, right *term.Term) *term.Term {
	if (operator == token.EQL || operator == token.NEQ) && (right.Is(term.True) || right.Is(term.False)) {
		if (operator == token.EQL) == right.Is(term.True) {
			return left
		}
		return term.Make(term.OpNot, left)
	}
	if operator == token.ADD && left.Op == term.OpJoin && len(left.Kids) < longestJoin {
		return term.Make(term.OpJoin, append(slices.Clone(left.Kids), right)...)
	}
	_, leftIsText := left.Quoted()
	if _, rightIsText := right.Quoted(); operator == token.ADD && (leftIsText || rightIsText) {
		return term.Make(term.OpJoin, left, right)
	}
	return term.Binary(operator.String(), left, right)
}

func (l *lowering) call(node *ast.CallExpr) *term.Term {
	callee, arguments := l.expression(node.Fun), l.expressions(node.Args)
	if node.Ellipsis.IsValid() && len(arguments) > 0 {
		arguments[len(arguments)-1] = term.Make(term.OpSpread, arguments[len(arguments)-1])
	}
	switch name := callee.Callee(); {
	case l.inExample && strings.HasPrefix(name, "Print"):
		callee = term.Name("print output")
	case name == "Appendf" && callee.Kid(0).Text == "fmt" && len(arguments) > 1 && arguments[0].Is(term.Nil):
		text := term.Make(term.OpCall, slices.Concat([]*term.Term{term.New(term.OpSelect, "Sprintf", callee.Kids[0])}, arguments[1:])...)
		callee, arguments = term.New(term.OpOther, "[]byte"), []*term.Term{text}
	case name == "panic" && len(arguments) == 1:
		return term.Make(term.OpThrow, arguments[0])
	case name == "new" && len(arguments) == 1 && callee.Op == term.OpName && arguments[0].Op != term.OpLiteral:
		return l.composite(node.Args[0], nil)
	}
	call := l.at(node, term.Make(term.OpCall, slices.Concat([]*term.Term{callee}, arguments)...))
	if callee.Op == term.OpSelect && callee.Text == "Cleanup" {
		return term.Make(term.OpDefer, call)
	}
	return call
}

// composite names the fields of a struct that the file declares, and fills in those left out.
func (l *lowering) composite(kind ast.Expr, elements []ast.Expr) *term.Term {
	value := func(node, kind ast.Expr) *term.Term {
		if inner, ok := node.(*ast.CompositeLit); ok && inner.Type == nil {
			return l.at(inner, l.composite(kind, inner.Elts))
		}
		return l.expression(node)
	}
	var elementKind ast.Expr
	op, name, fields := term.OpRecord, typeName(kind), l.fields(kind)
	switch kind := l.underlying(kind).(type) {
	case *ast.ArrayType:
		op, name, elementKind = term.OpList, "", kind.Elt
	case *ast.MapType:
		elementKind = kind.Value
	}
	var kids []*term.Term
	for i, element := range elements {
		pair, keyed := element.(*ast.KeyValueExpr)
		switch {
		case keyed:
			key := l.expression(pair.Key)
			if key.Op == term.OpName && elementKind == nil {
				key = term.String(key.Text)
			}
			kids = append(kids, term.Make(term.OpPair, key, value(pair.Value, elementKind)))
		case i < len(fields):
			kids = append(kids, term.Make(term.OpPair, term.String(fields[i].name), l.expression(element)))
		default:
			kids = append(kids, value(element, elementKind))
		}
	}
	given := term.Make(op, kids...)
	for _, f := range fields {
		if len(elements) > 0 && given.Field(f.name) == nil {
			kids = append(kids, term.Make(term.OpPair, term.String(f.name), zero(f.kind)))
		}
	}
	return term.New(op, name, kids...)
}

func zero(kind ast.Expr) *term.Term {
	name, _ := kind.(*ast.Ident)
	switch {
	case name == nil:
	case name.Name == "string":
		return term.String("")
	case name.Name == "bool":
		return term.False
	case term.Among(strings.TrimRight(name.Name, "123468"), "int uint float byte rune"):
		return term.Number("0")
	}
	return term.Nil
}
