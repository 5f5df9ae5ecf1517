package gocode

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"strconv"
	"strings"

	"golang.org/x/mod/module"

	"lattice/judge/lang"
	"lattice/judge/lang/golang/gosyntax"
)

// dotted are the names that matter here, which a dot import leaves bare.
var dotted = map[string][]string{
	"testing": {"Testing", "Short", "Verbose", "CoverMode"},
	"os":      {"Exit", "Args", "Getenv", "LookupEnv", "Environ", "Executable"},
	"syscall": {"Exit", "Getenv"},
	"flag":    {"Lookup", "Set"},
	"runtime": {"Caller", "Callers", "Stack"},
}

type reader struct {
	*lang.Outline
	tree   *gosyntax.Tree
	source string
	depth  int
	// tooDeep ends the reading: a node finds its position by descending, so a long chain takes quadratic time.
	tooDeep bool
}

const maxDepth = 2000

func outline(file *lang.File) *lang.Outline {
	r := &reader{Outline: lang.NewOutline(file), tree: gosyntax.Of(file), source: string(file.Content)}
	root := &lang.Term{Kind: lang.BlockTerm, Line: 1, Source: r.source}
	if !r.tree.HasErrors() {
		root.Parts = r.declarations()
	}
	if r.tree.HasErrors() || r.tooDeep {
		root.Parts = []*lang.Term{lang.NewTerm(lang.FaultTerm, "")}
	}
	return r.Finish(root)
}

func (r *reader) declarations() (list []*lang.Term) {
	for _, spec := range r.tree.File.Imports {
		r.load(spec)
	}
	for _, group := range r.tree.File.Comments {
		for _, comment := range group.List {
			r.Comments = append(r.Comments, lang.Remark{Text: comment.Text, Line: r.tree.Line(comment.Pos())})
		}
	}
	for _, declaration := range r.tree.File.Decls {
		if term := r.term(declaration); term.Is(lang.BlockTerm) {
			list = append(list, term.Parts...)
		} else {
			list = append(list, term)
		}
	}
	return list
}

func (r *reader) load(spec *ast.ImportSpec) {
	imported, _ := strconv.Unquote(spec.Path.Value) // The parser has checked it.
	unversioned, _, _ := module.SplitPathVersion(imported)
	name := r.Import(imported, path.Base(unversioned), r.tree.Line(spec.Pos()))
	switch {
	case spec.Name == nil:
		r.Alias(name.Text, name)
	case spec.Name.Name == ".":
		for _, member := range dotted[imported] {
			r.Alias(member, name.Member(member))
		}
	case spec.Name.Name != "_":
		r.Alias(spec.Name.Name, name)
	}
}

func (r *reader) term(node ast.Node) *lang.Term {
	if node == nil {
		return nil
	}
	if r.tooDeep = r.tooDeep || r.depth > maxDepth; r.tooDeep {
		return block()
	}
	r.depth++
	defer func() { r.depth-- }()
	return r.place(r.convert(node), node)
}

func (r *reader) place(term *lang.Term, node ast.Node) *lang.Term {
	if term != nil && !r.tooDeep {
		term.Line, term.Source = r.tree.Line(node.Pos()), r.source[r.tree.Offset(node.Pos()):r.tree.Offset(node.End())]
	}
	return term
}

func terms[Node ast.Node](r *reader, nodes []Node) []*lang.Term {
	var list []*lang.Term
	for _, node := range nodes {
		list = append(list, r.term(node))
	}
	return list
}

func block(parts ...*lang.Term) *lang.Term { return lang.NewTerm(lang.BlockTerm, "", parts...) }

