package treesitter

import (
	"bytes"
	"encoding/binary"
	"fmt"

	sitter "github.com/tree-sitter/go-tree-sitter"
)

// A packed tree is what is kept between runs, and unpacking is several times
// quicker than parsing. It is a list of varints: 1 for a tree with errors, the
// number of nodes, and then for each node, children first: its kind, field,
// offset and line (both as steps from the node before), length, and number of children.

// packer copies a tree out of C. Each call into C costs more than parsing a
// node does, so it asks for no names, and counts lines by itself.
type packer struct {
	cursor  *sitter.TreeCursor
	content []byte
	packed  []byte
	nodes   int
	// entered is the start of the node that was entered last, and left that of the one that was packed last.
	entered, left position
}

type position struct{ offset, line int }

func appendVarints(packed []byte, values ...int) []byte {
	for _, value := range values {
		packed = binary.AppendVarint(packed, int64(value))
	}
	return packed
}

func pack(tree *sitter.Tree, content []byte) ([]byte, error) {
	p := packer{cursor: tree.Walk(), content: content}
	defer p.cursor.Close()
	err, faults := p.pack(0), 0
	if tree.RootNode().HasError() {
		faults = 1
	}
	return append(appendVarints(nil, faults, p.nodes), p.packed...), err
}

func (p *packer) pack(depth int) error {
	if depth > maxDepth {
		return fmt.Errorf("its syntax is nested more than %d deep", maxDepth)
	}
	node, field := p.cursor.Node(), p.cursor.FieldId()
	start, end := node.ByteRange()
	at := position{offset: int(start)}
	if at.offset >= p.entered.offset {
		at.line = p.entered.line + bytes.Count(p.content[p.entered.offset:start], []byte("\n"))
	} else {
		at.line = int(node.StartPosition().Row)
	}
	p.entered = at
	children := 0
	if p.cursor.GotoFirstChild() {
		for more := true; more; more = p.cursor.GotoNextSibling() {
			if err := p.pack(depth + 1); err != nil {
				return err
			}
			children++
		}
		p.cursor.GotoParent()
	}
	p.packed = appendVarints(p.packed, int(node.KindId()), int(field), at.offset-p.left.offset, at.line-p.left.line, int(end-start), children)
	p.left, p.nodes = at, p.nodes+1
	return nil
}

// vocabulary has a grammar's names by their ids.
type vocabulary struct {
	kinds []kind
	// roles has two for each field: without a name, and with one.
	roles []role
}

type kind struct {
	name           string
	named, comment bool
}

// role is what a node is to its parent.
type role struct {
	field string
	named bool
}

func readVocabulary(language *sitter.Language) *vocabulary {
	v := &vocabulary{}
	for id := range uint16(language.NodeKindCount()) {
		name := language.NodeKindForId(id)
		comment := name == "comment" || name == "line_comment" || name == "block_comment" || name == "hash_bang_line"
		v.kinds = append(v.kinds, kind{name, language.NodeKindIsNamed(id), comment})
	}
	// The id of an error lies beyond those of the grammar.
	v.kinds = append(v.kinds, kind{name: "ERROR", named: true})
	for id := range uint16(language.FieldCount() + 1) {
		field := language.FieldNameForId(id)
		v.roles = append(v.roles, role{field, false}, role{field, true})
	}
	return v
}

// unpack makes all nodes in one allocation, and all lists of children in another.
func (v *vocabulary) unpack(packed []byte, content string) *Tree {
	next := func() int {
		value, size := binary.Varint(packed)
		packed = packed[size:]
		return int(value)
	}
	tree := &Tree{Faulty: next() == 1}
	nodes := make([]Node, next())
	children := make([]*Node, 0, len(nodes))
	// orphans await their parents. A comment is nil there.
	var orphans []*Node
	at := position{line: 1}
	for i := range nodes {
		node, kind, role := &nodes[i], v.kinds[min(next(), len(v.kinds)-1)], 2*next()
		if kind.named {
			role++
		}
		at = position{at.offset + next(), at.line + next()}
		node.Kind, node.role, node.Offset, node.Line, node.Text = kind.name, &v.roles[role], at.offset, at.line, content[at.offset:at.offset+next()]

		first, own := len(children), len(orphans)-next()
		for _, child := range orphans[own:] {
			if child != nil {
				children = append(children, child)
			}
		}
		if len(children) > first {
			node.Children = children[first:len(children):len(children)]
		}
		if kind.comment {
			tree.Comments, node = append(tree.Comments, node), nil
		}
		orphans = append(orphans[:own], node)
	}
	tree.Root = &nodes[len(nodes)-1]
	return tree
}
