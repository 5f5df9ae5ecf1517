package python

import (
	"slices"
	"strings"

	binding "github.com/tree-sitter/tree-sitter-python/bindings/go"

	"lattice/judge/lang"
	"lattice/judge/lang/treesitter"
	"lattice/judge/memo"
)

var grammar = treesitter.NewGrammar("python", binding.Language())

// source is one parsed file and the declarations found in it so far.
type source struct {
	path     string
	comments *lang.Comments
	// values are the file's assignments outside functions, by name.
	values map[string]*treesitter.Node
	tests  []*lang.Test
	err    error
}

func parse(_ string, content []byte, store memo.Store) (lang.Syntax, error) {
	return grammar.Parse(content, store)
}

func declarations(file *lang.File) ([]*lang.Test, error) {
	tree := treesitter.Of(file)
	s := &source{path: file.Path, comments: tree.Prose(file.Content, isCode), values: map[string]*treesitter.Node{}}
	s.visit(tree.Root, nil)
	return s.tests, s.err
}

func (s *source) visit(block *treesitter.Node, parent *lang.Test) {
	block.Walk(func(node *treesitter.Node) bool {
		switch node.Kind {
		case "assignment":
			s.values[node.Field("left").String()] = node.Field("right")
		case "decorated_definition":
			s.declare(node, node.Field("definition"), parent)
		case "function_definition", "class_definition":
			s.declare(node, node, parent)
		default:
			return true
		}
		return false
	})
}

// declare takes a definition, and the whole that includes its decorators.
func (s *source) declare(whole, definition *treesitter.Node, parent *lang.Test) {
	name, body := definition.Field("name").String(), definition.Field("body")
	isClass := definition.Is("class_definition")
	if body == nil || !isClass && !strings.HasPrefix(name, "test") {
		return
	}
	test := &lang.Test{File: s.path, Line: definition.Line, Name: name, Parent: parent, Group: isClass}
	if test.Depth() > lang.MaxNesting {
		s.err = lang.ErrTooDeep
		return
	}
	sums := []string{definition.Field("parameters").Fingerprint(), definition.Field("superclasses").Fingerprint()}
	for _, decorator := range whole.Children {
		if !decorator.Is("decorator") {
			continue
		}
		sums = append(sums, decorator.Fingerprint())
		call := decorator.First()
		switch lastName(call) {
		case "fixture":
			return
		case "parametrize":
			arguments := s.resolve(call.Field("arguments").Named())
			test.Cases = append(test.Cases, ids(arguments)...)
			for _, argument := range arguments {
				sums = append(sums, argument.value.Fingerprint())
			}
		}
	}
	test.Comment = s.comments.On(whole.Line, definition.Line)
	for i, statement := range body.Named() {
		if docstring, ok := text(statement.First()); i == 0 && ok && statement.Is("expression_statement") {
			test.Comment = strings.TrimSpace(test.Comment + "\n" + dedent(docstring))
		} else {
			sums = append(sums, statement.Fingerprint())
		}
	}
	test.Fingerprint = lang.Fingerprint(sums...)
	s.tests = append(s.tests, test)
	if isClass {
		// Any class may pass its tests on, and one with none may inherit them.
		count := len(s.tests)
		s.visit(body, test)
		bases := definition.Field("superclasses").String()
		if len(s.tests) == count && !strings.HasPrefix(name, "Test") && !strings.Contains(bases, "Test") {
			s.tests = s.tests[:count-1]
		}
	}
}

// lastName is the last part of a dotted name, called or not.
func lastName(node *treesitter.Node) string {
	if node.Is("call") {
		node = node.Field("function")
	}
	if node.Is("attribute") {
		node = node.Field("attribute")
	}
	return node.String()
}

type argument struct {
	keyword string
	value   *treesitter.Node
}

// resolve replaces arguments that name a value of the file by that value.
func (s *source) resolve(nodes []*treesitter.Node) []argument {
	var arguments []argument
	for _, node := range nodes {
		a := argument{value: node}
		if node.Is("keyword_argument") {
			a = argument{node.Field("name").String(), node.Field("value")}
		}
		if value := s.values[a.value.String()]; value != nil {
			a.value = value
		}
		arguments = append(arguments, a)
	}
	return arguments
}

// ids lists the strings that pytest may build a parametrized test's ids from.
func ids(arguments []argument) []lang.Case {
	var cases []lang.Case
	var collect func(*treesitter.Node) bool
	collect = func(node *treesitter.Node) bool {
		if name, ok := text(node); ok && name != "" {
			cases = append(cases, lang.Case{Name: name, Line: node.Line})
		}
		if node.Is("call") && lastName(node) == "param" {
			for _, a := range node.Field("arguments").Named() {
				if a.Field("name").String() == "id" {
					a.Field("value").Walk(collect)
					return false
				}
			}
		}
		return !node.Is("string") && (!node.Is("keyword_argument") || node.Field("name").String() != "marks")
	}
	if i := slices.IndexFunc(arguments, func(a argument) bool { return a.keyword == "ids" }); i >= 0 {
		arguments[i].value.Walk(collect)
	}
	if len(cases) == 0 {
		for i, a := range arguments {
			if a.keyword == "argvalues" || a.keyword == "" && i == 1 {
				a.value.Walk(collect)
			}
		}
	}
	return cases
}

// text gives what stands between the quotes of a string that is not computed.
func text(node *treesitter.Node) (string, bool) {
	if !node.Is("string") {
		return "", false
	}
	var content strings.Builder
	for _, part := range node.Children {
		switch part.Kind {
		case "interpolation":
			return "", false
		case "string_content":
			content.WriteString(part.Text)
		}
	}
	return content.String(), true
}

func dedent(docstring string) string {
	lines := strings.Split(strings.TrimSpace(docstring), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	return strings.Join(lines, "\n")
}

// isCode reports whether a line is, or opens, a definition or a statement that
// does something. "AC1: pays" is an annotation, and "@AC-1" a decorator.
func isCode(line string) bool {
	const function = "\ndef f(): pass"
	endings := []string{"", " pass", ")", "])", "]", "}", "): pass"}
	if strings.HasPrefix(line, "@") {
		endings = []string{function, ")" + function, "])" + function}
	}
	statement := grammar.Statement(line, endings...)
	inner := statement.First()
	switch {
	case statement.Is("decorated_definition"):
		return inner.First().Is("attribute") || inner.First().Is("call") && inner.First().Field("function").Is("attribute")
	case !statement.Is("expression_statement"):
		return statement != nil
	case inner.Is("call"):
		return inner.Field("function").Adjoins(inner.Field("arguments"))
	}
	return inner.Is("assignment", "augmented_assignment") && inner.Field("type") == nil
}
