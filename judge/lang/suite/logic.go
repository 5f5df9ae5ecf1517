package suite

import (
	"slices"
	"strconv"
	"strings"

	"lattice/judge/lang/suite/term"
)

func literal(truth bool) *term.Term {
	if truth {
		return term.True
	}
	return term.False
}

// Truth reports whether a value counts as true, when the source settles that.
func Truth(t *term.Term) (truth, known bool) {
	if t.Op == term.OpLiteral {
		return !term.Among(t.Text, `nil undefined false 0 "`), true
	}
	return true, t.Op == term.OpFunc
}

// Numeric gives the value of a number.
func Numeric(t *term.Term) (float64, bool) {
	value, err := strconv.ParseFloat(t.Text, 64)
	return value, err == nil && t.Op == term.OpLiteral
}

func negate(t *term.Term) *term.Term {
	if truth, known := Truth(t); known {
		return literal(!truth)
	}
	switch t.Op {
	case term.OpNot:
		return t.Kids[0]
	case term.OpAnd:
		return term.Make(term.OpOr, negate(t.Kids[0]), negate(t.Kids[1]))
	case term.OpOr:
		return term.Make(term.OpAnd, negate(t.Kids[0]), negate(t.Kids[1]))
	}
	return term.Make(term.OpNot, t)
}

// fold simplifies a term whose kids are simple already.
func fold(t *term.Term) *term.Term {
	left, right := t.Kid(0), t.Kid(1)
	switch t.Op {
	case term.OpNot:
		return negate(left)
	case term.OpAnd, term.OpOr:
		if truth, known := Truth(left); known && truth == (t.Op == term.OpOr) {
			return left
		} else if known {
			return right
		}
	case term.OpChoice:
		// All functions have one sum, whatever they do.
		if truth, known := Truth(left); known && truth || right == t.Kid(2) || right.Op != term.OpFunc && right.Is(t.Kid(2)) {
			return right
		} else if known {
			return t.Kid(2)
		}
	case term.OpEqual:
		return foldEqual(t)
	case term.OpLess:
		a, aKnown := Numeric(left)
		b, bKnown := Numeric(right)
		if aKnown && bKnown {
			return literal(a < b)
		} else if left.Text == "0" && isLength(right) {
			return negate(foldEqual(term.Make(term.OpEqual, right, left)))
		}
	case term.OpJoin:
		return foldJoin(t)
	}
	return t
}

func isLength(t *term.Term) bool { return t.Op == term.OpCall && t.Callee() == "len" }

// foldEqual puts a literal last.
func foldEqual(t *term.Term) *term.Term {
	left, right := t.Kids[0], t.Kids[1]
	if left.Op == term.OpLiteral {
		left, right = right, left
	}
	switch {
	case left.Op == term.OpLiteral:
		return literal(left.Is(right))
	case left == right:
		return term.New(term.OpHolds, "is itself", left)
	case right.Op != term.OpLiteral:
		return t
	case right.Is(term.Nil) && left.Op == term.OpFunc:
		return term.False
	case right.Text == "0" && isLength(left):
		return term.New(term.OpHolds, term.Empty, left.Kid(1))
	case t.Text == term.Loose:
		return term.New(term.OpEqual, term.Loose, left, right)
	}
	return term.Make(term.OpEqual, left, right)
}

func foldJoin(t *term.Term) *term.Term {
	var text strings.Builder
	for _, part := range t.Kids {
		// Doubling a string in each statement would otherwise fill the memory.
		if part.Op != term.OpLiteral || text.Len() > 1<<12 {
			return t
		}
		text.WriteString(part.Plain())
	}
	return term.String(text.String())
}

// maxTerms bounds how far a condition is taken apart.
const maxTerms = 64

func flatten(t *term.Term, op term.Op) []*term.Term {
	parts := []*term.Term{t}
	for i := 0; i < len(parts) && len(parts) < maxTerms; {
		if parts[i].Op == op {
			parts = slices.Replace(parts, i, i+1, parts[i].Kids...)
		} else {
			i++
		}
	}
	return parts
}

// alternatives lists the conditions of which any one makes a condition true.
func alternatives(t *term.Term) []*term.Term {
	return slices.DeleteFunc(flatten(t, term.OpOr), func(part *term.Term) bool {
		truth, known := Truth(part)
		return known && !truth
	})
}

// clauses lists what must all hold for a condition to, leaving out what always does.
func clauses(t *term.Term) [][]*term.Term {
	var all [][]*term.Term
	for _, part := range flatten(t, term.OpAnd) {
		claims := alternatives(part)
		if !slices.ContainsFunc(claims, func(claim *term.Term) bool { _, known := Truth(claim); return known }) {
			all = append(all, claims)
		}
	}
	return all
}
