package pysuite

import (
	"cmp"
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/suite/syntax"
	"lattice/judge/lang/suite/term"
	"lattice/judge/lang/treesitter"
)

type node = treesitter.Node

func lower(file *lang.File) *term.Term { return block(treesitter.Of(file).Root) }

func block(n *node) *term.Term {
	var statements []*term.Term
	for _, child := range n.Named() {
		statements = append(statements, statement(child).At(child.Line, child.Text))
	}
	return term.Make(term.OpBlock, statements...)
}

func declare(target, value *term.Term) *term.Term {
	return term.New(term.OpAssign, term.Declares, target, value)
}

func statement(n *node) *term.Term {
	switch n.Kind {
	case "expression_statement":
		return expression(n.First())
	case "assert_statement":
		return term.Make(term.OpAssert, expression(n.First()))
	case "return_statement":
		return term.New(term.OpLeave, "return", expression(n.First()))
	case "break_statement", "continue_statement":
		return term.New(term.OpLeave, n.Text)
	case "raise_statement":
		raised := expression(n.First())
		if raised.Callee() == "SkipTest" || raised.Kid(0).Kid(0).Text == "skip" {
			return term.Make(term.OpSkip, term.True)
		}
		return term.Make(term.OpThrow, raised)
	case "nonlocal_statement", "global_statement":
		var shared []*term.Term
		for _, name := range expressions(n.Named()) {
			shared = append(shared, term.Make(term.OpAddress, name))
		}
		return term.Make(term.OpBlock, shared...)
	case "delete_statement":
		return declare(expression(n.First()), term.Name("deleted"))
	case "import_statement", "import_from_statement":
		return imports(n)
	case "function_definition", "class_definition":
		return definition(n, nil)
	case "decorated_definition":
		var decorators []*term.Term
		for _, child := range n.Children {
			if child.Is("decorator") {
				decorators = append(decorators, expression(child.First()))
			}
		}
		return definition(n.Field("definition"), decorators)
	case "if_statement":
		return branches(n)
	case "for_statement":
		return term.Make(term.OpLoop, term.Nil, expression(n.Field("left")), expression(n.Field("right")), block(n.Field("body")))
	case "while_statement":
		return term.Make(term.OpLoop, term.Nil, term.Nil, term.New(term.OpOther, "while", expression(n.Field("condition"))), block(n.Field("body")))
	case "try_statement":
		return try(n)
	case "with_statement":
		return with(n)
	case "match_statement":
		var cases []*term.Term
		for _, clause := range n.Field("body").Named() {
			matches := term.New(term.OpOther, clause.First().Fingerprint(), expression(n.Field("subject")))
			cases = append(cases, term.Make(term.OpIf, matches, block(clause.Field("consequence"))))
		}
		return term.Make(term.OpBlock, cases...)
	case "ERROR":
		return block(n)
	}
	return term.Nil
}

func imports(n *node) *term.Term {
	from := n.Field("module_name")
	var names []*term.Term
	for _, child := range n.Named() {
		name, local := child.Text, child.Text
		if child.Is("aliased_import") {
			name, local = child.Field("name").String(), child.Field("alias").String()
		} else if from == nil {
			name, _, _ = strings.Cut(name, ".")
			local = name
		}
		if from == nil {
			names = append(names, declare(term.Name(local), term.Named(term.OpImport, "", name)))
		} else if child != from {
			names = append(names, declare(term.Name(local), term.Named(term.OpImport, name, from.Text)))
		}
	}
	return term.Make(term.OpBlock, names...)
}

func definition(n *node, decorators []*term.Term) *term.Term {
	if n == nil {
		return term.Nil
	}
	name, op, head := n.Field("name").String(), term.OpFunc, parameters(n.Field("parameters"))
	if n.Is("class_definition") {
		op, head = term.OpClass, term.Make(term.OpList, expressions(n.Field("superclasses").Named())...)
	}
	defined := term.New(op, name, slices.Concat([]*term.Term{head, block(n.Field("body"))}, decorators)...).At(n.Line, n.Text)
	if strings.HasPrefix(n.Text, "async") {
		defined.Origin = term.Promised
	}
	return declare(term.Name(name), defined)
}