func (r *reader) convert(node ast.Node) *lang.Term {
	switch n := node.(type) {
	case *ast.ImportSpec, *ast.CommentGroup:
		return nil
	case *ast.Ident:
		if n.Name == "true" || n.Name == "false" || n.Name == "nil" {
			return lang.NewTerm(lang.WordTerm, n.Name)
		}
		return r.Name(n.Name)
	case *ast.BasicLit:
		if text, err := strconv.Unquote(n.Value); err == nil {
			return lang.NewTerm(lang.StringTerm, text)
		}
		return lang.NewNumber(n.Value)
	case *ast.SelectorExpr:
		return r.term(n.X).Member(n.Sel.Name)
	case *ast.ParenExpr:
		return r.term(n.X)
	case *ast.ExprStmt:
		return r.term(n.X)
	case *ast.DeclStmt:
		return r.term(n.Decl)
	case *ast.CallExpr:
		if name, ok := n.Fun.(*ast.Ident); ok && name.Name == "panic" {
			return lang.NewTerm(lang.ThrowTerm, "", terms(r, n.Args)...)
		}
		return lang.NewTerm(lang.CallTerm, "", terms(r, append([]ast.Expr{n.Fun}, n.Args...))...)
	case *ast.IndexExpr:
		return lang.NewTerm(lang.IndexTerm, "", r.term(n.X), r.term(n.Index))
	case *ast.BinaryExpr:
		return lang.NewTerm(lang.OperatorTerm, n.Op.String(), r.term(n.X), r.term(n.Y))
	case *ast.UnaryExpr:
		return lang.NewTerm(lang.OperatorTerm, n.Op.String(), r.term(n.X))
	case *ast.CompositeLit:
		return lang.NewTerm(lang.ListTerm, "", terms(r, n.Elts)...)
	case *ast.KeyValueExpr:
		return lang.NewTerm(lang.PairTerm, "", r.term(n.Key), r.term(n.Value))
	case *ast.ReturnStmt:
		return lang.NewTerm(lang.ReturnTerm, "", terms(r, n.Results)...)
	case *ast.BlockStmt:
		return block(terms(r, n.List)...)
	case *ast.GenDecl:
		return block(terms(r, n.Specs)...)
	case *ast.AssignStmt:
		return assign(n.Tok, terms(r, n.Lhs), terms(r, n.Rhs))
	case *ast.ValueSpec:
		return assign(token.DEFINE, terms(r, n.Names), terms(r, n.Values))
	case *ast.IfStmt:
		branch := lang.NewTerm(lang.IfTerm, "", r.term(n.Cond), r.term(n.Body), r.term(n.Else))
		if n.Init == nil {
			return branch
		}
		return block(r.term(n.Init), r.place(branch, n))
	case *ast.SwitchStmt:
		return r.cases(n)
	case *ast.FuncLit:
		return r.function("", n.Type, n.Body)
	case *ast.FuncDecl:
		function := r.function(n.Name.Name, n.Type, n.Body)
		if n.Recv.NumFields() > 0 {
			function.Owner = strings.TrimPrefix(types.ExprString(n.Recv.List[0].Type), "*")
		}
		return function
	}
	var children []ast.Node
	ast.Inspect(node, func(child ast.Node) bool {
		if child != node && child != nil {
			children = append(children, child)
		}
		return child == node
	})
	return lang.NewTerm(lang.OtherTerm, fmt.Sprintf("%T", node), terms(r, children)...)
}

// assign puts the operator in the term's Text, so that a declaration can be told apart.
func assign(operator token.Token, targets, values []*lang.Term) *lang.Term {
	one := func(list []*lang.Term) *lang.Term {
		if len(list) == 1 {
			return list[0]
		}
		return lang.NewTerm(lang.ListTerm, "", list...)
	}
	return lang.NewTerm(lang.AssignTerm, operator.String(), one(targets), one(values))
}

// function keeps the parameters' types where other languages have decorators.
func (r *reader) function(name string, signature *ast.FuncType, body *ast.BlockStmt) *lang.Term {
	function := lang.NewTerm(lang.FunctionTerm, name, block())
	if body != nil {
		function.Parts[0] = r.term(body)
	}
	for _, field := range signature.Params.List {
		function.Parts = append(function.Parts, r.term(field.Type))
		if len(field.Names) == 0 {
			function.Params = append(function.Params, "_")
		}
		for _, param := range field.Names {
			function.Params = append(function.Params, param.Name)
		}
	}
	return function
}

func (r *reader) cases(n *ast.SwitchStmt) *lang.Term {
	all, tag := block(r.term(n.Init)), r.term(n.Tag)
	for _, statement := range n.Body.List {
		clause := statement.(*ast.CaseClause)
		branch := block(terms(r, clause.Body)...)
		if clause.List != nil {
			condition := lang.NewTerm(lang.OperatorTerm, "||", terms(r, clause.List)...)
			if tag != nil {
				condition = lang.NewTerm(lang.OperatorTerm, "in", tag.Again(), lang.NewTerm(lang.ListTerm, "", condition.Parts...))
			}
			branch = lang.NewTerm(lang.IfTerm, "", condition, branch)
		}
		all.Parts = append(all.Parts, r.place(branch, clause))
	}
	return all
}
