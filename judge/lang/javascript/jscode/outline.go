package jscode

import (
	"cmp"
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/treesitter"
)

var spellings = map[string]string{"===": "==", "!==": "!=", "null": "nil", "undefined": "nil"}

type reader struct{ *treesitter.Outliner }

func outline(file *lang.File) *lang.Outline {
	r, tree := reader{treesitter.NewOutliner(file)}, treesitter.Of(file)
	r.Convert = r.convert
	for local, name := range map[string]string{"process": "process", "global": "globalThis", "globalThis": "globalThis", "expect": "expect"} {
		r.Alias(local, &lang.Term{Kind: lang.NameTerm, Text: name, Module: name})
	}
	// Imports are hoisted.
	for _, statement := range tree.Root.Named() {
		if statement.Is("import_statement", "export_statement") && statement.Field("source") != nil {
			r.load(statement)
		}
	}
	return r.Finish(r.Lower(tree.Root))
}

func block(parts ...*lang.Term) *lang.Term { return lang.NewTerm(lang.BlockTerm, "", parts...) }

func yields(value *lang.Term) *lang.Term { return block(lang.NewTerm(lang.ReturnTerm, "", value)) }

func (r reader) convert(n *treesitter.Node) *lang.Term {
	named := n.Named()
	of := func(kind lang.TermKind, text string) *lang.Term {
		return lang.NewTerm(kind, text, r.LowerAll(named...)...)
	}
	switch n.Kind {
	case "ERROR":
		// The grammar lacks some ways of writing types. That matters only where it breaks up a statement.
		if broken := brokenLines(n); broken != "" {
			return of(lang.FaultTerm, broken)
		}
	case "import_statement", "empty_statement", "type_annotation", "type_arguments", "interface_declaration",
		"type_alias_declaration", "ambient_declaration", "abstract_method_signature", "method_signature", "function_signature":
		return nil
	case "identifier", "shorthand_property_identifier", "this", "meta_property", "import":
		return r.Name(n.Text)
	case "true", "false", "null", "undefined":
		return lang.NewTerm(lang.WordTerm, cmp.Or(spellings[n.Text], n.Text))
	case "number":
		return lang.NewNumber(n.Text)
	case "property_identifier":
		return lang.NewTerm(lang.StringTerm, n.Text)
	case "regex":
		return lang.NewTerm(lang.StringTerm, strings.ReplaceAll(n.Field("pattern").String(), `\`, ""))
	case "string", "template_string":
		return r.text(n)
	case "member_expression":
		object, member := r.Lower(n.Field("object")), n.Field("property").String()
		if object.Label() == "globalThis" && member == "process" {
			return r.Name(member)
		}
		return object.Member(member)
	case "expression_statement", "parenthesized_expression", "await_expression", "as_expression", "satisfies_expression",
		"non_null_expression", "else_clause", "computed_property_name":
		if len(named) == 1 || strings.HasSuffix(n.Kind, "_expression") {
			return r.Lower(n.First())
		}
	case "call_expression", "new_expression":
		callee := cmp.Or(n.Field("function"), n.Field("constructor"))
		call := lang.NewTerm(lang.CallTerm, "", r.LowerAll(append([]*treesitter.Node{callee}, n.Field("arguments").Named()...)...)...)
		if (call.Text == "require" || call.Text == "import" || call.Text == "process.getBuiltinModule") && call.Part(1).Is(lang.StringTerm) {
			return r.module(call.Part(1).Text, n.Line)
		}
		return call
	case "subscript_expression":
		return lang.NewTerm(lang.IndexTerm, "", r.LowerAll(n.Field("object"), n.Field("index"))...)
	case "binary_expression", "unary_expression":
		operator := n.Field("operator").String()
		if operator == "typeof" && n.First().Is("identifier") {
			return lang.NewTerm(lang.OperatorTerm, operator, lang.NewTerm(lang.NameTerm, "typeof "+n.First().Text), r.Lower(n.First()))
		}
		return of(lang.OperatorTerm, cmp.Or(spellings[operator], operator))
	case "assignment_expression", "augmented_assignment_expression":
		return of(lang.AssignTerm, cmp.Or(n.Field("operator").String(), "="))
	case "variable_declarator", "field_definition", "public_field_definition":
		name, value := cmp.Or(n.Field("name"), n.Field("property")), r.Lower(n.Field("value"))
		r.bind(name, value)
		return lang.NewTerm(lang.AssignTerm, ":=", lang.NewTerm(lang.NameTerm, name.String()), titled(value, name.String()))
	case "pair":
		key := r.Lower(n.Field("key"))
		return lang.NewTerm(lang.PairTerm, "", key, titled(r.Lower(n.Field("value")), key.Label()))
	case "return_statement":
		return of(lang.ReturnTerm, "")
	case "throw_statement":
		return of(lang.ThrowTerm, "")
	case "program", "statement_block", "class_body", "lexical_declaration", "variable_declaration", "export_statement":
		return of(lang.BlockTerm, "")
	case "array", "object":
		return of(lang.ListTerm, n.Kind)
	case "if_statement":
		return lang.NewTerm(lang.IfTerm, "", r.Lower(n.Field("condition")), r.body(n.Field("consequence")), r.body(n.Field("alternative")))
	case "ternary_expression":
		return lang.NewTerm(lang.IfTerm, "", r.Lower(n.Field("condition")), yields(r.Lower(n.Field("consequence"))), yields(r.Lower(n.Field("alternative"))))
	case "switch_statement":
		return r.cases(n)
	case "function_declaration", "function_expression", "generator_function_declaration", "generator_function", "arrow_function", "method_definition":
		return r.function(n)
	case "class_declaration", "abstract_class_declaration", "class":
		return r.class(n)
	}
	return of(lang.OtherTerm, n.Kind)
}

// brokenLines lists the starts of the statements that an error has taken apart.
func brokenLines(fault *treesitter.Node) string {
	const maxBytes = 200
	var lines []string
	for _, child := range fault.Children {
		if child.Is("if", "return", "throw", "switch", "case") {
			rest := fault.Text[child.Offset-fault.Offset:]
			line, _, _ := strings.Cut(rest[:min(len(rest), maxBytes)], "\n")
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// titled gives a function the name that it is stored under.
func titled(value *lang.Term, name string) *lang.Term {
	if value.Is(lang.FunctionTerm) && value.Text == "" {
		value.Text = name
	}
	return value
}

func (r reader) body(n *treesitter.Node) *lang.Term {
	term := r.Lower(n)
	if n == nil || term.Is(lang.BlockTerm) {
		return term
	}
	return block(term)
}

func (r reader) module(specifier string, line int) *lang.Term {
	if specifier == "node:test" {
		return r.Import(specifier, specifier, line)
	}
	return r.Import(specifier, strings.TrimPrefix(specifier, "node:"), line)
}

func (r reader) load(n *treesitter.Node) {
	if slices.ContainsFunc(n.Children, func(child *treesitter.Node) bool { return child.Is("type") }) {
		return
	}
	module := r.module(r.text(n.Field("source")).Text, n.Line)
	n.Walk(func(part *treesitter.Node) bool {
		if part.Is("import_specifier") {
			r.Alias(cmp.Or(part.Field("alias"), part.Field("name")).String(), module.Member(part.Field("name").String()))
		} else if part.Is("identifier") {
			r.Alias(part.Text, module)
		}
		return !part.Is("import_specifier", "export_clause")
	})
}

// bind follows an imported name into a variable or a pattern.
func (r reader) bind(pattern *treesitter.Node, value *lang.Term) {
	switch {
	case !value.Is(lang.NameTerm):
	case pattern.Is("identifier"):
		r.Alias(pattern.Text, value)
	case pattern.Is("object_pattern"):
		for _, member := range pattern.Named() {
			if member.Is("pair_pattern") {
				r.bind(member.Field("value"), value.Member(member.Field("key").String()))
			} else {
				name := cmp.Or(member.Field("left"), member).Text
				r.Alias(name, value.Member(name))
			}
		}
	}
}

func (r reader) text(n *treesitter.Node) *lang.Term {
	var text strings.Builder
	var inserted []*treesitter.Node
	for _, part := range n.Named() {
		if part.Is("template_substitution") {
			inserted = append(inserted, part.First())
		} else {
			text.WriteString(part.Text)
		}
	}
	literal := lang.NewTerm(lang.StringTerm, text.String())
	if inserted != nil {
		return lang.NewTerm(lang.OtherTerm, "format", append(r.LowerAll(inserted...), literal)...)
	}
	return literal
}

func (r reader) cases(n *treesitter.Node) *lang.Term {
	all, subject := block(), cmp.Or(r.Lower(n.Field("value")), block())
	values := lang.NewTerm(lang.ListTerm, "")
	for _, clause := range n.Field("body").Named() {
		statements := clause.Named()
		if value := r.Lower(clause.Field("value")); value != nil {
			values.Parts, statements = append(values.Parts, value), statements[1:]
		}
		if len(statements) == 0 {
			continue
		}
		branch := block(r.LowerAll(statements...)...)
		if len(values.Parts) > 0 {
			condition := lang.NewTerm(lang.OperatorTerm, "in", subject.Again(), values)
			if subject.Is(lang.WordTerm) {
				condition = lang.NewTerm(lang.OperatorTerm, "||", values.Parts...)
			}
			branch, values = lang.NewTerm(lang.IfTerm, "", condition, branch), lang.NewTerm(lang.ListTerm, "")
		}
		branch.Line, branch.Source = clause.Line, clause.Text
		all.Parts = append(all.Parts, branch)
	}
	return all
}

func (r reader) function(n *treesitter.Node) *lang.Term {
	body := r.Lower(n.Field("body"))
	if !body.Is(lang.BlockTerm) {
		body = yields(body)
	}
	function := lang.NewTerm(lang.FunctionTerm, strings.Trim(n.Field("name").String(), "[]"), body)
	for _, param := range append(n.Field("parameters").Named(), n.Field("parameter")) {
		if param == nil {
			continue
		}
		function.Params = append(function.Params, cmp.Or(param.Field("pattern"), param.Field("left"), param).Text)
		if value := r.Lower(cmp.Or(param.Field("right"), param.Field("value"))); value != nil {
			function.Parts = append(function.Parts, value)
		}
	}
	return function
}

func (r reader) class(n *treesitter.Node) *lang.Term {
	class := lang.NewTerm(lang.ClassTerm, n.Field("name").String(), cmp.Or(r.Lower(n.Field("body")), block()))
	for _, child := range n.Children {
		if child.Is("class_heritage", "abstract") {
			class.Parts = append(class.Parts, lang.NewTerm(lang.ListTerm, "", lang.NewTerm(lang.NameTerm, child.Kind), r.Lower(child)))
		}
	}
	for _, member := range class.Part(0).Parts {
		member.Owner = class.Text
	}
	return class
}
