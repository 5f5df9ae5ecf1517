// Package pysig reads the signatures of a Python file.
package pysig

import (
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/signature"
	"lattice/judge/lang/treesitter"
)

type reader struct{ *signature.File }

// Read adds a file's declarations to out.
func Read(file *lang.File, out *signature.File) {
	reader{out}.scope(treesitter.Of(file).Root, &signature.Shape{})
}

// scope reads a module or the body of a class, whose fields it adds to owner.
func (r reader) scope(body *treesitter.Node, owner *signature.Shape) {
	body.Walk(func(n *treesitter.Node) bool {
		switch n.Kind {
		case "class_definition":
			class := signature.Shape{Name: n.Field("name").String(), Place: r.Place(n.Line)}
			for _, base := range n.Field("superclasses").Named() {
				if t := typeOf(base); !base.Is("keyword_argument") && !slices.Contains(emptyBases, t.Name) {
					class.Bases = append(class.Bases, t)
				}
			}
			r.scope(n.Field("body"), &class)
			r.Shapes = append(r.Shapes, class)
		case "function_definition":
			r.function(n, owner)
		case "assignment":
			if name := n.Field("left"); name.Is("identifier") {
				owner.Fields = append(owner.Fields, r.member(name.Text, n.Field("type"), n.Field("right"), n.Line))
			}
		default:
			return true
		}
		return false
	})
}

// emptyBases give a class no fields.
var emptyBases = strings.Fields("object BaseModel SQLModel TypedDict NamedTuple Generic Protocol ABC Struct Schema Serializer")

func (r reader) function(n *treesitter.Node, owner *signature.Shape) {
	f := signature.Function{Name: n.Field("name").String(), Owner: owner.Name, Bases: owner.Bases, Place: r.Place(n.Line)}
	for _, p := range n.Field("parameters").Named() {
		name := p
		if !p.Is("identifier") {
			name = p.First()
		}
		switch {
		case name == nil, name.Text == "self", name.Text == "cls", p.Field("value").Field("function").String() == "Depends":
		case p.Is("dictionary_splat_pattern", "list_splat_pattern") || !name.Is("identifier"):
			f.Params = append(f.Params, r.Member(p.Text, signature.Type{}, p.Line))
		default:
			f.Params = append(f.Params, r.member(name.Text, p.Field("type"), p.Field("value"), p.Line))
		}
	}
	f.Results = []signature.Member{r.Member("", r.Returned(typeOf(n.Field("return_type")), n.Field("body")), n.Line)}
	switch {
	case f.Name == "__init__":
		n.Field("body").Walk(func(n *treesitter.Node) bool {
			if left := n.Field("left"); n.Is("assignment") && left.Field("object").String() == "self" {
				owner.Fields = append(owner.Fields, r.Member(left.Field("attribute").String(), typeOf(n.Field("type")), n.Line))
			}
			return true
		})
	case !isStub(n.Field("body")):
		r.Functions = append(r.Functions, f)
		// A property is a field.
		if len(f.Params) == 0 {
			owner.Fields = append(owner.Fields, r.Member(f.Name, f.Results[0].Type, n.Line))
		}
	}
}

// isStub holds for a body that does nothing, or always comes to say that it is not implemented.
func isStub(body *treesitter.Node) bool {
	works := false
	for _, s := range body.Named() {
		if s.Is("if_statement", "match_statement", "try_statement", "with_statement", "for_statement", "while_statement") {
			return false
		}
		if s.Is("raise_statement", "expression_statement") && (strings.HasPrefix(s.First().String(), "NotImplementedError") || strings.Contains(s.Text, "StatusCode.UNIMPLEMENTED")) {
			return true
		}
		works = works || !s.Is("pass_statement") && (!s.Is("expression_statement") || !s.First().Is("string", "ellipsis"))
	}
	return !works
}

// member also answers to the aliases that its default or annotation gives it.
func (r reader) member(name string, annotation, value *treesitter.Node, line int) signature.Member {
	member := r.Member(name, typeOf(annotation), line)
	for _, n := range []*treesitter.Node{annotation, value} {
		n.Walk(func(n *treesitter.Node) bool {
			if key := n.Field("name").String(); n.Is("keyword_argument") && (strings.HasSuffix(key, "alias") || key == "data_key") {
				member.Names = append(member.Names, strings.Trim(n.Field("value").String(), `"'`))
			}
			return true
		})
	}
	return member
}

func typeOf(n *treesitter.Node) signature.Type {
	switch {
	case n.Is("type", "parenthesized_expression"):
		return typeOf(n.First())
	case n.Is("none"):
		return signature.Type{Name: signature.Nothing}
	case n.Is("identifier", "string"):
		return signature.Type{Name: strings.Trim(n.Text, `"'`)}
	case n.Is("attribute"):
		return typeOf(n.Field("attribute"))
	case n.Is("binary_operator", "union_type"):
		return signature.Either(typesOf(n.Named())...)
	case n.Is("generic_type", "subscript"):
		t, rest := typeOf(n.First()), n.Named()[1:]
		if len(rest) > 0 && rest[0].Is("type_parameter") {
			rest = rest[0].Named()
		}
		if t.Args = typesOf(rest); t.Name == "Union" {
			return signature.Either(t.Args...)
		}
		return t
	}
	return signature.Type{}
}

func typesOf(nodes []*treesitter.Node) []signature.Type {
	var types []signature.Type
	for _, n := range nodes {
		types = append(types, typeOf(n))
	}
	return types
}
