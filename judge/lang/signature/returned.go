package signature

import (
	"slices"
	"strings"

	"lattice/judge/lang/treesitter"
)

// looseTypes say of a result at most that it has keys.
var looseTypes = []string{"", "dict", "Dict", "Mapping", "Any", "any", "object", "Record"}

// Returned is the type of a Python or JavaScript function's result. Where the
// stated one names no fields, the literals that the body returns do.
func (f *File) Returned(stated Type, body *treesitter.Node) Type {
	if stated.Inline != nil || !slices.Contains(looseTypes, stated.Name) {
		return stated
	}
	values := []*treesitter.Node{body}
	if body.Is("block", "statement_block") {
		values = nil
		body.Walk(func(n *treesitter.Node) bool {
			if n.Is("return_statement") && n.First() != nil && !n.First().Is("none", "null", "undefined") {
				values = append(values, n.First())
			}
			return !n.Is("function_definition", "function_declaration", "function_expression", "arrow_function", "method_definition")
		})
	}
	if shape := f.literals(values); shape != nil {
		return Type{Inline: shape}
	}
	return stated
}

// literals pools the keys of some values. It is nil when none is a literal with keys.
func (f *File) literals(values []*treesitter.Node) *Shape {
	shape := &Shape{}
	for _, value := range values {
		for value.Is("parenthesized_expression") {
			value = value.First()
		}
		if !value.Is("dictionary", "object") {
			shape.Bases = []Type{{}}
			continue
		}
		for _, entry := range value.Named() {
			switch key := entry.Field("key"); {
			case entry.Is("shorthand_property_identifier"):
				shape.Fields = append(shape.Fields, f.Member(entry.Text, Type{}, entry.Line))
			case key.Is("string", "property_identifier"):
				inner := Type{Inline: f.literals([]*treesitter.Node{entry.Field("value")})}
				shape.Fields = append(shape.Fields, f.Member(strings.Trim(key.Text, `"'`), inner, entry.Line))
			default:
				shape.Bases = []Type{{}}
			}
		}
	}
	if len(shape.Fields) == 0 {
		return nil
	}
	return shape
}
