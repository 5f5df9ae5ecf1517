package pyproof

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"lattice/judge/lang"
	"lattice/judge/lang/treesitter"
)

// switchName stands for the built-in that chooses the mutant. Each experiment
// gives it another name.
const switchName = "_lattice_switch_"

// mostWrapped keeps rewritten code well inside Python's limit of 200 open brackets.
const mostWrapped = 12

// rewriter copies a file from start to end, and puts text in as it goes. No line moves.
type rewriter struct {
	source   []byte
	register func(lang.Mutant) int
	out      bytes.Buffer
	copied   int
}

// place is what the code around a node means for its mutants.
type place struct {
	inFunction, incidental bool
	// wrapped counts the mutants that enclose the node.
	wrapped int
	// handler is the line of the except clause that the statement opens. Only a
	// crash shows a break in the clause itself, so the statement answers for it.
	handler int
}

func mutate(file *lang.File, register func(lang.Mutant) int) ([]byte, error) {
	tree := treesitter.Of(file)
	if tree.Faulty {
		return nil, errors.New("it has syntax errors")
	}
	r := &rewriter{source: file.Content, register: register}
	r.visit(tree.Root, place{})
	r.copyTo(len(r.source))
	return r.out.Bytes(), nil
}

func (r *rewriter) copyTo(offset int) {
	r.out.Write(r.source[r.copied:offset])
	r.copied = offset
}

func (r *rewriter) insert(offset int, text string) {
	r.copyTo(offset)
	r.out.WriteString(text)
}

func (r *rewriter) mutant(mutation lang.Mutation, first, last int, at place) int {
	if at.wrapped >= mostWrapped {
		return 0
	}
	if at.handler != 0 {
		first = at.handler
	}
	return r.register(lang.Mutant{Line: first, EndLine: last, Mutation: mutation, Incidental: at.incidental})
}

func on(id int) string { return fmt.Sprintf("%s.on(%d)", switchName, id) }

// wrap visits a node between two texts, which a mutant that is not wanted goes without.
func (r *rewriter) wrap(id int, before string, n *node, after string, at place) {
	if id == 0 {
		r.visit(n, at)
		return
	}
	at.wrapped++
	r.insert(n.Offset, " "+before)
	r.visit(n, at)
	r.insert(end(n), after)
}

// each visits a node's children, and gives one of them to special instead.
func (r *rewriter) each(n *node, at place, child *node, special func(*node, place)) {
	for _, c := range n.Children {
		if c == child {
			special(c, at)
		} else {
			r.visit(c, at)
		}
	}
}

func (r *rewriter) visit(n *node, at place) {
	switch n.Kind {
	case "string", "type", "type_parameter", "type_alias_statement", "case_pattern", "as_pattern_target", "assert_statement", "print_statement":
	case "decorated_definition":
		if !slices.ContainsFunc(n.Children, isCompiled) {
			r.each(n, at, nil, nil)
		}
	case "decorator":
		r.decorator(n.First(), at)
	case "function_definition":
		r.function(n, at)
	case "class_definition":
		r.visit(n.Field("body"), at)
	case "block":
		for _, statement := range n.Children {
			r.visit(statement, at)
			at.handler = 0
		}
	case "except_clause":
		at.handler = n.Line
		r.visit(n.Children[len(n.Children)-1], at)
	case "case_clause":
		r.matchCase(n, at)
	case "expression_statement":
		r.expressionStatement(n, at)
	case "raise_statement":
		r.drop(n, lang.SkipThrow, at)
		// Few tests need to read a message.
		at.incidental = true
		r.each(n, at, nil, nil)
	case "delete_statement", "break_statement", "continue_statement":
		r.drop(n, lang.DropStatement, at)
	case "return_statement":
		if n.First() == nil {
			r.drop(n, lang.DropStatement, at)
		}
		r.each(n, at, n.First(), r.result)
	case "yield":
		r.each(n, at, n.First(), r.result)
	case "lambda":
		at.inFunction = true
		r.each(n, at, n.Field("body"), r.result)
	case "if_statement", "elif_clause", "while_statement":
		if !isEntryGuard(n.Field("condition")) {
			r.each(n, at, n.Field("condition"), r.condition)
		} else if other := n.Field("alternative"); other != nil {
			r.visit(other, at)
		}
	case "if_clause":
		r.each(n, at, n.First(), r.condition)
	case "conditional_expression":
		r.each(n, at, n.Named()[1], r.condition)
	case "comparison_operator":
		r.comparison(n, at)
	case "for_statement":
		r.each(n, at, n.Field("right"), r.loop)
	case "assignment", "augmented_assignment":
		r.assignment(n, at)
	case "default_parameter", "typed_default_parameter", "keyword_argument":
		r.value(n.Field("value"), at)
	case "call":
		r.call(n, at)
	case "list", "tuple", "set", "dictionary", "expression_list":
		r.elements(n, at)
	default:
		r.each(n, at, nil, nil)
	}
}

