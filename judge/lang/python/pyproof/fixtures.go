package pyproof

import (
	"path"

	"lattice/judge/lang"
	"lattice/judge/lang/treesitter"
)

// fixtures lists classes, what is declared outside functions, and the names
// that a package passes on.
func fixtures(file *lang.File) []lang.Declaration {
	var found []lang.Declaration
	add := func(name *node, first, last int) {
		if name.Is("identifier") {
			found = append(found, lang.Declaration{Name: name.Text, Line: first, EndLine: last})
		}
	}
	var visit func(block, class *node)
	visit = func(block, class *node) {
		block.Walk(func(n *node) bool {
			switch n.Kind {
			case "class_definition":
				add(n.Field("name"), n.Line, headerEnd(n))
				visit(n.Field("body"), n.Field("name"))
			case "assignment":
				add(n.Field("left"), n.Line, endLine(n))
				add(class, n.Line, endLine(n))
			case "type_alias_statement":
				add(n.First().First(), n.Line, endLine(n))
			case "import_from_statement":
				if path.Base(file.Path) == "__init__.py" {
					for _, name := range n.Named()[1:] {
						add(name.Field("alias"), name.Line, name.Line)
						add(name.First(), name.Line, name.Line)
					}
				}
			case "function_definition":
			default:
				return true
			}
			return false
		})
	}
	visit(treesitter.Of(file).Root, nil)
	return found
}

// uses lists the identifiers in a test and in its decorators.
func uses(file *lang.File, test *lang.Test) []string {
	var names []string
	treesitter.Of(file).Root.Walk(func(n *node) bool {
		if n.Field("definition") != nil && n.Field("definition").Line == test.Line || n.Is("function_definition") && n.Line == test.Line {
			n.Walk(func(inner *node) bool {
				if inner.Is("identifier") {
					names = append(names, inner.Text)
				}
				return true
			})
			return false
		}
		return n.Line <= test.Line
	})
	return names
}
