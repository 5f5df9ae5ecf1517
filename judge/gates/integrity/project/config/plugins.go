package config

import (
	"cmp"
	"slices"
	"strings"

	"lattice/judge/lang/treesitter"
)

// Rewriters is the key, beside "plugins", that lists the project's own code
// through which those plugins can change a module's source.
const Rewriters = "(rewriters)"

// declare notes the functions and the project's own modules that a statement names.
func (m *module) declare(statement *treesitter.Node) {
	source := strings.Trim(statement.Field("source").String(), `"'`)
	switch {
	case statement.Is("function_declaration"):
		m.functions[statement.Field("name").String()] = statement
	case statement.Is("import_statement") && strings.HasPrefix(source, "."):
		statement.Walk(func(part *treesitter.Node) bool {
			if part.Is("identifier") {
				m.imports[part.Text] = source
			}
			return true
		})
	}
}

func keyOf(member *treesitter.Node) string {
	return strings.Trim(cmp.Or(member.Field("key"), member.Field("name"), member).Text, `"'`)
}

// rewriters follows a list of Vite's plugins through the file's own names. The
// options that a package's plugin is given are that package's business.
func (m *module) rewriters(plugins *treesitter.Node) *Value {
	found, seen := List(), map[string]bool{}
	for queue := []*treesitter.Node{plugins}; len(queue) > 0; queue = queue[1:] {
		queue[0].Walk(func(node *treesitter.Node) bool {
			if m.visited++; m.visited > maxNodes {
				m.tooDeep = true
				return false
			}
			switch {
			case node.Is("identifier", "shorthand_property_identifier") && !seen[node.Text]:
				seen[node.Text], queue = true, append(queue, cmp.Or(m.constants[node.Text], m.functions[node.Text]))
				if source := m.imports[node.Text]; source != "" {
					found.Items = append(found.Items, &Value{Text: node.Text + " of " + source})
				}
			case node.Is("call_expression"):
				queue = append(queue, node.Field("function"))
				return false
			case node.Is("object"):
				found.Items = append(found.Items, m.sourceHooks(node)...)
				return false
			}
			return true
		})
	}
	return found
}

func (m *module) sourceHooks(plugin *treesitter.Node) (hooks []*Value) {
	for _, member := range plugin.Named() {
		key := keyOf(member)
		if key == "apply" && strings.Trim(member.Field("value").String(), `"'`) == "build" {
			return nil
		}
		if slices.Contains([]string{"transform", "load", "resolveId"}, key) {
			name := cmp.Or(member.Field("value"), member).Text
			hooks = append(hooks, &Value{Text: opaque(member).Text + opaque(cmp.Or(m.constants[name], m.functions[name])).Text})
		}
	}
	return hooks
}