func parameters(n *node) *term.Term {
	var list []*term.Term
	for _, child := range n.Named() {
		if child.Is("typed_parameter") {
			child = child.First()
		}
		switch child.Kind {
		case "default_parameter", "typed_default_parameter":
			list = append(list, term.Make(term.OpPair, expression(child.Field("name")), expression(child.Field("value"))))
		case "keyword_separator", "positional_separator":
		default:
			list = append(list, expression(child))
		}
	}
	if len(list) > 0 && term.Among(list[0].Text, "self cls") {
		return term.New(term.OpList, term.Bound, list...)
	}
	return term.Make(term.OpList, list...)
}

func branches(n *node) *term.Term {
	otherwise := term.Nil
	for _, clause := range slices.Backward(n.Children) {
		if clause.Is("else_clause") {
			otherwise = block(clause.Field("body"))
		} else if clause.Is("elif_clause") {
			otherwise = term.Make(term.OpIf, expression(clause.Field("condition")), block(clause.Field("consequence")), otherwise)
		}
	}
	return term.Make(term.OpIf, expression(n.Field("condition")), block(n.Field("consequence")), otherwise)
}

func try(n *node) *term.Term {
	var handlers, after []*term.Term
	how := ""
	for _, clause := range n.Named()[min(1, len(n.Named())):] {
		parts := clause.Named()
		if len(parts) == 0 {
			continue
		}
		body := block(parts[len(parts)-1])
		if !clause.Is("except_clause", "except_group_clause") {
			after = append(after, body)
			continue
		}
		catchesAll := len(parts) == 1
		parts[0].Walk(func(name *node) bool {
			catchesAll = catchesAll || name.Is("identifier") && term.Among(name.Text, "AssertionError Exception BaseException")
			return true
		})
		if last := body.Kid(max(0, len(body.Kids)-1)); catchesAll && last.Op != term.OpThrow && last.Callee() != "fail" {
			how = term.Swallows
		}
		if parts[0].Is("as_pattern") {
			body = term.Make(term.OpBlock, declare(expression(parts[0].Field("alias").First()), term.Name("caught")), body)
		}
		handlers = append(handlers, body)
	}
	return term.New(term.OpTry, how, block(n.Field("body")), term.Make(term.OpBlock, handlers...), term.Make(term.OpBlock, after...))
}

func with(n *node) *term.Term {
	body := block(n.Field("body"))
	for _, item := range slices.Backward(n.First().Named()) {
		context, target := item.Field("value"), term.Nil
		if context.Is("parenthesized_expression") {
			context = context.First()
		}
		if context.Is("as_pattern") {
			context, target = context.First(), expression(context.Field("alias").First())
		}
		body = term.Make(term.OpWith, expression(context), target, body)
	}
	return body
}

func expressions(nodes []*node) []*term.Term {
	var terms []*term.Term
	for _, n := range nodes {
		if !n.Is("line_continuation") {
			terms = append(terms, expression(n))
		}
	}
	return terms
}

func expression(n *node) *term.Term {
	if n == nil {
		return term.Nil
	}
	field := func(name string) *term.Term { return expression(n.Field(name)) }
	switch n.Kind {
	case "identifier":
		return term.Name(n.Text)
	case "none":
		return term.Nil
	case "true", "false":
		return term.New(term.OpLiteral, n.Kind)
	case "integer", "float":
		return term.Number(n.Text)
	case "string", "concatenated_string":
		return text(n)
	case "parenthesized_expression":
		return expression(n.First())
	case "attribute":
		return term.New(term.OpSelect, n.Field("attribute").String(), field("object"))
	case "subscript":
		if parts := expressions(n.Named()); len(parts) == 2 {
			return term.Make(term.OpIndex, parts...)
		}
	case "call":
		arguments := []*term.Term{field("arguments")}
		if n.Field("arguments").Is("argument_list") {
			arguments = expressions(n.Field("arguments").Named())
		}
		call := term.Make(term.OpCall, slices.Concat([]*term.Term{field("function")}, arguments)...).At(n.Line, n.Text)
		return cmp.Or(formatted(call), call)
	case "keyword_argument":
		return term.Make(term.OpPair, term.String(n.Field("name").String()), field("value"))
	case "pair":
		return term.Make(term.OpPair, field("key"), field("value"))
	case "list", "tuple", "set", "expression_list", "pattern_list", "tuple_pattern", "list_pattern":
		return term.Make(term.OpList, expressions(n.Named())...).At(0, n.Text)
	case "dictionary":
		return term.Make(term.OpRecord, expressions(n.Named())...).At(0, n.Text)
	case "list_splat", "list_splat_pattern":
		return term.Make(term.OpSpread, expression(n.First()))
	case "dictionary_splat", "dictionary_splat_pattern":
		return term.New(term.OpSpread, "keywords", expression(n.First()))
	case "await":
		return term.Make(term.OpAwait, expression(n.First()))
	case "yield":
		return term.New(term.OpLeave, "yield", expression(n.First()))
	case "not_operator":
		return term.Make(term.OpNot, field("argument"))
	case "boolean_operator", "binary_operator":
		return operator(n.Field("operator").String(), field("left"), field("right"))
	case "unary_operator":
		if n.Field("argument").Is("integer", "float") {
			return term.Number(n.Field("operator").String() + n.Field("argument").Text)
		}
	case "comparison_operator":
		return comparison(n)
	case "conditional_expression":
		parts := term.Make(term.OpList, expressions(n.Named())...)
		return term.Make(term.OpChoice, parts.Kid(1), parts.Kid(0), parts.Kid(2))
	case "lambda":
		return term.Make(term.OpFunc, parameters(n.Field("parameters")), term.New(term.OpLeave, "return", field("body")))
	case "assignment":
		return declare(field("left"), field("right"))
	case "named_expression":
		return declare(field("name"), field("value"))
	case "augmented_assignment":
		return declare(field("left"), operator(strings.TrimSuffix(n.Field("operator").String(), "="), field("left"), field("right")))
	case "list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression":
		return comprehension(n)
	}
	return syntax.Other(n, expression)
}

