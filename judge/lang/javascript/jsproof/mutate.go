package jsproof

import (
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/treesitter"
)

// place is what surrounds a node.
type place struct {
	inFunction, incidental bool
	// derived is true in a class that extends another.
	derived bool
	// exported is true in what is assigned to module.exports. Node finds the
	// names there by their form, which must stay.
	exported bool
}

var (
	functions = []string{
		"function_declaration", "function_expression", "generator_function", "generator_function_declaration",
		"arrow_function", "method_definition",
	}
	literals = []string{"number", "string", "template_string", "true", "false", "null", "regex"}
	// fixed nodes hold no code that runs, or must stay constant for a compiler.
	fixed = []string{
		"ERROR", "import_statement", "import_attribute", "type_annotation", "type_arguments", "type_parameters", "type_alias_declaration",
		"interface_declaration", "ambient_declaration", "enum_declaration", "function_signature", "method_signature",
		"abstract_method_signature", "index_signature", "implements_clause", "literal_type", "object_type",
	}
	comparisons = map[string]bool{"<": true, "<=": true, ">": true, ">=": true}
)

// unreadMark stands for no mutant. It tells the harness that code is running
// of which some could not be parsed, and so holds no mutants.
const unreadMark = -1

func mutate(file *lang.File, register func(lang.Mutant) int) ([]byte, error) {
	tree := treesitter.Of(file)
	r := newRewriter(file.Content, register)
	for _, statement := range tree.Root.Children {
		if !tree.Faulty || isSound(statement) {
			r.visit(statement, place{})
		}
	}
	// No change touches a line past the end, so with the unchanged code every file
	// that was considered is rewritten, and the harness can tell it from the rest.
	past := len(r.lineStarts) + 2
	register(lang.Mutant{Line: past, EndLine: past, Mutation: lang.DropStatement, Incidental: true})
	if tree.Faulty {
		r.insert(len(file.Content), "\n;"+ask(unreadMark))
	}
	return r.finish(), nil
}

func isSound(root *treesitter.Node) bool {
	sound := true
	root.Walk(func(node *treesitter.Node) bool {
		// The parser marks a missing token with an empty one.
		sound = sound && !node.Is("ERROR") && node.Text != ""
		return sound
	})
	return sound
}

func (r *rewriter) visit(node *treesitter.Node, in place) {
	switch {
	case len(node.Children) == 0 || node.Is(fixed...):
	case node.Is(functions...):
		r.function(node, in)
	case node.Is("expression_statement", "return_statement", "throw_statement", "break_statement", "continue_statement"):
		r.statement(node, in)
	case node.Is("call_expression", "new_expression"):
		r.call(node, in)
	case node.Is("binary_expression") && comparisons[node.Field("operator").Text]:
		r.comparison(node, in)
	case node.Is("jsx_element"):
		r.element(node, in)
	case node.Is("jsx_attribute"):
		r.attribute(node, in)
	default:
		r.children(node, in)
	}
}

// children visits what is below a node, each by the part that it plays there.
func (r *rewriter) children(node *treesitter.Node, in place) {
	var condition, value *treesitter.Node
	switch node.Kind {
	case "if_statement", "while_statement", "do_statement", "for_statement", "ternary_expression":
		condition = node.Field("condition")
	case "variable_declarator", "pair", "field_definition", "public_field_definition", "required_parameter",
		"optional_parameter", "switch_case", "export_statement":
		value = node.Field("value")
	case "assignment_expression":
		in.exported = in.exported || isExport(node.Field("left"))
		value = node.Field("right")
	case "augmented_assignment_expression", "assignment_pattern", "object_assignment_pattern", "for_in_statement":
		value = node.Field("right")
	case "return_statement", "yield_expression", "template_substitution", "jsx_expression", "spread_element":
		value = node.First()
	case "class", "class_declaration", "abstract_class_declaration":
		in.derived = slices.ContainsFunc(node.Children, func(child *treesitter.Node) bool { return child.Is("class_heritage") })
	}
	for i, child := range node.Children {
		switch {
		case child == condition:
			r.condition(child, in)
		case child == value && node.Is("return_statement", "yield_expression"):
			r.value(child, lang.OtherValue, in)
		case child == value, node.Is("array", "arguments") && !child.Is("[", "]", "(", ")", ","),
			node.Is("ternary_expression") && i > 0 && !child.Is("?", ":"),
			node.Is("binary_expression") && child.Is(literals...):
			r.value(child, lang.OtherConstant, in)
		case node.Is("switch_statement") && child.Is("parenthesized_expression"):
			r.children(child, in)
		case node.Is("object") && child.Is("shorthand_property_identifier") && !in.exported && in.inFunction && child.Text != "__proto__":
			if question := r.plant(lang.OtherConstant, child.Offset, end(child), in); question != "" {
				r.wrap(child, question, child.Text+":"+otherValue, ")", func() {})
			}
		default:
			r.visit(child, in)
		}
	}
}

