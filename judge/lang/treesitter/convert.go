package treesitter

import (
	"fmt"
	"slices"
	"strings"

	sitter "github.com/tree-sitter/go-tree-sitter"
)

// converter copies a tree out of C. Each call into C costs more than parsing a
// node does, so it asks for a name once, and counts lines by itself.
type converter struct {
	*Tree
	cursor  *sitter.TreeCursor
	content string
	kinds   map[uint16]kind
	fields  map[uint16]string
	// line is the line at offset, the start of the last node.
	line, offset int
	// pending holds the children of the nodes that are not finished.
	pending []*Node
}

type kind struct {
	name  string
	named bool
}

func (c *converter) convert(depth int) (*Node, error) {
	if depth > maxDepth {
		return nil, fmt.Errorf("its syntax is nested more than %d deep", maxDepth)
	}
	node := c.current()
	if !c.cursor.GotoFirstChild() {
		return node, nil
	}
	defer c.cursor.GotoParent()
	first := len(c.pending)
	for more := true; more; more = c.cursor.GotoNextSibling() {
		child, err := c.convert(depth + 1)
		switch {
		case err != nil:
			return nil, err
		case child.Is("comment", "line_comment", "block_comment", "hash_bang_line"):
			c.Comments = append(c.Comments, child)
		default:
			c.pending = append(c.pending, child)
		}
	}
	node.Children, c.pending = slices.Clone(c.pending[first:]), c.pending[:first]
	return node, nil
}

func (c *converter) current() *Node {
	from := c.cursor.Node()
	kindID, fieldID := from.KindId(), c.cursor.FieldId()
	sort, known := c.kinds[kindID]
	if !known {
		sort = kind{from.Kind(), from.IsNamed()}
		c.kinds[kindID] = sort
	}
	field, known := c.fields[fieldID]
	if !known {
		field = c.cursor.FieldName()
		c.fields[fieldID] = field
	}
	start, end := from.ByteRange()
	if at := int(start); at >= c.offset {
		c.line, c.offset = c.line+strings.Count(c.content[c.offset:at], "\n"), at
	} else {
		c.line, c.offset = int(from.StartPosition().Row)+1, at
	}
	return &Node{Kind: sort.name, Text: c.content[start:end], Line: c.line, Offset: c.offset, field: field, named: sort.named}
}