// comprehension binds its variables, so that their names do not matter.
func comprehension(n *node) *term.Term {
	var parts []*term.Term
	for _, clause := range n.Named()[min(1, len(n.Named())):] {
		if clause.Is("for_in_clause") {
			parts = append(parts, declare(expression(clause.Field("left")), term.New(term.OpOther, "each", expression(clause.Field("right")))))
		} else {
			parts = append(parts, expression(clause.First()))
		}
	}
	body := term.New(term.OpLeave, "return", term.New(term.OpOther, "comprehension", append(parts, expression(n.First()))...))
	return term.Make(term.OpCall, term.Make(term.OpFunc, term.Make(term.OpList), body))
}

func operator(symbol string, left, right *term.Term) *term.Term {
	switch symbol {
	case "and":
		return term.Make(term.OpAnd, left, right)
	case "%":
		return cmp.Or(interpolated(left, right), term.Binary(symbol, left, right))
	case "or":
		return term.Make(term.OpOr, left, right)
	case "is":
		if left.Op == term.OpCall && left.Callee() == "type" {
			// A class equals only itself.
			return term.Binary("==", left, right)
		}
		return term.New(term.OpEqual, term.Identical, left, right)
	case "in":
		return term.New(term.OpHolds, term.Contains, right, left)
	case "is not":
		return term.Make(term.OpNot, operator("is", left, right))
	case "not in":
		return term.Make(term.OpNot, operator("in", left, right))
	}
	return term.Binary(symbol, left, right)
}

func comparison(n *node) *term.Term {
	parts := slices.DeleteFunc(slices.Clone(n.Children), func(child *node) bool { return child.Is("line_continuation") })
	whole := term.True
	for i := 1; i+1 < len(parts); i += 2 {
		whole = term.Make(term.OpAnd, whole, operator(parts[i].Kind, expression(parts[i-1]), expression(parts[i+1])))
	}
	return whole
}

func text(n *node) *term.Term {
	var parts []*term.Term
	raw, formats := false, false
	n.Walk(func(part *node) bool {
		switch part.Kind {
		case "string_start":
			prefix := strings.ToLower(part.Text)
			raw, formats = strings.Contains(prefix, "r"), strings.Contains(prefix, "f")
			if strings.Contains(prefix, "b") && len(parts) == 0 {
				parts = append(parts, term.String("bytes:"))
			}
		case "string_content":
			content := part.Text
			if formats {
				content = braces.Replace(content)
			}
			if !raw {
				content = syntax.Unescape(content)
			}
			parts = append(parts, term.String(content))
		case "interpolation":
			parts = append(parts, styled(expression(part.Field("expression")), part.Field("type_conversion").String()+part.Field("format_specifier").String()))
		default:
			return true
		}
		return false
	})
	return syntax.Join(parts)
}