func (r *rewriter) function(n *node, at place) {
	body := n.Field("body")
	if body == nil || mentions(n.Field("name"), "pid", "pids") {
		return
	}
	// The statement that empties a body needs a line of its own, so the loader
	// adds it to the syntax tree.
	at.handler = 0
	if isProcedure(body) {
		r.mutant(lang.EmptyBody, n.Line, headerEnd(n), at)
	}
	r.visit(n.Field("parameters"), at)
	at.inFunction = true
	r.visit(body, at)
}

func (r *rewriter) decorator(n *node, at place) {
	if isStructural(n) {
		return
	}
	at.incidental = at.incidental || isIncidental(n) || named(n, "wraps", "cache", "lru_cache", "abstractmethod")
	id := r.mutant(lang.DropStatement, n.Line, n.Line, at)
	r.wrap(id, fmt.Sprintf("(%s.same if %s else (", switchName, on(id)), n, "))", at)
}

func (r *rewriter) matchCase(n *node, at place) {
	if n.Field("guard") == nil {
		if id := r.mutant(lang.DropStatement, n.Line, headerEnd(n), at); id != 0 {
			r.insert(colon(n).Offset, " if not "+on(id))
		}
	}
	r.each(n, at, nil, nil)
}

func (r *rewriter) expressionStatement(n *node, at place) {
	inner := n.First()
	switch {
	case len(n.Children) > 1:
		return
	case inner.Is("call", "await"):
		at.incidental = at.incidental || isIncidental(inner)
		if id := r.mutant(lang.DropStatement, n.Line, ownEnd(inner), at); id != 0 {
			r.insert(n.Offset, on(id)+" or ")
		}
	// Without the first value of a variable, code can only crash.
	case inner.Is("augmented_assignment"), inner.Is("assignment") && inner.Field("right") != nil && inner.Field("left").Is("attribute", "subscript"):
		r.drop(n, lang.DropStatement, at)
	}
	r.visit(inner, at)
}

// drop makes a simple statement conditional, which takes one that has its lines to itself.
func (r *rewriter) drop(n *node, mutation lang.Mutation, at place) {
	before, after := bytes.TrimRight(r.source[:n.Offset], " \t"), bytes.TrimLeft(r.source[end(n):], " \t")
	startsLine := len(before) == 0 || bytes.HasSuffix(before, []byte("\n")) && !bytes.HasSuffix(before, []byte("\\\n"))
	if !startsLine || len(after) > 0 && after[0] != '\n' && after[0] != '#' {
		return
	}
	if id := r.mutant(mutation, n.Line, ownEnd(n), at); id != 0 {
		r.insert(n.Offset, "if not "+on(id)+": ")
	}
}

func (r *rewriter) assignment(n *node, at place) {
	left, right := n.Field("left"), n.Field("right")
	switch {
	case right == nil, mentions(left, "pid", "pids"), named(n.Field("type").First(), "typealias"),
		slices.Contains([]string{"__all__", "__slots__", "__match_args__"}, left.Text):
	case right.Is("assignment", "augmented_assignment"):
		r.visit(right, at)
	default:
		r.value(right, at)
	}
}
