package golang

import (
	"cmp"
	"go/ast"
	"go/scanner"
	"go/token"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"lattice/judge/lang"
	"lattice/judge/lang/golang/gosyntax"
)

// source is one parsed file and the declarations found in it so far.
type source struct {
	path     string
	content  []byte
	file     *token.File
	comments *lang.Comments
	// values are the package-level variables and constants, and the functions
	// that may return a table, by name.
	values map[string]*value
	tests  []*lang.Test
	err    error
}

// value is summed up once, however many tests use it.
type value struct {
	node        ast.Node
	fingerprint string
	cases       []lang.Case
}

func declarations(file *lang.File) ([]*lang.Test, error) {
	path, content, tree := file.Path, file.Content, gosyntax.Of(file).File
	s := &source{path: path, content: content, file: gosyntax.Of(file).Positions, values: map[string]*value{}}
	if s.file == nil {
		return nil, nil
	}
	s.comments = lang.NewComments(content, isCode)
	for _, group := range tree.Comments {
		for _, comment := range group.List {
			s.comments.Add(s.file.Offset(comment.Pos()), s.file.Offset(comment.End()), s.line(comment.Pos()))
		}
	}
	types := map[string]*ast.TypeSpec{}
	var functions []*ast.FuncDecl
	for _, declaration := range tree.Decls {
		switch declaration := declaration.(type) {
		case *ast.FuncDecl:
			if declaration.Body == nil {
				continue
			}
			functions = append(functions, declaration)
			if declaration.Recv == nil && returnsTable(declaration) {
				s.values[declaration.Name.Name] = &value{node: declaration.Body}
			}
		case *ast.GenDecl:
			for _, spec := range declaration.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					types[spec.Name.Name] = spec
				case *ast.ValueSpec:
					for i, node := range spec.Values[:min(len(spec.Values), len(spec.Names))] {
						s.values[spec.Names[i].Name] = &value{node: node}
					}
				}
			}
		}
	}
	runners := map[string]*lang.Test{}
	for _, function := range functions {
		if function.Recv == nil && isTestFunction(function) {
			test := s.declare(function.Name.Name, nil, function, function.Body)
			for _, suite := range test.Suites {
				runners[suite] = test
			}
		}
	}
	suites := map[string]*lang.Test{}
	for _, method := range functions {
		if method.Recv.NumFields() != 1 || !strings.HasPrefix(method.Name.Name, "Test") || method.Type.Params.NumFields() > 0 {
			continue
		}
		name := typeName(method.Recv.List[0].Type)
		if suites[name] == nil {
			suite := &lang.Test{File: path, Line: s.line(method.Pos()), Name: name, Parent: runners[name], Group: true}
			if spec := types[name]; spec != nil {
				suite.Line, suite.Fingerprint = s.line(spec.Pos()), s.fingerprint(spec.Type)
				suite.Comment = s.comments.On(suite.Line, suite.Line)
			}
			suites[name], s.tests = suite, append(s.tests, suite)
		}
		s.declare(method.Name.Name, suites[name], method, method.Body)
	}
	return s.tests, s.err
}

// isTestFunction follows go test: the prefix may not run on into a lower-case word.
func isTestFunction(function *ast.FuncDecl) bool {
	for prefix, parameters := range map[string]int{"Test": 1, "Fuzz": 1, "Example": 0} {
		if rest, found := strings.CutPrefix(function.Name.Name, prefix); found {
			first, _ := utf8.DecodeRuneInString(rest)
			return !unicode.IsLower(first) && function.Type.Params.NumFields() == parameters &&
				(parameters == 0 || typeName(function.Type.Params.List[0].Type) != "M")
		}
	}
	return false
}

func returnsTable(function *ast.FuncDecl) bool {
	if function.Type.Results.NumFields() != 1 {
		return false
	}
	switch function.Type.Results.List[0].Type.(type) {
	case *ast.ArrayType, *ast.MapType:
		return true
	}
	return false
}

// typeName is the name of the type that an expression denotes or makes a value of.
func typeName(node ast.Expr) string {
	switch node := node.(type) {
	case *ast.Ident:
		return node.Name
	case *ast.SelectorExpr:
		return node.Sel.Name
	case *ast.StarExpr:
		return typeName(node.X)
	case *ast.UnaryExpr:
		return typeName(node.X)
	case *ast.IndexExpr:
		return typeName(node.X)
	case *ast.CompositeLit:
		return typeName(node.Type)
	case *ast.CallExpr:
		if typeName(node.Fun) == "new" && len(node.Args) == 1 {
			return typeName(node.Args[0])
		}
	}
	return ""
}

