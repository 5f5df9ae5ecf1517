package jssuite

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

func lower(file *lang.File) *term.Term { return block("", treesitter.Of(file).Root.Named()) }

// block puts imports and function declarations first, as they are hoisted.
func block(kind string, nodes []*node) *term.Term {
	var hoisted, rest []*term.Term
	for _, n := range nodes {
		if cmp.Or(n.Field("declaration"), n).Is("function_declaration", "import_statement") {
			hoisted = append(hoisted, statement(n))
		} else {
			rest = append(rest, statement(n))
		}
	}
	return term.New(term.OpBlock, kind, slices.Concat(hoisted, rest)...)
}

func declare(name string, value *term.Term) *term.Term {
	return term.New(term.OpAssign, term.Declares, term.Name(name), value)
}

func statement(n *node) *term.Term {
	if n == nil {
		return term.Nil
	}
	return bareStatement(n).At(n.Line, n.Text)
}

func bareStatement(n *node) *term.Term {
	field := func(name string) *term.Term { return expression(n.Field(name)) }
	switch n.Kind {
	case "statement_block":
		return block(term.Scoped, n.Named())
	case "ERROR":
		return block("", n.Named())
	case "expression_statement":
		return effect(n.First())
	case "else_clause", "finally_clause":
		return statement(n.First())
	case "labeled_statement":
		return statement(n.Field("body"))
	case "lexical_declaration", "variable_declaration", "using_declaration":
		return block("", n.Named())
	case "variable_declarator":
		return term.New(term.OpAssign, term.Declares, field("name"), field("value"))
	case "function_declaration", "generator_function_declaration", "class_declaration", "abstract_class_declaration",
		"method_definition", "interface_declaration", "type_alias_declaration", "enum_declaration":
		return declare(n.Field("name").String(), expression(n))
	case "field_definition", "public_field_definition", "property_signature", "method_signature", "enum_assignment":
		return declare(cmp.Or(n.Field("name"), n.Field("property")).String(), field("value"))
	case "import_statement":
		return imports(n)
	case "export_statement":
		return exports(n)
	case "if_statement":
		return term.Make(term.OpIf, field("condition"), statement(n.Field("consequence")), statement(n.Field("alternative")))
	case "for_in_statement":
		key, element := term.Nil, field("left")
		if n.Field("operator").Is("in") {
			key, element = element, key
		}
		return term.New(term.OpBlock, term.Scoped, term.Make(term.OpLoop, key, element, field("right"), statement(n.Field("body"))))
	case "for_statement", "while_statement", "do_statement":
		condition := n.Field("condition")
		if condition.Is("expression_statement") {
			condition = condition.First()
		}
		loop := term.Make(term.OpLoop, term.Nil, term.Nil, term.New(term.OpOther, "while", expression(condition)), statement(n.Field("body")))
		return term.New(term.OpBlock, term.Scoped, statement(n.Field("initializer")), loop)
	case "switch_statement":
		var cases []*term.Term
		for _, clause := range n.Field("body").Named() {
			matches := term.Binary("==", field("value"), expression(clause.Field("value")))
			body := slices.DeleteFunc(clause.Named(), func(child *node) bool { return child.Is("break_statement") })
			cases = append(cases, term.Make(term.OpIf, matches, block("", body)))
		}
		return term.Make(term.OpBlock, cases...)
	case "try_statement":
		return try(n)
	case "return_statement":
		return term.New(term.OpLeave, "return", expression(n.First()))
	case "break_statement", "continue_statement":
		return term.New(term.OpLeave, strings.TrimSuffix(n.Kind, "_statement"))
	case "throw_statement":
		return term.Make(term.OpThrow, expression(n.First()))
	}
	return term.Nil
}

// effect restates an expression that stands as a statement, where && and ?: are ifs.
func effect(n *node) *term.Term {
	t := expression(n)
	switch t.Op {
	case term.OpAnd, term.OpChoice:
		return term.Make(term.OpIf, t.Kids...)
	case term.OpOr:
		return term.Make(term.OpIf, t.Kids[0], term.Nil, t.Kids[1])
	case term.OpAssign:
		return exported(t)
	}
	return t
}

// exported makes a CommonJS export a name of the file.
func exported(assignment *term.Term) *term.Term {
	target, value := assignment.Kids[0], assignment.Kids[1]
	switch {
	case target.Op != term.OpSelect:
	case target.Kids[0].Text == "exports":
		return declare(target.Text, value)
	case target.Text == "exports" && value.Op == term.OpRecord:
		var names []*term.Term
		for _, pair := range value.Kids {
			if pair.Kid(1).Text != pair.Kid(0).Plain() || pair.Kid(1).Op != term.OpName {
				names = append(names, declare(pair.Kid(0).Plain(), pair.Kid(1)))
			}
		}
		return term.Make(term.OpBlock, names...)
	}
	return assignment
}

