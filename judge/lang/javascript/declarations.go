package javascript

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	jsbinding "github.com/tree-sitter/tree-sitter-javascript/bindings/go"
	tsbinding "github.com/tree-sitter/tree-sitter-typescript/bindings/go"

	"lattice/judge/lang"
	"lattice/judge/lang/treesitter"
	"lattice/judge/memo"
)

var (
	javaScript = treesitter.NewGrammar("javascript", jsbinding.Language())
	typeScript = treesitter.NewGrammar("typescript", tsbinding.LanguageTypescript())
	tsx        = treesitter.NewGrammar("tsx", tsbinding.LanguageTSX())
)

// The words that a declaring call is made of, as in test.describe.skip.
var (
	testWords  = []string{"test", "it", "specify", "xit", "xtest", "fit"}
	groupWords = []string{"describe", "suite", "context", "xdescribe", "fdescribe"}
	modifiers  = strings.Fields(`skip todo only each for concurrent sequential serial parallel
		failing fails expectFailure skipIf runIf`)
	functions = []string{"arrow_function", "function_expression"}
)

// source is one parsed file and the declarations found in it so far.
type source struct {
	path     string
	comments *lang.Comments
	// aliases maps the local names of imports to their own.
	aliases map[string]string
	// values are the variables seen so far, by name.
	values map[string]*treesitter.Node
	tests  []*lang.Test
	err    error
}

// scope is what encloses a node.
type scope struct {
	parent *lang.Test
	// context is the name of the enclosing test's parameter.
	context string
	// table is what the enclosing loop runs over.
	table *treesitter.Node
}

func parse(file string, content []byte, store memo.Store) (lang.Syntax, error) {
	grammar := javaScript
	switch path.Ext(file) {
	case ".ts", ".cts", ".mts":
		return parseTypeScript(content, store)
	case ".tsx":
		grammar = tsx
	}
	return grammar.Parse(content, store)
}

func declarations(file *lang.File) ([]*lang.Test, error) {
	tree := treesitter.Of(file)
	s := &source{path: file.Path, comments: tree.Prose(file.Content, isCode), aliases: map[string]string{}, values: map[string]*treesitter.Node{}}
	s.visit(tree.Root, scope{})
	return s.tests, s.err
}

func (s *source) visit(root *treesitter.Node, in scope) {
	root.Walk(func(node *treesitter.Node) bool {
		switch node.Kind {
		case "import_statement":
			if module, _ := text(node.Field("source")); module == "node:test" && node.First().First().Is("identifier") {
				s.aliases[node.First().First().Text] = "test"
			}
		case "import_specifier":
			if alias := node.Field("alias"); alias != nil {
				s.aliases[alias.Text] = node.Field("name").String()
			}
		case "variable_declarator":
			s.values[node.Field("name").String()] = node.Field("value")
		case "for_in_statement":
			s.visit(node.Field("body"), scope{in.parent, in.context, node.Field("right")})
			return false
		case "call_expression":
			callee := node.Field("function")
			if method := callee.Field("property").String(); method == "forEach" || method == "map" {
				s.visit(node.Field("arguments"), scope{in.parent, in.context, callee.Field("object")})
				return false
			}
			return !s.declare(node, in)
		}
		return true
	})
}

// words takes a callee apart, and finds the table that each was given.
func (s *source) words(callee *treesitter.Node) (words []string, table *treesitter.Node) {
	const longest = 8
	for range longest {
		switch {
		case callee.Is("identifier"):
			return slices.Insert(words, 0, cmp.Or(s.aliases[callee.Text], callee.Text)), table
		case callee.Is("member_expression"):
			words, callee = slices.Insert(words, 0, callee.Field("property").String()), callee.Field("object")
		case callee.Is("call_expression") && slices.Contains(modifiers, callee.Field("function").Field("property").String()):
			if table == nil && slices.Contains([]string{"each", "for"}, callee.Field("function").Field("property").Text) {
				table = callee.Field("arguments").First()
			}
			callee = callee.Field("function")
		default:
			return nil, nil
		}
	}
	return nil, nil
}

