package pyproof

import (
	"fmt"
	"slices"

	"lattice/judge/lang"
)

// ownEnd is the last line that a mutant of a whole node answers for. The items
// of a long call or literal have mutants of their own, so that a new item is
// not proven by a test of an old one.
func ownEnd(n *node) int {
	switch {
	case n.Is("call") && n.Field("arguments").Is("argument_list"):
		return n.Field("arguments").Line
	case n.Is("list", "tuple", "set", "dictionary"):
		return n.Line
	case n.Is("expression_statement", "await") && n.First() != nil:
		return ownEnd(n.First())
	case n.Is("assignment", "augmented_assignment") && n.Field("right") != nil:
		return ownEnd(n.Field("right"))
	}
	return endLine(n)
}

func (r *rewriter) result(n *node, at place) { r.change(n, lang.OtherValue, at) }
func (r *rewriter) value(n *node, at place)  { r.change(n, lang.OtherConstant, at) }

func (r *rewriter) change(n *node, mutation lang.Mutation, at place) {
	if n.Is("lambda", "ellipsis", "list_splat", "yield") || n.Is("call") && isDeclaration(n) || isMisread(n) {
		r.visit(n, at)
		return
	}
	id := r.mutant(mutation, n.Line, ownEnd(n), at)
	r.wrap(id, fmt.Sprintf("%s.value(%d, (", switchName, id), n, "))", at)
}

// isMisread reports whether an expression starts with a star, which the grammar
// binds tighter than Python does.
func isMisread(n *node) bool { return n.Text[0] == '*' && !n.Is("expression_list") }

func (r *rewriter) condition(n *node, at place) {
	if n.Is("true", "false", "integer") {
		return
	}
	id := r.mutant(lang.Negate, n.Line, endLine(n), at)
	r.wrap(id, fmt.Sprintf("((not %s) if (", on(id)), n, fmt.Sprintf(") else %s)", on(id)), at)
}

func (r *rewriter) loop(n *node, at place) {
	id := r.mutant(lang.DropStatement, n.Line, ownEnd(n), at)
	r.wrap(id, fmt.Sprintf("(() if %s else (", on(id)), n, "))", at)
}

func (r *rewriter) comparison(n *node, at place) {
	id := 0
	if len(n.Children) == 3 && n.Children[1].Is("<", "<=", ">", ">=") && !isMisread(n) {
		id = r.mutant(lang.MoveBoundary, n.Line, endLine(n), at)
	}
	if id == 0 {
		r.each(n, at, nil, nil)
		return
	}
	operator := n.Children[1]
	at.wrapped++
	r.insert(n.Offset, fmt.Sprintf(" %s.compare(%d, '%s', (", switchName, id, operator.Text))
	r.visit(n.Children[0], at)
	r.insert(operator.Offset, "), (")
	r.copied = end(operator)
	r.visit(n.Children[2], at)
	r.insert(end(n), "))")
}

func (r *rewriter) call(n *node, at place) {
	if isHazardous(n) || isDeclaration(n) {
		return
	}
	at.incidental = at.incidental || isIncidental(n)
	r.visit(n.Field("function"), at)
	if arguments := n.Field("arguments"); arguments.Is("argument_list") {
		r.elements(arguments, at)
	} else {
		r.visit(arguments, at)
	}
}

// elements changes each argument of a call, or item of a literal.
func (r *rewriter) elements(n *node, at place) {
	for _, item := range n.Named() {
		switch {
		case item.Is("keyword_argument"):
			item = item.Field("value")
		case item.Is("pair"):
			r.visit(item.Field("key"), at)
			item = item.Field("value")
		case item.Is("list_splat", "dictionary_splat"):
			item = item.First()
		}
		if item.Is("line_continuation", "parenthesized_list_splat") || slices.Contains([]string{"self", "cls"}, item.Text) || mentions(item, "pid", "pids") {
			continue
		}
		// On the first line, the mutant of the whole says more than one of a computed part.
		if item.Line > n.Line || isLiteral(item) {
			r.value(item, at)
		} else if at.inFunction && !item.Is("call", "list", "tuple", "set", "dictionary") {
			minor := at
			minor.incidental = true
			r.value(item, minor)
		} else {
			r.visit(item, at)
		}
	}
}