func try(n *node) *term.Term {
	catch, how, handler := n.Field("handler"), "", term.Nil
	if catch != nil {
		body := statement(catch.Field("body"))
		caught := term.New(term.OpAssign, term.Declares, expression(catch.Field("parameter")), term.Name("caught"))
		handler = term.New(term.OpBlock, term.Scoped, caught, body)
		if last := body.Kid(max(0, len(body.Kids)-1)); last.Op != term.OpThrow && !term.Among(last.Callee(), "fail done reject") {
			how = term.Swallows
		}
	}
	return term.New(term.OpTry, how, statement(n.Field("body")), handler, statement(n.Field("finalizer")))
}

func imports(n *node) *term.Term {
	module := expression(n.Field("source")).Plain()
	var names []*term.Term
	n.Walk(func(part *node) bool {
		local, member := part.Text, "default"
		switch part.Kind {
		case "identifier":
		case "namespace_import":
			local, member = part.First().String(), ""
		case "import_specifier", "export_specifier":
			local, member = cmp.Or(part.Field("alias"), part.Field("name")).String(), part.Field("name").String()
		default:
			return true
		}
		names = append(names, declare(local, term.Named(term.OpImport, member, module)))
		return false
	})
	return term.Make(term.OpBlock, names...)
}

func exports(n *node) *term.Term {
	declaration := n.Field("declaration")
	switch {
	case n.Field("source") != nil:
		return imports(n)
	case n.Field("value") != nil:
		return declare("default", expression(n.Field("value")))
	case slices.ContainsFunc(n.Children, func(child *node) bool { return child.Is("default") }):
		return term.Make(term.OpBlock, statement(declaration), declare("default", term.Name(declaration.Field("name").String())))
	}
	return statement(declaration)
}

func expressions(nodes []*node) []*term.Term {
	terms := make([]*term.Term, len(nodes))
	for i, n := range nodes {
		terms[i] = expression(n)
	}
	return terms
}

func expression(n *node) *term.Term {
	if n == nil {
		return term.Nil
	}
	field := func(name string) *term.Term { return expression(n.Field(name)) }
	switch n.Kind {
	case "identifier", "this":
		if term.Among(n.Text, "window global") {
			return term.Name("globalThis")
		}
		return term.Name(n.Text)
	case "property_identifier", "private_property_identifier":
		return term.String(n.Text)
	case "null":
		return term.Nil
	case "true", "false", "undefined":
		return term.New(term.OpLiteral, n.Kind)
	case "number":
		return term.Number(n.Text)
	case "string", "template_string":
		return text(n)
	case "parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression", "computed_property_name", "jsx_expression":
		return expression(n.First())
	case "member_expression":
		if n.Field("property").String() == "length" {
			return term.Length(field("object"))
		}
		return term.New(term.OpSelect, n.Field("property").String(), field("object"))
	case "subscript_expression":
		if key, isText := field("index").Quoted(); isText {
			return term.New(term.OpSelect, key, field("object"))
		}
		return term.Make(term.OpIndex, field("object"), field("index"))
	case "call_expression", "new_expression":
		return call(n)
	case "array", "array_pattern":
		return term.Make(term.OpList, expressions(n.Named())...).At(0, n.Text)
	case "object", "object_pattern":
		return record(n).At(0, n.Text)
	case "pair", "pair_pattern":
		return term.Make(term.OpPair, field("key"), field("value"))
	case "shorthand_property_identifier", "shorthand_property_identifier_pattern":
		return term.Make(term.OpPair, term.String(n.Text), term.Name(n.Text))
	case "assignment_pattern":
		return term.Make(term.OpPair, field("left"), field("right"))
	case "object_assignment_pattern":
		name := n.Field("left").String()
		return term.Make(term.OpPair, term.String(name), term.Make(term.OpPair, term.Name(name), field("right")))
	case "required_parameter", "optional_parameter":
		if n.Field("value") != nil {
			return term.Make(term.OpPair, field("pattern"), field("value"))
		}
		return field("pattern")
	case "spread_element", "rest_pattern":
		return term.Make(term.OpSpread, expression(n.First()))
	case "await_expression":
		return term.Make(term.OpAwait, expression(n.First()))
	case "unary_expression":
		return unary(n)
	case "binary_expression":
		return binary(n.Field("operator").String(), field("left"), field("right"))
	case "ternary_expression":
		return term.Make(term.OpChoice, field("condition"), field("consequence"), field("alternative"))
	case "assignment_expression":
		return term.Make(term.OpAssign, field("left"), field("right"))
	case "augmented_assignment_expression":
		left := field("left")
		return term.Make(term.OpAssign, left, binary(strings.TrimSuffix(n.Field("operator").String(), "="), left, field("right")))
	case "update_expression":
		return term.Make(term.OpAssign, field("argument"), term.Binary(n.Field("operator").String()[:1], field("argument"), term.Number("1")))
	case "arrow_function", "function_expression", "function_declaration", "generator_function", "generator_function_declaration", "method_definition":
		return function(n)
	case "class", "class_declaration", "abstract_class_declaration", "interface_declaration", "type_alias_declaration", "enum_declaration":
		members := cmp.Or(n.Field("body"), n.Field("value")).Named()
		return term.New(term.OpClass, n.Field("name").String(), term.Make(term.OpList), block("", members)).At(n.Line, n.Text)
	}
	return syntax.Other(n, expression)
}

