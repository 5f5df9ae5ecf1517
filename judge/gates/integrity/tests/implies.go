package tests

import (
	"math"
	"slices"
	"strings"

	"lattice/judge/lang/suite"
	"lattice/judge/lang/suite/term"
)

// strictness orders the kinds of equality: each implies those before it.
var strictness = []string{term.Loose, "", term.Strict, term.Identical}

// implies reports whether a claim of the head is as strict as one of the base.
func (l *likeness) implies(now, old *term.Term) bool {
	if l.same(old, now) || l.isOwnListEmpty(now, old) {
		return true
	}
	if subject, low, high, ok := bounds(old); ok {
		if other, from, to, ok := bounds(now); ok && l.same(subject, other) {
			return from >= low && to <= high
		}
	}
	switch {
	case (now.Op == term.OpEqual || now.Text == "toMatchObject") && old.Op == term.OpEqual && l.fixesField(now, old):
		return true
	case now.Op == term.OpEqual && old.Op == term.OpEqual && l.sameOperands(old, now):
		return slices.Index(strictness, now.Text) >= slices.Index(strictness, old.Text)
	case now.Op == term.OpEqual:
		return now.Text != term.Loose && (l.follows(now.Kids[0], now.Kids[1], old) || l.follows(now.Kids[1], now.Kids[0], old))
	case now.Op == term.OpHolds && now.Text == term.Empty:
		return old.Op == term.OpEqual && l.same(old.Kids[0], now.Kids[0]) && term.Among(old.Kids[1].Text, `" 0`) ||
			old.Op == term.OpNot && l.same(old.Kids[0], now.Kids[0])
	case now.Op == term.OpHolds && old.Op == term.OpHolds:
		return l.narrows(now, old)
	case now.Op == term.OpNot && old.Op == term.OpNot:
		// Not empty is the same as not "", and stricter than not nil.
		inner, outer := now.Kids[0], old.Kids[0]
		if inner.Op == term.OpEqual && outer.Op == term.OpEqual {
			return l.sameOperands(outer, inner) && slices.Index(strictness, inner.Text) <= slices.Index(strictness, outer.Text)
		}
		return (inner.Text == term.Empty && isBlank(outer) || outer.Text == term.Empty && isBlank(inner) && !inner.Kid(1).Is(term.Nil)) && l.same(outer.Kid(0), inner.Kid(0))
	case old.Op == term.OpNot && isBlank(old.Kids[0]):
		return l.same(old.Kids[0].Kids[0], now)
	}
	// A condition is true or false, so being true is the same as being equal to true.
	return old.Op == term.OpEqual && old.Kids[1].Is(term.True) && isCondition(now) && l.same(old.Kids[0], now)
}

// fixesField reports whether a comparison with a whole record includes one with its field.
func (l *likeness) fixesField(whole, part *term.Term) bool {
	field := part.Kids[0]
	for i := range 2 {
		if record := whole.Kid(i); record.Op == term.OpRecord && field.Op == term.OpSelect && record.Field(field.Text) != nil {
			return l.same(field.Kids[0], whole.Kid(1-i)) && l.same(part.Kids[1], record.Field(field.Text))
		}
	}
	return false
}

func isCondition(t *term.Term) bool {
	return slices.Contains([]term.Op{term.OpEqual, term.OpLess, term.OpHolds, term.OpNot}, t.Op) || t.Text == "instanceof"
}

func isBlank(equality *term.Term) bool {
	truth, known := suite.Truth(equality.Kid(1))
	return equality.Op == term.OpEqual && known && !truth
}

