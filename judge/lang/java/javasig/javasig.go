// Package javasig reads the signatures of a Java file.
package javasig

import (
	"cmp"
	"slices"
	"strings"

	grammar "github.com/tree-sitter/tree-sitter-java/bindings/go"

	"lattice/judge/lang"
	"lattice/judge/lang/signature"
	"lattice/judge/lang/treesitter"
	"lattice/judge/memo"
)

var java = treesitter.NewGrammar("java", grammar.Language())

type reader struct{ *signature.File }

// Parse reads a file's syntax.
func Parse(_ string, content []byte, store memo.Store) (lang.Syntax, error) {
	return java.Parse(content, store)
}

// Read adds a file's declarations to out.
func Read(file *lang.File, out *signature.File) {
	r := reader{out}
	treesitter.Of(file).Root.Walk(func(n *treesitter.Node) bool {
		if n.Is("class_declaration", "record_declaration", "interface_declaration") {
			r.class(n)
		}
		return true
	})
}

func (r reader) class(n *treesitter.Node) {
	class := signature.Shape{Name: n.Field("name").String(), Fields: r.params(n), Place: r.Place(n.Line)}
	if base := n.Field("superclass"); base != nil {
		class.Bases = append(class.Bases, typeOf(base.First()))
	} else if n.Is("interface_declaration") {
		class.Bases = append(class.Bases, signature.Type{})
	}
	for _, m := range n.Field("body").Named() {
		switch {
		case m.Is("field_declaration") && !slices.ContainsFunc(m.First().Children, func(n *treesitter.Node) bool { return n.Is("static") }):
			for _, declarator := range m.Named() {
				if declarator.Is("variable_declarator") {
					class.Fields = append(class.Fields, r.member(m, declarator.Field("name")))
				}
			}
		case m.Is("method_declaration") && !isStub(m.Field("body")):
			name := m.Field("name")
			f := signature.Function{Name: name.String(), Owner: class.Name, Bases: class.Bases, Params: r.params(m), Place: r.Place(cmp.Or(name, m).Line)}
			f.Results = []signature.Member{r.Member("", typeOf(m.Field("type")), f.Line)}
			r.Functions = append(r.Functions, f)
		}
	}
	r.Shapes = append(r.Shapes, class)
}

// isStub holds for no body, and for one that starts by throwing or by answering UNIMPLEMENTED.
func isStub(body *treesitter.Node) bool {
	for _, s := range body.Named() {
		if !s.Is("line_comment", "block_comment") {
			return s.Is("throw_statement") || s.Is("expression_statement") && (strings.Contains(s.Text, "UNIMPLEMENTED") || strings.Contains(s.Text, "asyncUnimplemented"))
		}
	}
	return true
}

func (r reader) params(n *treesitter.Node) []signature.Member {
	var params []signature.Member
	for _, p := range n.Field("parameters").Named() {
		if p.Is("formal_parameter", "spread_parameter") {
			params = append(params, r.member(p, p.Field("name")))
		}
	}
	return params
}

var renaming = strings.Fields("JsonProperty SerializedName JSONField RequestParam PathVariable RequestHeader QueryParam PathParam")

// member takes its name from an annotation that gives one.
func (r reader) member(declaration, name *treesitter.Node) signature.Member {
	member := r.Member(name.String(), typeOf(declaration.Field("type")), cmp.Or(name, declaration).Line)
	for _, annotation := range declaration.First().Named() {
		if !slices.Contains(renaming, annotation.Field("name").String()) {
			continue
		}
		for _, argument := range annotation.Field("arguments").Named() {
			key, value := argument.Field("key").String(), cmp.Or(argument.Field("value"), argument)
			if value.Is("string_literal") && (key == "" || key == "value" || key == "name") {
				member.Names = []string{strings.Trim(value.Text, `"`)}
			}
		}
	}
	return member
}

func typeOf(n *treesitter.Node) signature.Type {
	switch {
	case n.Is("type_identifier", "integral_type", "floating_point_type", "boolean_type", "void_type", "scoped_type_identifier"):
		return signature.Type{Name: n.Text[strings.LastIndex(n.Text, ".")+1:]}
	case n.Is("array_type") && n.Field("element").String() == "byte":
		return signature.Type{Name: "bytes"}
	case n.Is("array_type"):
		return signature.Type{Name: signature.List, Args: []signature.Type{typeOf(n.Field("element"))}}
	case n.Is("generic_type"):
		t := typeOf(n.First())
		for _, arg := range n.Children[len(n.Children)-1].Named() {
			t.Args = append(t.Args, typeOf(arg))
		}
		return t
	}
	return signature.Type{}
}
