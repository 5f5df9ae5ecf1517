package rust

import (
	"slices"
	"strings"

	binding "github.com/tree-sitter/tree-sitter-rust/bindings/go"

	"lattice/judge/lang"
	"lattice/judge/lang/treesitter"
)

var grammar = treesitter.NewGrammar("rust", binding.Language())

// item is a declaration, with the attributes that stand before it.
type item struct {
	*treesitter.Node
	attributes []*treesitter.Node
}

func items(body *treesitter.Node) (found []item) {
	var attributes []*treesitter.Node
	for _, node := range body.Named() {
		if node.Is("attribute_item") {
			attributes = append(attributes, node)
		} else {
			found, attributes = append(found, item{node, attributes}), nil
		}
	}
	return found
}

func (i item) name() string { return strings.TrimPrefix(i.Field("name").String(), "r#") }

// kindOf is the last part of an attribute's path: test, for #[tokio::test].
func kindOf(attribute *treesitter.Node) string {
	name := attribute.First().First().String()
	return name[strings.LastIndex(name, ":")+1:]
}

func (i item) isTest() bool {
	return i.Is("function_item") && slices.ContainsFunc(i.attributes, func(attribute *treesitter.Node) bool {
		kind := kindOf(attribute)
		return slices.Contains([]string{"test", "rstest", "test_case", "test_matrix", "quickcheck", "proptest"}, kind) || strings.HasSuffix(kind, "_test")
	})
}

// value is the string of an attribute such as #[path = "a.rs"], or "".
func (i item) value(kind string) string {
	for _, attribute := range i.attributes {
		if kindOf(attribute) == kind {
			return strings.Trim(attribute.First().Field("value").String(), `"`)
		}
	}
	return ""
}

type source struct {
	path     string
	comments *lang.Comments
	tests    []*lang.Test
	err      error
}

func declarations(file *lang.File) ([]*lang.Test, error) {
	tree := treesitter.Of(file)
	s := &source{path: file.Path, comments: lang.NewComments(file.Content, isCode).WithoutHeader()}
	for _, comment := range tree.Comments {
		// These describe the module that they are in, and a doc comment takes its line's end.
		if !strings.HasPrefix(comment.Text, "//!") && !strings.HasPrefix(comment.Text, "/*!") {
			s.comments.Add(comment.Offset, comment.Offset+len(strings.TrimSuffix(comment.Text, "\n")), comment.Line)
		}
	}
	s.visit(tree.Root, nil)
	return s.tests, s.err
}

func (s *source) visit(body *treesitter.Node, parent *lang.Test) {
	for _, i := range items(body) {
		if !i.isTest() && !i.Is("mod_item") {
			continue
		}
		test := &lang.Test{File: s.path, Line: i.Line, Name: i.name(), Parent: parent, Group: i.Is("mod_item")}
		if test.Depth() > lang.MaxNesting {
			s.err = lang.ErrTooDeep
			return
		}
		first, sums := i.Line, []string{i.Field("parameters").Fingerprint(), i.Field("body").Fingerprint()}
		for _, attribute := range i.attributes {
			if first = min(first, attribute.Line); kindOf(attribute) != "doc" {
				sums = append(sums, attribute.Fingerprint())
			}
		}
		test.Comment, test.Fingerprint = strings.TrimSpace(s.comments.On(first, i.Line)+"\n"+i.value("doc")), lang.Fingerprint(sums...)
		s.tests = append(s.tests, test)
		if count := len(s.tests); test.Group {
			if s.visit(i.Field("body"), test); len(s.tests) == count {
				s.tests = s.tests[:count-1]
			}
		}
	}
}

// isCode reports whether a line is, or opens, an item or a statement. The marks
// of a comment are trimmed together with the # of an attribute that follows them.
func isCode(line string) bool {
	switch {
	case strings.HasPrefix(line, "#[") || line == "[test]":
		return true
	case strings.HasSuffix(line, "{"):
		return grammar.Statement(line, "}") != nil
	}
	return (strings.HasSuffix(line, ";") || strings.HasSuffix(line, "}")) && grammar.Statement(line, "") != nil
}