// follows reports whether a claim holds of a subject that equals a value.
func (l *likeness) follows(subject, value, claim *term.Term) bool {
	truth, known := suite.Truth(value)
	if value.Op == term.OpRecord || value.Op == term.OpList && len(value.Kids) > 0 || value.Op == term.OpName || value.Op == term.OpCall && isConstant(value) {
		truth, known = true, true
	}
	first := claim.Kid(0)
	switch {
	case !known && value.Op != term.OpList:
		return false
	case l.same(claim, subject):
		return truth
	case claim.Op == term.OpNot && l.same(first, subject):
		return !truth
	case claim.Op == term.OpNot && first.Op == term.OpEqual && l.same(first.Kids[0], subject):
		return first.Kids[1].Op == term.OpLiteral && (value.Op == term.OpLiteral && !value.Is(first.Kids[1]) || truth && isBlank(first))
	case claim.Op == term.OpNot && first.Text == term.Empty:
		return truth && (l.same(first.Kid(0), subject) || l.same(term.Length(first.Kid(0)), subject))
	case claim.Op == term.OpEqual && value.Op == term.OpList && l.same(first, term.Length(subject)):
		length, isNumber := suite.Numeric(claim.Kids[1])
		return isNumber && int(length) == len(value.Kids)
	case claim.Op == term.OpEqual && claim.Text == term.Loose:
		return l.same(first, subject) && l.same(claim.Kids[1], value)
	case claim.Op != term.OpHolds || !l.same(first, subject):
		return false
	case claim.Text == term.Empty:
		return !truth
	case claim.Text == term.Contains:
		return l.includes(value, claim.Kid(1)) || slices.ContainsFunc(value.Kids, func(element *term.Term) bool { return l.same(claim.Kid(1), element) })
	}
	return claim.Text == "toMatchObject" && l.includes(value, claim.Kid(1))
}

// isConstant reports whether a call is given only names and literals, as a constructor of an error is.
func isConstant(call *term.Term) bool {
	return len(call.Kids) > 1 && !slices.ContainsFunc(call.Kids, func(kid *term.Term) bool { return kid.Op != term.OpName && kid.Op != term.OpLiteral })
}

// includes reports whether a string or a record has all of an older one in it.
func (l *likeness) includes(now, old *term.Term) bool {
	if now.Op == term.OpRecord && old.Op == term.OpRecord {
		return every(old.Kids, now.Kids, l.same)
	}
	text, isText := now.Quoted()
	part, wasText := old.Quoted()
	return l.same(old, now) || isText && wasText && strings.Contains(text, part)
}

// narrows compares two relations about one subject.
func (l *likeness) narrows(now, old *term.Term) bool {
	if len(now.Kids) < len(old.Kids) || !l.same(old.Kid(0), now.Kid(0)) {
		return false
	}
	if now.Text != old.Text {
		// As toHaveBeenCalledWith is to toHaveBeenCalled.
		return len(old.Kids) == 1 && strings.HasPrefix(now.Text, old.Text) && now.Kid(1).Text != "0"
	}
	if !term.Among(old.Text, "raises contains toMatchObject") {
		return false
	}
	for i, was := range old.Kids {
		anyError := old.Text == term.Raises && term.Among(was.Text, "Exception BaseException Error") && was.Op == term.OpName
		if !anyError && !l.includes(now.Kids[i], was) {
			return false
		}
	}
	return true
}

// bounds gives the range of numbers to which a claim holds a subject.
func bounds(claim *term.Term) (subject *term.Term, low, high float64, ok bool) {
	low, high = math.Inf(-1), math.Inf(1)
	negated := claim.Op == term.OpNot
	if negated {
		claim = claim.Kids[0]
	}
	subject = claim.Kid(0)
	limit, isRight := suite.Numeric(claim.Kid(1))
	if !isRight {
		if limit, ok = suite.Numeric(subject); !ok {
			return nil, 0, 0, false
		}
		subject = claim.Kid(1)
	}
	switch {
	case claim.Op == term.OpEqual && !negated && claim.Text != term.Loose:
		low, high = limit, limit
	case claim.Op != term.OpLess:
		return nil, 0, 0, false
	case isRight && negated:
		low = limit
	case isRight:
		high = math.Nextafter(limit, low)
	case negated:
		high = limit
	default:
		low = math.Nextafter(limit, high)
	}
	return subject, low, high, true
}