func isExport(left *treesitter.Node) bool {
	for range 3 {
		if text := left.String(); text == "exports" || text == "module.exports" {
			return true
		}
		left = left.Field("object")
	}
	return false
}

// otherValue opens a call that passes a value on, changed or as it is.
const otherValue = "(%s||(v=>v))("

func (r *rewriter) value(node *treesitter.Node, mutation lang.Mutation, in place) {
	question := ""
	if changeable(node, mutation, in) {
		question = r.plant(mutation, node.Offset, ownEnd(node), in)
	}
	form, closing := otherValue, ")"
	if node.Is("sequence_expression") {
		form, closing = form+"(", "))"
	}
	r.wrap(node, question, form, closing, func() { r.visit(node, in) })
}

// ownEnd leaves out the parts of a composite value that have mutants of their
// own. Else one new field would make the whole value count as changed code.
func ownEnd(node *treesitter.Node) int {
	switch {
	case node.Is("object", "array"):
		return node.Offset + 1
	case node.Is("call_expression", "new_expression") && node.Field("arguments").Is("arguments"):
		return node.Field("arguments").Offset + 1
	case node.Is("await_expression", "parenthesized_expression", "as_expression", "satisfies_expression"):
		return ownEnd(node.First())
	default:
		return end(node)
	}
}

func changeable(node *treesitter.Node, mutation lang.Mutation, in place) bool {
	for node.Is("parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression", "await_expression") {
		node = node.First()
	}
	switch {
	// A function takes its name from where it stands.
	case node == nil, node.Is(functions...), node.Is("class", "spread_element"), loadsModule(node):
		return false
	case mutation == lang.OtherValue, node.Is(literals...):
		return true
	case node.Is("object", "array"):
		return node.Is("array") && !in.exported
	default:
		return !in.exported && !node.Is("this") && !loadsModule(node.Field("object"))
	}
}

func loadsModule(node *treesitter.Node) bool {
	callee := node.Field("function")
	return callee.Is("import") || slices.Contains([]string{"require", "require.resolve", "import.meta.glob"}, callee.String())
}

func (r *rewriter) condition(node *treesitter.Node, in place) {
	if node.Is("parenthesized_expression", "expression_statement") {
		node = node.First()
	}
	if node == nil || node.Is("empty_statement", ";") {
		return
	}
	r.wrap(node, r.plant(lang.Negate, node.Offset, end(node), in), "(!%s===!!(", "))", func() { r.visit(node, in) })
}

// comparison asks with the operands in hand, so that each is evaluated once.
func (r *rewriter) comparison(node *treesitter.Node, in place) {
	left, operator, right := node.Field("left"), node.Field("operator"), node.Field("right")
	moved := operator.Text + "="
	if strict, inclusive := strings.CutSuffix(operator.Text, "="); inclusive {
		moved = strict
	}
	question := r.plant(lang.MoveBoundary, operator.Offset, end(operator), in)
	if question == "" {
		r.children(node, in)
		return
	}
	operand := func(side *treesitter.Node) {
		if side.Is(literals...) {
			r.value(side, lang.OtherConstant, in)
		} else {
			r.visit(side, in)
		}
	}
	r.wrap(node, question, "((a,b)=>%s?a "+moved+" b:a "+operator.Text+" b)(", ")", func() {
		operand(left)
		r.insert(operator.Offset, ",")
		r.copied = end(operator)
		operand(right)
	})
}

