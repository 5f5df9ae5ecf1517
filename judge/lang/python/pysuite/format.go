package pysuite

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"lattice/judge/lang/suite/syntax"
	"lattice/judge/lang/suite/term"
	"lattice/judge/lazy"
)

// This file gives str.format and % the form of the f-string that says the same.

var (
	braces      = strings.NewReplacer("{{", "{", "}}", "}")
	replacement = lazy.Regexp(`\{\{|\}\}|\{(\w*)([!:][^{}]*)?\}|[{}]`)
	conversion  = lazy.Regexp(`%.?`)
)

// styled is a value in a template, with a conversion or a format such as !r or :.2f.
func styled(value *term.Term, style string) *term.Term {
	if style == "" || style == "!s" {
		return value
	}
	return term.Make(term.OpCall, term.Name("format"), value, term.String(style))
}

// fill replaces the marks in a template. It returns nil if value does, for a mark that it does not know.
func fill(template string, marks *regexp.Regexp, value func(mark []string) *term.Term) *term.Term {
	var parts []*term.Term
	done := 0
	for _, span := range marks.FindAllStringIndex(template, -1) {
		part := value(marks.FindStringSubmatch(template[span[0]:span[1]]))
		if part == nil {
			return nil
		}
		parts, done = append(parts, term.String(template[done:span[0]]), part), span[1]
	}
	return syntax.Join(append(parts, term.String(template[done:])))
}

func isSpread(t *term.Term) bool { return t.Op == term.OpSpread }

// formatted restates a call of a literal's format method, or returns nil.
func formatted(call *term.Term) *term.Term {
	template, isText := call.Kids[0].Kid(0).Quoted()
	if !isText || call.Callee() != "format" || slices.ContainsFunc(call.Kids, isSpread) {
		return nil
	}
	next := 0
	return fill(template, replacement(), func(mark []string) *term.Term {
		whole, name, style := mark[0], mark[1], mark[2]
		switch {
		case whole == "{{" || whole == "}}":
			return term.String(whole[:1])
		case len(whole) == 1:
			return nil
		case name == "":
			name = strconv.Itoa(next)
			next++
		}
		value := call.Field(name)
		if i, err := strconv.Atoi(name); err == nil && i < len(call.Kids)-1 {
			value = call.Kids[i+1]
		}
		if value == nil {
			return nil
		}
		return styled(value, style)
	})
}

// interpolated restates the % operator on a literal, or returns nil.
func interpolated(left, right *term.Term) *term.Term {
	template, isText := left.Quoted()
	values := []*term.Term{right}
	if right.Op == term.OpList {
		values = right.Kids
	}
	if !isText || slices.ContainsFunc(values, isSpread) {
		return nil
	}
	joined := fill(template, conversion(), func(mark []string) *term.Term {
		if mark[0] == "%%" {
			return term.String("%")
		}
		if len(values) == 0 || mark[0] != "%s" && mark[0] != "%r" {
			return nil
		}
		value := values[0]
		values = values[1:]
		return styled(value, "!"+mark[0][1:])
	})
	if len(values) > 0 {
		return nil
	}
	return joined
}
