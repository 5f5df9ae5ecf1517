package config

import (
	"errors"
	"maps"
	"strings"

	"lattice/judge/lang/treesitter"
)

// Code is the key under which a JavaScript file's value keeps what only running
// it would settle.
const Code = "(code)"

// maxNodes stops constants that double one another.
const maxNodes = 200_000

type module struct {
	constants map[string]*treesitter.Node
	// functions are those that are declared, and imports give the module of each name that is the project's own.
	functions map[string]*treesitter.Node
	imports   map[string]string
	visited   int
	tooDeep   bool
}

// javaScript reads what a module exports, as far as its text shows.
func javaScript(tree *treesitter.Tree) (*Value, error) {
	if tree.Faulty {
		return nil, errors.New("it has syntax errors")
	}
	m := &module{constants: map[string]*treesitter.Node{}, functions: map[string]*treesitter.Node{}, imports: map[string]string{}}
	exported := m.body(tree.Root, 0)
	if m.tooDeep {
		return nil, errTooDeep
	}
	return exported, nil
}

// body is the value that a module exports or a function returns.
func (m *module) body(block *treesitter.Node, depth int) *Value {
	var result *treesitter.Node
	code := List()
	for _, statement := range block.Named() {
		if declaration := statement.Field("declaration"); declaration != nil {
			statement = declaration
		}
		m.declare(statement)
		switch {
		case statement.Is("import_statement", "empty_statement", "type_alias_declaration"), statement.First().Is("string"):
		case statement.Is("lexical_declaration", "variable_declaration"):
			for _, declarator := range statement.Named() {
				m.constants[declarator.Field("name").String()] = declarator.Field("value")
			}
		case statement.Is("export_statement") && statement.Field("value") != nil:
			result = statement.Field("value")
		case statement.Is("return_statement") && result == nil:
			result = statement.First()
		case statement.First().Field("left").String() == "module.exports":
			result = statement.First().Field("right")
		default:
			code.Items = append(code.Items, opaque(statement))
		}
	}
	value := m.value(result, depth+1)
	if !value.IsMap() && !value.IsList() {
		code.Items, value = append(code.Items, value), Map()
	}
	if len(code.Items) == 0 {
		return value
	}
	extra := &Value{Fields: map[string]*Value{Code: code}}
	if value.IsList() {
		return List(append(value.Items, extra)...)
	}
	code.Items = append(code.Items, value.Get(Code).Elements()...)
	return Merge(value, extra)
}

func (m *module) value(node *treesitter.Node, depth int) *Value {
	if m.visited++; depth > maxDepth || m.visited > maxNodes {
		m.tooDeep = true
		return &Value{}
	}
	switch {
	case node.Is("parenthesized_expression", "as_expression", "satisfies_expression", "await_expression"):
		return m.value(node.First(), depth+1)
	case node.Is("identifier", "shorthand_property_identifier") && m.constants[node.Text] != nil:
		return m.value(m.constants[node.Text], depth+1)
	case node.Is("string"):
		return &Value{Text: node.Text[1 : len(node.Text)-1]}
	case node.Is("array"):
		return m.list(node, depth)
	case node.Is("object"):
		return m.object(node, depth)
	case node.Is("arrow_function", "function_expression"):
		if body := node.Field("body"); body.Is("statement_block") {
			return m.body(body, depth+1)
		} else if body.Is("parenthesized_expression", "call_expression") {
			return m.value(body, depth+1)
		}
	case node.Is("call_expression"):
		return m.call(node, depth)
	}
	return opaque(node)
}

// call sees through the helpers that only type or combine configurations.
func (m *module) call(node *treesitter.Node, depth int) *Value {
	name := node.Field("function").String()
	if !strings.HasSuffix(strings.ToLower(name), "config") && name != "defineProject" && name != "defineWorkspace" && name != "globalIgnores" {
		return opaque(node)
	}
	arguments := m.list(node.Field("arguments"), depth)
	switch {
	case len(arguments.Items) == 0:
		return opaque(node)
	case name == "globalIgnores":
		return &Value{Fields: map[string]*Value{"ignores": arguments.Items[0]}}
	case len(arguments.Items) == 1 && !strings.Contains(name, "."):
		return arguments.Items[0]
	}
	return arguments
}

func (m *module) list(node *treesitter.Node, depth int) *Value {
	list := List()
	for _, element := range node.Named() {
		if element.Is("spread_element") {
			list.Items = append(list.Items, m.value(element.First(), depth+1).Elements()...)
		} else {
			list.Items = append(list.Items, m.value(element, depth+1))
		}
	}
	return list
}

func (m *module) object(node *treesitter.Node, depth int) *Value {
	object, code := Map(), List()
	for _, member := range node.Named() {
		switch key := member.Field("key"); {
		case member.Is("shorthand_property_identifier"):
			object.Fields[member.Text] = m.value(member, depth+1)
		case member.Is("method_definition"):
			object.Fields[member.Field("name").String()] = opaque(member)
		case member.Is("spread_element"):
			spread := m.value(member.First(), depth+1)
			if !spread.IsMap() {
				code.Items = append(code.Items, spread)
			}
			maps.Copy(object.Fields, spread.Fields)
		case key.Is("computed_property_name"):
			code.Items = append(code.Items, opaque(member))
		default:
			object.Fields[strings.Trim(key.String(), `"'`)] = m.value(member.Field("value"), depth+1)
		}
		if keyOf(member) == "plugins" {
			if hooks := m.rewriters(member); len(hooks.Items) > 0 {
				object.Fields[Rewriters] = hooks
			}
		}
	}
	if len(code.Items) > 0 {
		object.Fields[Code] = List(append(code.Items, object.Get(Code).Elements()...)...)
	}
	return object
}

// opaque is code as its tokens, without what formatters change.
func opaque(node *treesitter.Node) *Value {
	var text strings.Builder
	node.Walk(func(token *treesitter.Node) bool {
		switch {
		case token.Is(",", ";"):
			text.WriteString(" ")
		case token.Is("'"):
			text.WriteString(`"`)
		case len(token.Children) == 0:
			text.WriteString(token.Text)
		}
		return true
	})
	return &Value{Text: strings.NewReplacer(" )", ")", " ]", "]", " }", "}").Replace(strings.TrimSpace(text.String()))}
}
