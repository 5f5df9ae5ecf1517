package jsfacts

import (
	"slices"
	"strings"

	"lattice/judge/lang/names"
)

// search finds the codes that are given to errors anywhere in a module.
func (b *codebook) search(in *module) {
	in.tree.Root.Walk(func(n *node) bool {
		switch {
		case n.Is("variable_declarator") && namesCodes(n.Field("name").String()) && isConstantName(n.Field("name").String()):
			return false
		case n.Is("type_alias_declaration") && namesCodes(n.Field("name").String()):
			n.Field("value").Walk(func(part *node) bool {
				b.given(part, in, true)
				return part.Is("union_type", "literal_type", "parenthesized_type")
			})
		case n.Is("pair") && slices.Contains(codeKeys[1:], n.Field("key").String()):
			b.given(n.Field("value"), in, true)
		case n.Is("object") && hasKey(n, "message", "msg", "error"):
			b.givenIn(n, in, hasKey(n, "status", "statusCode"))
		case n.Is("pair") && n.Field("key").String() == "error":
			b.givenIn(n.Field("value"), in, true)
		case n.Is("class_declaration", "class") && speaksOfErrors(n.Field("name").String()):
			for _, field := range n.Field("body").Named() {
				if slices.Contains(codeKeys, field.Field("name").String()+field.Field("property").String()) {
					b.given(field.Field("value"), in, true)
				}
			}
		case n.Is("assignment_expression") && slices.Contains(codeKeys, n.Field("left").Field("property").String()):
			if owner := n.Field("left").Field("object"); owner.Is("this") || speaksOfErrors(owner.String()) {
				b.given(n.Field("right"), in, !owner.Is("this"))
			}
		case n.Is("new_expression", "call_expression") && makesError(n):
			for _, argument := range n.Field("arguments").Named() {
				b.given(argument, in, false)
				b.givenIn(argument, in, true)
			}
		}
		return true
	})
}

func makesError(n *node) bool {
	callee := n.Field("constructor")
	if callee == nil {
		callee = n.Field("function")
	}
	if callee.Is("member_expression") {
		return !names.HasWord(lastName(callee.Field("object").String()), "log logger console toast message") && speaksOfErrors(callee.Field("property").String())
	}
	return callee.Is("super") || callee.Is("identifier") && speaksOfErrors(callee.Text) && !names.HasWord(callee.Text, "is has log set")
}

func hasKey(literal *node, keys ...string) bool {
	return slices.ContainsFunc(literal.Named(), func(part *node) bool {
		return slices.Contains(keys, part.Field("key").String()) || slices.Contains(keys, part.Text)
	})
}

func (b *codebook) givenIn(literal *node, in *module, stated bool) {
	for _, pair := range literal.Named() {
		if pair.Is("pair") && slices.Contains(codeKeys, strings.Trim(pair.Field("key").String(), `"'`)) {
			b.given(pair.Field("value"), in, stated)
		}
	}
}

// given takes an argument that is stated to be a code, or that may be one.
func (b *codebook) given(n *node, in *module, stated bool) {
	n = unwrap(n)
	name := lastName(n.String())
	isName := n.Is("identifier", "member_expression") && name != "" && name[:1] != strings.ToLower(name[:1])
	if !isName && !n.Is("number", "string", "unary_expression") {
		return
	}
	switch v := b.eval(n, in.scope); {
	case isStatus(v) || !stated && !isCode(v):
	case isName:
		b.raised[[2]string{name, spell(v)}] = true
	default:
		b.add("", v, true, in.place(n))
	}
}