func record(n *node) *term.Term {
	var pairs []*term.Term
	for _, child := range n.Named() {
		pair := expression(child)
		if child.Is("method_definition") {
			pair = term.Make(term.OpPair, expression(child.Field("name")), pair)
		}
		pairs = append(pairs, pair)
	}
	return term.Make(term.OpRecord, pairs...)
}

func unary(n *node) *term.Term {
	operator, operand := n.Field("operator").String(), expression(n.Field("argument"))
	switch {
	case operator == "!":
		return term.Make(term.OpNot, operand)
	case operator == "-" && operand.Op == term.OpLiteral:
		return term.Number("-" + operand.Text)
	case operator == "delete":
		return term.Make(term.OpAssign, operand, undefined)
	}
	return term.New(term.OpOther, operator, operand)
}

func binary(operator string, left, right *term.Term) *term.Term {
	switch operator {
	case "===":
		return term.New(term.OpEqual, term.Identical, left, right)
	case "==":
		return term.New(term.OpEqual, term.Loose, left, right)
	case "!==", "!=":
		return term.Make(term.OpNot, binary("="+operator[1:], left, right))
	}
	return term.Binary(operator, left, right)
}

func function(n *node) *term.Term {
	parameters := expressions(n.Field("parameters").Named())
	if only := n.Field("parameter"); only != nil {
		parameters = []*term.Term{expression(only)}
	}
	code := n.Field("body")
	var body *term.Term
	if code == nil || code.Is("statement_block") {
		body = statement(code)
	} else {
		body = term.New(term.OpLeave, "return", expression(code)).At(code.Line, code.Text)
	}
	t := term.Make(term.OpFunc, term.Make(term.OpList, parameters...), body).At(n.Line, n.Text)
	if slices.ContainsFunc(n.Children, func(child *node) bool { return child.Is("async") }) {
		t.Origin = term.Promised
	}
	return t
}

func call(n *node) *term.Term {
	target, list := cmp.Or(n.Field("function"), n.Field("constructor")), n.Field("arguments")
	callee := expression(target)
	var arguments []*term.Term
	switch {
	case !list.Is("template_string"):
		arguments = expressions(list.Named())
	case callee.Text == "each":
		arguments = []*term.Term{table(list)}
	default:
		arguments = []*term.Term{text(list)}
	}
	if target.Is("import") {
		callee = term.Name("require")
	}
	// The grammar reads "await f<T>(x)" as a call of "await f".
	if callee.Op == term.OpAwait && target.Is("await_expression") {
		return term.Make(term.OpAwait, term.Make(term.OpCall, slices.Concat(callee.Kids, arguments)...).At(n.Line, n.Text))
	}
	return term.Make(term.OpCall, slices.Concat([]*term.Term{callee}, arguments)...).At(n.Line, n.Text)
}

// table reads the rows of a template that is given to each.
func table(template *node) *term.Term {
	heading, _, _ := strings.Cut(strings.Trim(template.Text, "`"), "${")
	columns := strings.Split(heading, "|")
	var cells, rows []*term.Term
	for _, part := range template.Named() {
		if part.Is("template_substitution") {
			column := strings.TrimSpace(columns[len(cells)%len(columns)])
			cells = append(cells, term.Make(term.OpPair, term.String(column), expression(part.First())))
		}
	}
	for row := range slices.Chunk(cells, len(columns)) {
		rows = append(rows, term.Make(term.OpRecord, row...))
	}
	return term.Make(term.OpList, rows...)
}

func text(n *node) *term.Term {
	var parts []*term.Term
	for _, part := range n.Named() {
		if part.Is("template_substitution") {
			parts = append(parts, expression(part.First()))
		} else {
			parts = append(parts, term.String(syntax.Unescape(part.Text)))
		}
	}
	return syntax.Join(parts)
}
