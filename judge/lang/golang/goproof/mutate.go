package goproof

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/golang/gosyntax"
)

// mutator plants a file's mutants. It only inserts text, and moves no line.
// It knows no types, so it leaves it to the probe to find a value's, at run time.
type mutator struct {
	tree    *gosyntax.Tree
	content []byte
	// probe is the name under which the file imports the probe.
	probe      string
	insertions []insertion
	sites      int
	// planted holds the literals that are covered as parts of another.
	planted map[ast.Expr]bool
}

// scope is what surrounds a node. It is the visitor of that node.
type scope struct {
	*mutator
	register func(lang.Mutant) int
	function *function
	signals  bool
	// variables are those of the outermost function.
	variables map[string]bool
	// lastCall is where the statement's last call opens its arguments.
	lastCall   token.Pos
	incidental bool
}

func mutate(file *lang.File, register func(lang.Mutant) int) ([]byte, error) {
	tree := gosyntax.Of(file)
	if tree.HasErrors() {
		return nil, errors.New("the file has syntax errors")
	}
	m := newMutator(tree, file.Content)
	ast.Walk(scope{mutator: m, register: register, signals: signalsProcesses(tree.File)}, tree.File)
	return newTemplate(file.Content, m.insertions), nil
}

// newMutator imports the probe, and uses it even if no site does.
func newMutator(tree *gosyntax.Tree, content []byte) *mutator {
	m := &mutator{tree: tree, content: content, sites: fixedSite, probe: fmt.Sprint("_", lang.RandomMutantID()), planted: map[ast.Expr]bool{}}
	m.after(importSite, tree.File.Name.End(), "; import "+m.probe+" ")
	m.before(fixedSite, tree.File.FileEnd, "\nvar _ = "+m.probe+".On\n")
	return m
}

// Visit plants the mutants of one node, before those of the nodes inside it.
func (s scope) Visit(node ast.Node) ast.Visitor {
	switch node.(type) {
	case ast.Stmt, ast.Spec:
		s.lastCall, s.incidental = lastCall(node), s.incidental || isIncidental(node)
	}
	switch node := node.(type) {
	case *ast.FuncDecl:
		if node.Body == nil || hasCompilerDirective(node) {
			return nil
		}
		s.function, s.variables = s.enter(node.Type, node.Body), variablesOf(node)
	case *ast.FuncLit:
		if s.variables == nil {
			s.variables = variablesOf(node)
		}
		s.function = s.enter(node.Type, node.Body)
	case *ast.ArrayType:
		return nil // Its length must stay a constant.
	case *ast.GenDecl:
		if node.Tok != token.VAR {
			return nil
		}
		s.declared(node)
	case *ast.BlockStmt:
		s.statements(node.List)
	case *ast.CaseClause:
		s.statements(node.Body)
	case *ast.CommClause:
		s.statements(node.Body)
	case *ast.IfStmt:
		s.negate(node.Pos(), node.Cond)
	case *ast.SwitchStmt:
		s.cases(node)
	case *ast.CallExpr:
		s.arguments(node)
	case *ast.SendStmt:
		s.sent(node)
	case *ast.BinaryExpr:
		s.boundary(node)
	case *ast.UnaryExpr, *ast.CompositeLit:
		s.literal(node.(ast.Expr))
	}
	return s
}

// hasCompilerDirective is true of functions that may not be free to call others.
func hasCompilerDirective(function *ast.FuncDecl) bool {
	return function.Doc != nil && slices.ContainsFunc(function.Doc.List, func(comment *ast.Comment) bool {
		return slices.Contains([]string{"//go:nosplit", "//go:norace", "//go:uintptrescapes", "//go:cgo_unsafe_args"}, comment.Text)
	})
}

func lastCall(statement ast.Node) token.Pos {
	var last token.Pos
	ast.Inspect(statement, func(node ast.Node) bool {
		if call, ok := node.(*ast.CallExpr); ok {
			last = max(last, call.Lparen)
		}
		_, nested := node.(ast.Stmt)
		return !nested || node == statement
	})
	return last
}

// mutant returns 0 for one that is not wanted.
func (s scope) mutant(mutation lang.Mutation, from, to token.Pos) int {
	return s.register(lang.Mutant{Line: s.tree.Line(from), EndLine: s.tree.Line(to), Mutation: mutation, Incidental: s.incidental})
}

// valueMutant is for mutants that put one value in place of another. A file that
// signals processes by number gets none, as the next number is someone else's.
func (s scope) valueMutant(mutation lang.Mutation, from, to token.Pos) int {
	if s.signals {
		return 0
	}
	return s.mutant(mutation, from, to)
}

// headEnd is where a node ends, or its first function or literal opens. What is
// inside those has mutants of its own, and a change there is no change of the whole.
func headEnd(root ast.Node) token.Pos {
	end := root.End()
	ast.Inspect(root, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.BlockStmt:
			end = min(end, node.Lbrace)
		case *ast.CompositeLit:
			end = min(end, node.Lbrace)
		default:
			return true
		}
		return false
	})
	return end
}

func (m *mutator) newSite() int {
	m.sites++
	return m.sites
}

func (m *mutator) before(site int, at token.Pos, text string) {
	m.insertions = append(m.insertions, insertion{offset: m.tree.Offset(at), site: site, text: text})
}

func (m *mutator) after(site int, at token.Pos, text string) {
	m.insertions = append(m.insertions, insertion{offset: m.tree.Offset(at), site: site, text: text, closes: true})
}

func (m *mutator) wrap(node ast.Node, opening, closing string) {
	site := m.newSite()
	m.before(site, node.Pos(), opening)
	m.after(site, node.End(), closing)
}

// on is the condition that a mutant is the chosen one.
func (m *mutator) on(id int) string { return fmt.Sprintf("%s.On(%d)", m.probe, id) }

// repeatable gives the text of an expression that is short enough to write twice.
func (m *mutator) repeatable(node ast.Expr) (string, bool) {
	const longest = 200
	if node.End()-node.Pos() > longest {
		return "", false
	}
	text := string(m.content[m.tree.Offset(node.Pos()):m.tree.Offset(node.End())])
	return text, !strings.Contains(text, "\n")
}