func (r *rewriter) call(node *treesitter.Node, in place) {
	callee := node.Field("function")
	// A changed number must not send a signal to some other process.
	if loadsModule(node) || callee.Field("property").String() == "kill" || callee.String() == "Object.defineProperty" && isExport(node.Field("arguments").First()) {
		return
	}
	in.incidental, in.exported = in.incidental || isIncidental(node), false
	r.children(node, in)
}

func (r *rewriter) statement(node *treesitter.Node, in place) {
	inner, mutation, to, instead := node.First(), lang.DropStatement, end(node), ""
	if inner != nil {
		to = ownEnd(inner)
	}
	switch {
	case node.Is("throw_statement"):
		mutation = lang.SkipThrow
	case node.Is("return_statement") && inner != nil && !mayAct(inner):
		r.children(node, in)
		return
	case node.Is("return_statement") && inner != nil:
		instead = "return" + standIn
	case !node.Is("expression_statement"):
	case inner.Is("string"):
		return
	case inner.Is("internal_module"), inner.Field("function").Is("super"), loadsModule(inner), isExport(inner.Field("left")):
		r.statementStart = node.Offset
		r.children(node, in)
		return
	case inner.Is("assignment_expression") && inner.Field("right").Is("object", "class", "function_expression", "arrow_function"):
		to = inner.Field("right").Offset + 1
	}
	in.incidental = in.incidental || node.Is("expression_statement") && isIncidental(inner)
	// With its own else, the statement cannot take that of an if around it.
	r.wrap(node, r.plant(mutation, node.Offset, to, in), " if(%s)"+instead+";else ", "", func() {
		if node.Is("expression_statement") {
			r.statementStart = node.Offset
		}
		// As a statement, ready && start() is an if.
		if node.Is("expression_statement") && inner.Field("operator").Is("&&", "||") {
			r.condition(inner.Field("left"), in)
			r.visit(inner.Field("right"), in)
			return
		}
		r.children(node, in)
	})
}

// standIn is the result of a call that is left out. With undefined, a test that
// asks only whether there is a result would seem to notice.
const standIn = "({})"

// mayAct reports whether an expression may be there for what it does, and not only for its value.
func mayAct(node *treesitter.Node) bool {
	for node.Is("parenthesized_expression", "await_expression") {
		node = node.First()
	}
	return node.Is("call_expression", "assignment_expression", "augmented_assignment_expression", "update_expression", "sequence_expression", "unary_expression")
}

// isProcedure reports whether a function's body returns no value.
func isProcedure(body *treesitter.Node) bool {
	returns := false
	body.Walk(func(node *treesitter.Node) bool {
		returns = returns || node.Is("return_statement") && node.First() != nil
		return !returns && !node.Is(functions...)
	})
	return !returns
}

func (r *rewriter) function(node *treesitter.Node, outer place) {
	in := place{inFunction: true, incidental: outer.incidental}
	body := node.Field("body")
	for _, child := range node.Children {
		switch {
		case child != body:
			r.visit(child, in)
		case !body.Is("statement_block") && !mayAct(body):
			r.value(body, lang.OtherValue, in)
		case !body.Is("statement_block"):
			in.incidental = in.incidental || isIncidental(body)
			r.wrap(body, r.plant(lang.EmptyBody, node.Offset, body.Offset+1, in), "%s?"+standIn+":(", ")", func() { r.value(body, lang.OtherValue, in) })
		default:
			r.block(node, body, outer.derived && node.Field("name").String() == "constructor", in)
		}
	}
}

// block empties a function's body, from after its directives.
func (r *rewriter) block(function, body *treesitter.Node, mustCallSuper bool, in place) {
	statements := body.Named()
	first := slices.IndexFunc(statements, func(s *treesitter.Node) bool { return !s.Is("expression_statement") || !s.First().Is("string") })
	for i, statement := range statements {
		if i == first && !mustCallSuper && isProcedure(body) {
			if question := r.plant(lang.EmptyBody, function.Offset, body.Offset+1, in); question != "" {
				r.insert(statement.Offset, "if("+question+")return;")
			}
		}
		r.visit(statement, in)
	}
}