// declare records a call, and what is inside it, if it declares a test or a group.
func (s *source) declare(call *treesitter.Node, in scope) bool {
	words, table := s.words(call.Field("function"))
	arguments := call.Field("arguments").Named()
	if len(words) == 0 || len(arguments) == 0 {
		return false
	}
	var callback *treesitter.Node
	if i := slices.IndexFunc(arguments, func(node *treesitter.Node) bool { return node.Is(functions...) }); i >= 0 {
		callback = arguments[i]
	}
	// t.test(name, fn) is a subtest, and pattern.test(text) is not.
	if len(words) == 2 && words[1] == "test" && (words[0] == in.context || callback != nil) {
		words = words[1:]
	}
	group := false
	for i, word := range words {
		group = group || slices.Contains(groupWords, word)
		if !slices.Contains(groupWords, word) && !slices.Contains(testWords, word) && (i == 0 || !slices.Contains(modifiers, word)) {
			return false
		}
	}
	name, literal := text(arguments[0])
	if !literal && len(arguments) == 1 && callback == nil {
		return false
	}
	test := &lang.Test{File: s.path, Line: call.Line, Name: name, Parent: in.parent, Group: group, Comment: s.comments.On(call.Line, arguments[0].Line)}
	if test.Depth() > lang.MaxNesting {
		s.err = lang.ErrTooDeep
		return true
	}
	sums := []string{call.Field("function").Fingerprint()}
	if arguments[0] == callback {
		test.Name = callback.Field("name").String()
	} else {
		if !literal {
			table = cmp.Or(table, in.table)
			test.Cases = cases(arguments[0])
		}
		arguments = arguments[1:]
	}
	table = s.resolve(table)
	test.Cases = append(test.Cases, cases(table)...)
	for _, argument := range arguments {
		sums = append(sums, s.resolve(argument).Fingerprint())
	}
	test.Fingerprint = lang.Fingerprint(append(sums, table.Fingerprint())...)
	s.tests = append(s.tests, test)
	inside := scope{parent: test, table: in.table}
	if !group {
		inside.context = cmp.Or(callback.Field("parameter"), callback.Field("parameters").First().Field("pattern"), callback.Field("parameters").First()).String()
	}
	for _, argument := range arguments {
		s.visit(argument, inside)
	}
	return true
}

// resolve gives the value of a variable, also through Object.entries and its like.
func (s *source) resolve(node *treesitter.Node) *treesitter.Node {
	if node.Field("function").Field("object").String() == "Object" {
		node = node.Field("arguments").First()
	}
	if node.Is("identifier") {
		return cmp.Or(s.values[node.Text], node)
	}
	return node
}

// cases lists the strings below a node, outside functions. A template stands as it is written.
func cases(root *treesitter.Node) []lang.Case {
	var found []lang.Case
	root.Walk(func(node *treesitter.Node) bool {
		if !node.Is("string", "template_string") {
			return !node.Is(functions...)
		}
		name, literal := text(node)
		if !literal {
			name = strings.Trim(node.Text, "`")
		}
		if name != "" {
			found = append(found, lang.Case{Name: name, Line: node.Line})
		}
		return false
	})
	return found
}

// text gives the value of a string that is not computed.
func text(node *treesitter.Node) (string, bool) {
	if node.Is("binary_expression") && node.Field("operator").Is("+") {
		if right, ok := text(node.Field("right")); ok {
			if left, ok := text(node.Field("left")); ok {
				return left + right, true
			}
		}
	}
	if !node.Is("string", "template_string") {
		return "", false
	}
	var value strings.Builder
	for _, part := range node.Named() {
		switch part.Kind {
		case "template_substitution":
			return "", false
		case "escape_sequence":
			character, _, _, err := strconv.UnquoteChar(part.Text, 0)
			if err != nil {
				value.WriteString(strings.TrimPrefix(part.Text[1:], "\n"))
			} else {
				value.WriteRune(character)
			}
		default:
			value.WriteString(part.Text)
		}
	}
	return value.String(), true
}

// isCode reports whether a line is, or opens, a declaration or a statement
// that does something. Much prose parses as an expression or a label.
func isCode(line string) bool {
	statement := typeScript.Statement(line, "", "\n})", "\n}", "\n)", "\n])", "\n]")
	if !statement.Is("expression_statement") {
		return statement != nil && !statement.Is("labeled_statement", "statement_block")
	}
	inner := statement.First()
	return inner.Is("await_expression", "assignment_expression") ||
		inner.Is("call_expression") && inner.Field("function").Adjoins(inner.Field("arguments"))
}