// declare records a test, whose code is body, and the subtests inside it.
func (s *source) declare(name string, parent *lang.Test, at, body ast.Node) *lang.Test {
	line := s.line(at.Pos())
	test := &lang.Test{File: s.path, Line: line, Name: name, Parent: parent, Comment: s.comments.On(line, line)}
	if test.Depth() > lang.MaxNesting {
		s.err = lang.ErrTooDeep
		return test
	}
	s.tests = append(s.tests, test)
	computesNames := false
	var tables []*value
	subtests := map[ast.Node]bool{}
	ast.Inspect(body, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Ident:
			if table := s.values[node.Name]; table != nil && !slices.Contains(tables, table) {
				tables = append(tables, table)
			}
		case *ast.CallExpr:
			callee, isMethod := node.Fun.(*ast.SelectorExpr)
			if !isMethod || callee.Sel.Name != "Run" || len(node.Args) != 2 {
				break
			}
			_, isClosure := node.Args[1].(*ast.FuncLit)
			if name, literal := text(node.Args[0]); literal && (isClosure || isTestHandle(callee.X)) {
				s.declare(name, test, node, node.Args[1])
				subtests[node] = true
				return false
			}
			if typeName(callee.X) == "suite" && !isClosure {
				test.Suites = append(test.Suites, typeName(node.Args[1]))
			} else {
				computesNames = true
			}
		}
		return true
	})
	sums := []string{s.fingerprint(body)}
	if computesNames {
		test.Cases = s.cases(body, subtests)
	}
	for _, table := range tables {
		if table.fingerprint == "" {
			table.fingerprint = s.fingerprint(table.node)
		}
		sums = append(sums, table.fingerprint)
		if computesNames {
			if table.cases == nil {
				table.cases = s.cases(table.node, nil)
			}
			test.Cases = append(test.Cases, table.cases...)
		}
	}
	test.Fingerprint = lang.Fingerprint(sums...)
	return test
}

func isTestHandle(node ast.Expr) bool {
	return slices.Contains([]string{"t", "tt", "s", "suite"}, typeName(node))
}

// cases lists the strings in the rows of the tables below a node.
func (s *source) cases(root ast.Node, skip map[ast.Node]bool) []lang.Case {
	var cases []lang.Case
	add := func(node ast.Expr) {
		if name, literal := text(node); literal && name != "" {
			cases = append(cases, lang.Case{Name: name, Line: s.line(node.Pos())})
		}
	}
	ast.Inspect(root, func(node ast.Node) bool {
		if table, ok := node.(*ast.CompositeLit); ok {
			for _, element := range table.Elts {
				if pair, keyed := element.(*ast.KeyValueExpr); keyed {
					add(pair.Key)
					element = pair.Value
				}
				add(element)
			}
		}
		return !skip[node]
	})
	return cases
}

func text(node ast.Expr) (string, bool) {
	literal, ok := node.(*ast.BasicLit)
	if !ok || literal.Kind != token.STRING {
		return "", false
	}
	value, err := strconv.Unquote(literal.Value)
	return value, err == nil
}

// line ignores //line directives, which could place a test anywhere.
func (s *source) line(at token.Pos) int {
	return s.file.PositionFor(at, false).Line
}

// fingerprint sums a node's tokens, without the separators that depend on line breaks.
func (s *source) fingerprint(node ast.Node) string {
	start := s.file.Offset(node.Pos())
	var tokens []string
	scan(s.content[start:max(start, s.file.Offset(node.End()))], func(kind token.Token, literal string) {
		if kind != token.SEMICOLON && kind != token.COMMA {
			tokens = append(tokens, cmp.Or(literal, kind.String()))
		}
	})
	return lang.Fingerprint(tokens...)
}

func scan(code []byte, visit func(kind token.Token, literal string)) {
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile("", -1, len(code)), code, nil, 0)
	for _, kind, literal := tokens.Scan(); kind != token.EOF; _, kind, literal = tokens.Scan() {
		visit(kind, literal)
	}
}
