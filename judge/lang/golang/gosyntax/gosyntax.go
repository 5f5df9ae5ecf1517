// Package gosyntax is the syntax tree of a Go file.
package gosyntax

import (
	"go/ast"
	"go/parser"
	"go/token"

	"lattice/judge/lang"
)

// Tree is a parsed file.
type Tree struct {
	File *ast.File
	// Positions is nil when not even the package clause could be read.
	Positions *token.File
	faulty    bool
}

// Parse reads a file, with its comments.
func Parse(path string, content []byte) (lang.Syntax, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, content, parser.ParseComments|parser.SkipObjectResolution)
	return &Tree{File: file, Positions: files.File(file.FileStart), faulty: err != nil}, nil
}

// Of returns the tree of a Go file.
func Of(file *lang.File) *Tree { return file.Syntax.(*Tree) }

// HasErrors makes a Tree a lang.Syntax.
func (t *Tree) HasErrors() bool { return t.faulty }

// Line ignores //line directives, which could place code anywhere.
func (t *Tree) Line(at token.Pos) int { return t.Positions.PositionFor(at, false).Line }

// Offset is a position's place in the file's content.
func (t *Tree) Offset(at token.Pos) int { return t.Positions.Offset(at) }
