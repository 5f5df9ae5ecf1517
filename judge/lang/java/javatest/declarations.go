package javatest

import (
	"slices"
	"strconv"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/java/javasig"
	"lattice/judge/lang/treesitter"
)

var (
	classKinds = []string{"class_declaration", "interface_declaration", "record_declaration"}
	// testMarks are JUnit's and TestNG's, and jqwik's Property and Example.
	testMarks = []string{"Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Theory", "Property", "Example"}
	// labels say what a test is about, and nothing of what it does.
	labels = []string{"DisplayName", "Tag", "Tags", "Category", "Description"}
)

// declaration is a test or a class, with what reports may call it.
type declaration struct {
	*lang.Test
	display string
	// parameters are a method's types, and supertypes a class's, as simple names.
	parameters, supertypes []string
}

func tests(file *lang.File) ([]*lang.Test, error) {
	declared, err := declarations(file)
	found := make([]*lang.Test, len(declared))
	for i, d := range declared {
		found[i] = d.Test
	}
	return found, err
}

type source struct {
	path     string
	comments *lang.Comments
	found    []declaration
	err      error
}

func declarations(file *lang.File) ([]declaration, error) {
	tree := treesitter.Of(file)
	s := &source{path: file.Path, comments: tree.Prose(file.Content, isCode)}
	s.visit(tree.Root, nil, false)
	return s.found, s.err
}

// visit is told whether names alone make tests, as they do under JUnit 3's TestCase.
func (s *source) visit(body *treesitter.Node, parent *lang.Test, byName bool) {
	for _, member := range body.Named() {
		switch {
		case member.Is(classKinds...):
			s.class(member, parent)
		case parent != nil && isTest(member, byName):
			d := s.declare(member, parent)
			for _, parameter := range member.Field("parameters").Named() {
				d.parameters = append(d.parameters, simpleName(parameter.Field("type").String()))
			}
			s.found = append(s.found, d)
		}
	}
}

func isTest(member *treesitter.Node, byName bool) bool {
	return member.Is("method_declaration") && (byName && strings.HasPrefix(member.Field("name").String(), "test") ||
		slices.ContainsFunc(annotations(member), func(a *treesitter.Node) bool {
			// A project's own annotation, such as @IntegrationTest, may stand for @Test.
			return slices.Contains(testMarks, nameOf(a)) || strings.HasSuffix(nameOf(a), "Test") && !isHook(nameOf(a))
		}))
}

func isHook(annotation string) bool {
	return strings.HasPrefix(annotation, "Before") || strings.HasPrefix(annotation, "After")
}

func (s *source) class(node *treesitter.Node, parent *lang.Test) {
	if parent.Depth() >= lang.MaxNesting-1 {
		s.err = lang.ErrTooDeep
		return
	}
	d, count := s.declare(node, parent), len(s.found)
	d.Group, d.supertypes = true, supertypes(node)
	s.found = append(s.found, d)
	s.visit(node.Field("body"), d.Test, slices.Contains(d.supertypes, "TestCase"))
	// A class with no tests of its own may inherit some.
	if len(s.found) == count+1 && len(d.supertypes) == 0 {
		s.found = s.found[:count]
	}
}

func supertypes(class *treesitter.Node) (names []string) {
	for _, child := range class.Children {
		if child.Is("superclass", "super_interfaces", "extends_interfaces") {
			child.Walk(func(n *treesitter.Node) bool {
				if n.Is("type_identifier", "scoped_type_identifier") {
					names = append(names, simpleName(n.Text))
				}
				return !n.Is("type_arguments", "scoped_type_identifier")
			})
		}
	}
	return names
}

// declare puts display names and tags with the comment, since reports may lack them.
func (s *source) declare(node *treesitter.Node, parent *lang.Test) declaration {
	name := node.Field("name")
	if name == nil {
		name = node
	}
	d := declaration{Test: &lang.Test{File: s.path, Line: name.Line, Name: name.Text, Parent: parent}}
	said := []string{s.comments.On(node.Line, name.Line)}
	sums := []string{node.Field("parameters").Fingerprint(), node.Field("body").Fingerprint()}
	for _, annotation := range annotations(node) {
		texts := literals(annotation)
		switch kind := nameOf(annotation); {
		case kind == "DisplayName":
			d.display = strings.Join(texts, "")
			said = append(said, d.display)
		case kind == "Category":
			said = append(said, strings.ReplaceAll(strings.Trim(annotation.Field("arguments").String(), "({})"), ".class", ""))
		case slices.Contains(labels, kind):
			said = append(said, texts...)
		case slices.Contains(testMarks, kind):
			said = append(said, texts...)
			fallthrough
		default:
			sums = append(sums, annotation.Fingerprint())
		}
	}
	d.Comment, d.Fingerprint = strings.TrimSpace(strings.Join(said, "\n")), lang.Fingerprint(sums...)
	return d
}

func annotations(declaration *treesitter.Node) []*treesitter.Node {
	if modifiers := declaration.First(); modifiers.Is("modifiers") {
		return modifiers.Named()
	}
	return nil
}

func nameOf(annotation *treesitter.Node) string { return simpleName(annotation.Field("name").String()) }

// simpleName leaves out a type's package, outer classes and arguments.
func simpleName(name string) string {
	name, _, _ = strings.Cut(strings.TrimSpace(name), "<")
	return name[strings.LastIndexAny(name, ".$")+1:]
}

// literals lists the values of the strings in a node.
func literals(node *treesitter.Node) (texts []string) {
	node.Walk(func(n *treesitter.Node) bool {
		if n.Is("string_literal") {
			text, err := strconv.Unquote(n.Text)
			if err != nil {
				text = strings.TrimSpace(strings.Trim(n.Text, `"`))
			}
			texts = append(texts, text)
		}
		return !n.Is("string_literal")
	})
	return texts
}

// isCode reports whether a line is, or opens, a statement, a method or an annotation of JUnit's.
func isCode(line string) bool {
	ending := ""
	switch name, _, _ := strings.Cut(line, "("); {
	case strings.HasPrefix(name, "@") && slices.Contains(slices.Concat(testMarks, labels), name[1:]):
		ending = " void f() {}"
	case strings.HasSuffix(line, "{"):
		ending = "}"
	case !strings.HasSuffix(line, ";") && !strings.HasSuffix(line, "}"):
		return false
	}
	syntax, err := javasig.Parse("", []byte(line+ending), "")
	return err == nil && !syntax.HasErrors()
}
