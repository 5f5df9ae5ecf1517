package jsproof

import (
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/treesitter"
)

// fixtures lists enums and types. Other constants have mutants.
func fixtures(file *lang.File) []lang.Declaration {
	var found []lang.Declaration
	treesitter.Of(file).Root.Walk(func(node *treesitter.Node) bool {
		if node.Is("enum_declaration", "interface_declaration", "type_alias_declaration") {
			found = append(found, lang.Declaration{Name: node.Field("name").String(), Line: node.Line, EndLine: node.Line + strings.Count(node.Text, "\n")})
			return false
		}
		return !node.Is(functions...)
	})
	return found
}

func uses(file *lang.File, test *lang.Test) []string {
	var names []string
	treesitter.Of(file).Root.Walk(func(node *treesitter.Node) bool {
		if !node.Is("call_expression") || node.Line != test.Line {
			return node.Line <= test.Line
		}
		node.Walk(func(inner *treesitter.Node) bool {
			if strings.HasSuffix(inner.Kind, "identifier") {
				names = append(names, inner.Text)
			}
			return true
		})
		return false
	})
	return names
}
