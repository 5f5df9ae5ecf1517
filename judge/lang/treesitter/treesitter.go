// Package treesitter gives tree-sitter's syntax trees as plain Go values.
package treesitter

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	sitter "github.com/tree-sitter/go-tree-sitter"

	"lattice/judge/lang"
	"lattice/judge/memo"
)

// The limits on one file. Recovery from errors can take time that is not linear.
const (
	maxDepth = 5000
	maxTime  = 20 * time.Second
)

// Grammar parses one syntax.
type Grammar struct {
	name       string
	language   *sitter.Language
	vocabulary func() *vocabulary
}

// NewGrammar takes a name that no other grammar has, and what its Go binding returns.
func NewGrammar(name string, binding unsafe.Pointer) Grammar {
	language := sitter.NewLanguage(binding)
	return Grammar{name, language, sync.OnceValue(func() *vocabulary { return readVocabulary(language) })}
}

// Tree is a parsed file.
type Tree struct {
	Root *Node
	// Comments are in order, and are no node's children.
	Comments []*Node
	// Faulty is true when the file has syntax errors.
	Faulty bool
}

// HasErrors makes a Tree a lang.Syntax.
func (t *Tree) HasErrors() bool { return t.Faulty }

// Of returns the tree of a file whose language has a Grammar.
func Of(file *lang.File) *Tree { return file.Syntax.(*Tree) }

// Node is a node of a Tree. Methods that look for a node accept nil.
type Node struct {
	Kind string
	Text string
	// Line counts from 1, and Offset from 0.
	Line, Offset int
	Children     []*Node
	role         *role
	// fingerprint is filled in on demand, by whichever gate asks first.
	fingerprint atomic.Pointer[string]
}

// Parse reads UTF-8 source, unless the store has its tree.
func (g Grammar) Parse(content []byte, store memo.Store) (*Tree, error) {
	packed, err := store.Derive(g.name, content, g.parse)
	if err != nil {
		return nil, err
	}
	return g.vocabulary().unpack(packed, string(content)), nil
}

func (g Grammar) parse(content []byte) ([]byte, error) {
	parser := sitter.NewParser()
	defer parser.Close()
	if err := parser.SetLanguage(g.language); err != nil {
		return nil, err
	}
	// The binding copies each piece that it is given, and never frees options.
	const piece = 16 << 10
	var options *sitter.ParseOptions
	if len(content) > piece {
		deadline := time.Now().Add(maxTime)
		options = &sitter.ParseOptions{ProgressCallback: func(sitter.ParseState) bool { return time.Now().After(deadline) }}
	}
	parsed := parser.ParseWithOptions(func(offset int, _ sitter.Point) []byte {
		return content[min(offset, len(content)):min(offset+piece, len(content))]
	}, nil, options)
	if parsed == nil {
		return nil, fmt.Errorf("it could not be parsed in %s", maxTime)
	}
	defer parsed.Close()
	return pack(parsed, content)
}

// Prose indexes the tree's comments.
func (t *Tree) Prose(content []byte, isCode func(line string) bool) *lang.Comments {
	comments := lang.NewComments(content, isCode)
	for _, comment := range t.Comments {
		comments.Add(comment.Offset, comment.Offset+len(comment.Text), comment.Line)
	}
	return comments
}

// Statement parses a line with each of the endings in turn, and returns the
// first statement of the first that is sound, or nil.
func (g Grammar) Statement(line string, endings ...string) *Node {
	for _, ending := range endings {
		if tree, err := g.Parse([]byte(line+ending), ""); err == nil && !tree.Faulty {
			return tree.Root.First()
		}
	}
	return nil
}

// Is reports whether the node is of one of the kinds.
func (n *Node) Is(kinds ...string) bool {
	return n != nil && slices.Contains(kinds, n.Kind)
}

// String is the node's source.
func (n *Node) String() string {
	if n == nil {
		return ""
	}
	return n.Text
}

// Field returns the child in one of the grammar's fields, or nil.
func (n *Node) Field(name string) *Node {
	if n != nil {
		for _, child := range n.Children {
			if child.role.field == name {
				return child
			}
		}
	}
	return nil
}

// Named lists the children that are not punctuation or keywords.
func (n *Node) Named() []*Node {
	if n == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(n.Children), func(child *Node) bool { return !child.role.named })
}

// First returns the first named child, or nil.
func (n *Node) First() *Node {
	if named := n.Named(); len(named) > 0 {
		return named[0]
	}
	return nil
}

// Adjoins reports whether another node starts just where this one ends.
func (n *Node) Adjoins(next *Node) bool {
	return n != nil && next != nil && n.Offset+len(n.Text) == next.Offset
}

// Walk visits the node and, where visit returns true, those below it.
func (n *Node) Walk(visit func(*Node) bool) {
	if n != nil && visit(n) {
		for _, child := range n.Children {
			child.Walk(visit)
		}
	}
}

// Fingerprint sums the node's syntax, without what formatters change: layout,
// separators, redundant brackets and the kind of quotes.
func (n *Node) Fingerprint() string {
	switch {
	case n == nil:
		return ""
	case n.fingerprint.Load() != nil:
	case n.Is("parenthesized_expression", "formal_parameters") && len(n.Named()) == 1:
		return n.First().Fingerprint()
	case len(n.Children) == 0 || n.Is("string_content"):
		return n.Text
	default:
		parts := []string{n.Kind}
		for _, child := range n.Children {
			if !child.Is(",", ";", `"`, "'", "string_start", "string_end", "line_continuation") {
				parts = append(parts, child.Fingerprint())
			}
		}
		n.fingerprint.Store(new(lang.Fingerprint(parts...)))
	}
	return *n.fingerprint.Load()
}
