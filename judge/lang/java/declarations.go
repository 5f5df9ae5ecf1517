package java

import (
	"slices"
	"strings"

	"lattice/judge/lang/treesitter"
)

// class is a class, record, interface, enum or annotation type. It keeps only
// the parts of the syntax tree that are read later, so that the rest is freed.
type class struct {
	file        *file
	outer       *class
	name        string
	kind        string
	line        int
	abstract    bool
	annotations []annotation
	// supertypes are as written, in the order that Spring searches: interfaces first.
	supertypes []string
	superclass string
	variables  []string
	nested     map[string]*class
	fields     []*field
	byName     map[string]*field
	methods    []*method
	// members are the constants of an enum.
	members []*treesitter.Node
	// calls are those in the class's code that may bear on routes or error codes.
	calls []call
	// lineage is filled in on demand.
	lineage *lineage
}

const (
	interfaceKind  = "interface_declaration"
	enumKind       = "enum_declaration"
	annotationKind = "annotation_type_declaration"
)

var classKinds = []string{"class_declaration", "record_declaration", interfaceKind, enumKind, annotationKind}

type field struct {
	owner       *class
	name        *treesitter.Node
	typeName    string
	constant    bool
	annotations []annotation
	initializer *treesitter.Node
	value       *value
}

// method is also a constructor, which has its class's name, or an annotation's element.
type method struct {
	owner       *class
	name        string
	result      string
	parameters  []parameter
	annotations []annotation
	// body is kept in enums alone. For an annotation's element it is the default.
	body *treesitter.Node
}

type parameter struct{ name, typeName string }

type annotation struct {
	on   *class
	name string
	node *treesitter.Node
}

// call is a call of a method or a constructor.
type call struct {
	receiver, name string
	node           *treesitter.Node
}

func (c call) arguments() []*treesitter.Node { return c.node.Field("arguments").Named() }

func (f *file) declare(root *treesitter.Node) {
	f.imports, f.topLevel = map[string]string{}, map[string]*class{}
	for _, node := range root.Children {
		name := dotted(child(node, "scoped_identifier", "identifier"))
		switch {
		case node.Is("package_declaration"):
			f.pack = name
		case node.Is("import_declaration") && child(node, "asterisk") != nil:
			f.wildcards = append(f.wildcards, name)
		case node.Is("import_declaration"):
			f.imports[lastPart(name)] = name
		case node.Is(classKinds...):
			declared := f.declareClass(node, nil)
			f.topLevel[declared.name] = declared
		}
	}
}

func (f *file) declareClass(node *treesitter.Node, outer *class) *class {
	c := &class{
		file: f, outer: outer, name: node.Field("name").String(), kind: node.Kind, line: node.Line,
		abstract: node.Is(interfaceKind, annotationKind) || hasModifier(node, "abstract"),
		nested:   map[string]*class{}, byName: map[string]*field{},
	}
	f.classes, c.annotations = append(f.classes, c), c.annotationsOf(node)
	for _, supertype := range child(node, "super_interfaces", "extends_interfaces").First().Named() {
		c.supertypes = append(c.supertypes, dotted(supertype))
	}
	if c.superclass = dotted(node.Field("superclass").First()); c.superclass != "" {
		c.supertypes = append(c.supertypes, c.superclass)
	}
	for _, variable := range node.Field("type_parameters").Named() {
		c.variables = append(c.variables, child(variable, "type_identifier").String())
	}
	body := node.Field("body")
	for _, member := range append(body.Named(), child(body, "enum_body_declarations").Named()...) {
		switch {
		case member.Is(classKinds...):
			inner := f.declareClass(member, c)
			c.nested[inner.name] = inner
			continue
		case member.Is("enum_body_declarations"):
			continue
		case member.Is("enum_constant"):
			c.members = append(c.members, member)
		case member.Is("field_declaration", "constant_declaration"):
			c.declareFields(member)
		case member.Is("method_declaration", "constructor_declaration", "annotation_type_element_declaration"):
			c.declareMethod(member)
		}
		member.Walk(c.noteCall)
	}
	return c
}

