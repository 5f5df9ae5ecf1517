// Package jssig reads the signatures of a JavaScript or TypeScript file.
package jssig

import (
	"cmp"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/signature"
	"lattice/judge/lang/treesitter"
)

type reader struct{ *signature.File }

// Read adds a file's declarations to out.
func Read(file *lang.File, out *signature.File) { reader{out}.scope(treesitter.Of(file).Root, "") }

func (r reader) scope(body *treesitter.Node, owner string) {
	body.Walk(func(n *treesitter.Node) bool {
		name := nameOf(cmp.Or(n.Field("name"), n.Field("key"), n.Field("property"), n.Field("left")))
		switch n.Kind {
		case "function_declaration", "generator_function_declaration", "method_definition":
			r.function(name, owner, n)
		case "variable_declarator", "pair", "assignment_expression", "field_definition", "public_field_definition":
			r.bound(name, owner, n)
		case "type_alias_declaration":
			r.Shapes = append(r.Shapes, signature.Shape{Name: name, Alias: new(r.typeOf(n.Field("value"))), Place: r.Place(n.Line)})
		case "interface_declaration", "class_declaration", "abstract_class_declaration":
			shape := r.shape(n.Field("body"))
			shape.Name, shape.Place, shape.Bases = name, r.Place(n.Line), append(shape.Bases, r.bases(n)...)
			r.Shapes = append(r.Shapes, *shape)
			r.scope(n.Field("body"), name)
			return false
		}
		return true
	})
}

func nameOf(n *treesitter.Node) string {
	return strings.Trim(cmp.Or(n.Field("property"), n).String(), `"'#`)
}

// bound reads a function that is given a name. What a call or another name stands for has no known signature.
func (r reader) bound(name, owner string, n *treesitter.Node) {
	switch value := cmp.Or(n.Field("value"), n.Field("right")); {
	case value.Is("arrow_function", "function_expression", "generator_function"):
		r.function(name, owner, value)
	case value.Is("call_expression") && value.Field("function").String() != "require", value.Is("identifier", "member_expression") && !n.Is("variable_declarator"):
		unknown := []signature.Member{r.Member("", signature.Type{}, n.Line)}
		r.Functions = append(r.Functions, signature.Function{Name: name, Owner: owner, Params: unknown, Results: unknown, Indirect: true, Place: r.Place(n.Line)})
	}
}

func (r reader) function(name, owner string, n *treesitter.Node) {
	if body := n.Field("body"); body.Is("statement_block") && (body.First() == nil || body.First().Is("throw_statement")) {
		return
	}
	result := r.Returned(r.typeOf(n.Field("return_type")), n.Field("body"))
	f := signature.Function{Name: name, Owner: owner, Results: []signature.Member{r.Member("", result, n.Line)}, Place: r.Place(n.Line)}
	params := n.Field("parameters").Named()
	if lone := n.Field("parameter"); lone != nil {
		params = append(params, lone)
	}
	for _, p := range params {
		pattern, of := cmp.Or(p.Field("pattern"), p.Field("left"), p), r.typeOf(p.Field("type"))
		if !pattern.Is("object_pattern") || p.Field("type") != nil {
			f.Params = append(f.Params, r.Member(pattern.Text, of, p.Line))
			continue
		}
		for _, part := range pattern.Named() {
			f.Params = append(f.Params, r.Member(nameOf(cmp.Or(part.Field("key"), part.Field("left"), part)), of, part.Line))
		}
	}
	r.Functions = append(r.Functions, f)
}

func (r reader) bases(declaration *treesitter.Node) []signature.Type {
	var bases []signature.Type
	for _, clause := range declaration.Named() {
		if clause.Is("class_heritage") && clause.First().Is("extends_clause") {
			bases = append(bases, r.typeOf(clause.First().Field("value")))
		} else if clause.Is("extends_type_clause") {
			bases = append(bases, r.typesOf(clause)...)
		}
	}
	return bases
}

func (r reader) shape(body *treesitter.Node) *signature.Shape {
	shape := &signature.Shape{}
	add := func(name, of *treesitter.Node) {
		shape.Fields = append(shape.Fields, r.Member(nameOf(name), r.typeOf(of), name.Line))
	}
	for _, n := range body.Named() {
		switch name := n.Field("name"); {
		case n.Is("index_signature"):
			shape.Bases = append(shape.Bases, signature.Type{})
		case n.Is("property_signature", "public_field_definition") && name != nil:
			add(name, n.Field("type"))
		case name.String() == "constructor":
			for _, p := range n.Field("parameters").Named() {
				add(cmp.Or(p.Field("pattern"), p), p.Field("type"))
			}
		}
	}
	return shape
}

func (r reader) typeOf(n *treesitter.Node) signature.Type {
	switch {
	case n.Is("type_annotation", "parenthesized_type", "readonly_type", "literal_type"):
		return r.typeOf(n.First())
	case n.Is("null", "undefined"):
		return signature.Type{Name: signature.Nothing}
	case n.Is("predefined_type", "type_identifier", "identifier"):
		return signature.Type{Name: n.Text}
	case n.Is("nested_type_identifier"):
		return r.typeOf(n.Field("name"))
	case n.Is("array_type"):
		return signature.Type{Name: signature.List, Args: r.typesOf(n)}
	case n.Is("object_type"):
		return signature.Type{Inline: r.shape(n)}
	case n.Is("union_type"):
		return signature.Either(r.typesOf(n)...)
	case n.Is("intersection_type"):
		return signature.Type{Inline: &signature.Shape{Bases: r.typesOf(n)}}
	case n.Is("generic_type") && n.Field("name").String() != "Omit" && n.Field("name").String() != "Pick":
		t := r.typeOf(n.Field("name"))
		t.Args = r.typesOf(n.Field("type_arguments"))
		return t
	}
	return signature.Type{}
}

func (r reader) typesOf(parent *treesitter.Node) []signature.Type {
	var types []signature.Type
	for _, n := range parent.Named() {
		types = append(types, r.typeOf(n))
	}
	return types
}