func (c *class) declareFields(node *treesitter.Node) {
	shared := field{
		owner: c, typeName: lastPart(dotted(node.Field("type"))), annotations: c.annotationsOf(node),
		constant: node.Is("constant_declaration") || hasModifier(node, "static"),
	}
	for _, declarator := range node.Children {
		if declared := shared; declarator.Is("variable_declarator") && declarator.Field("name") != nil {
			declared.name, declared.initializer = declarator.Field("name"), declarator.Field("value")
			c.fields, c.byName[declared.name.Text] = append(c.fields, &declared), &declared
		}
	}
}

func (c *class) declareMethod(node *treesitter.Node) {
	m := &method{owner: c, name: node.Field("name").String(), result: dotted(node.Field("type")), annotations: c.annotationsOf(node)}
	for _, p := range node.Field("parameters").Named() {
		m.parameters = append(m.parameters, parameter{p.Field("name").String(), lastPart(dotted(p.Field("type")))})
	}
	switch c.kind {
	case enumKind:
		m.body = node.Field("body")
	case annotationKind:
		m.body = node.Field("value")
	}
	c.methods = append(c.methods, m)
}

func (c *class) noteCall(node *treesitter.Node) bool {
	if found, ok := c.callAt(node); ok && (bearsOnRoutes(found) || c.takesCodes(found)) {
		c.calls = append(c.calls, found)
	}
	return true
}

func (c *class) callAt(node *treesitter.Node) (call, bool) {
	switch {
	case node.Is("method_invocation"):
		return call{node.Field("object").String(), node.Field("name").String(), node}, true
	case node.Is("object_creation_expression"):
		return call{"", lastPart(dotted(node.Field("type"))), node}, true
	case node.Is("explicit_constructor_invocation"):
		return call{"", c.name, node}, true
	}
	return call{}, false
}

func (c *class) annotationsOf(declaration *treesitter.Node) []annotation {
	var all []annotation
	for _, node := range child(declaration, "modifiers").Named() {
		if node.Is("annotation", "marker_annotation") {
			all = append(all, annotation{c, dotted(node.Field("name")), node})
		}
	}
	return all
}

// argument returns what is given for the first of the elements that is given, or nil.
func (a annotation) argument(names ...string) *treesitter.Node {
	for _, name := range names {
		for _, given := range a.node.Field("arguments").Named() {
			if !given.Is("element_value_pair") && name == "value" {
				return given
			}
			if given.Field("key").String() == name {
				return given.Field("value")
			}
		}
	}
	return nil
}

// items takes a single value as an array of one, as annotations do.
func items(node *treesitter.Node) []*treesitter.Node {
	if node == nil || node.Is("element_value_array_initializer") {
		return node.Named()
	}
	return []*treesitter.Node{node}
}

// named finds an annotation by its simple name.
func named(annotations []annotation, names ...string) (annotation, bool) {
	for _, a := range annotations {
		if slices.Contains(names, lastPart(a.name)) {
			return a, true
		}
	}
	return annotation{}, false
}

func has(annotations []annotation, names ...string) bool {
	_, found := named(annotations, names...)
	return found
}

func hasModifier(declaration *treesitter.Node, keyword string) bool {
	return child(child(declaration, "modifiers"), keyword) != nil
}

func child(node *treesitter.Node, kinds ...string) *treesitter.Node {
	if node != nil {
		if i := slices.IndexFunc(node.Children, func(n *treesitter.Node) bool { return n.Is(kinds...) }); i >= 0 {
			return node.Children[i]
		}
	}
	return nil
}

// dotted spells a name or a type without spaces or type arguments.
func dotted(node *treesitter.Node) string {
	var name strings.Builder
	node.Walk(func(part *treesitter.Node) bool {
		if len(part.Children) == 0 {
			name.WriteString(part.Text)
		}
		return !part.Is("type_arguments", "annotation", "marker_annotation")
	})
	return name.String()
}

func lastPart(name string) string { return name[strings.LastIndex(name, ".")+1:] }
