package suite

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"lattice/judge/lang"
	"lattice/judge/lang/suite/term"
)

// Sum is equal for two cases that do and check just the same, in the same order.
func (c *Case) Sum() uint64 {
	var parts []*term.Term
	for _, check := range c.Checks {
		parts = append(append(parts, check.Claims...), check.last.history())
		for _, excuse := range check.Excuses {
			parts = append(parts, excuse.When)
		}
	}
	return term.Make(term.OpList, parts...).Sum
}

func (s *Step) history() *term.Term {
	if s == nil {
		return term.Nil
	}
	if s.sum == nil {
		s.sum = s.previous.history()
		if s.Acts || s.Does.Op == term.OpMock {
			s.sum = term.Make(term.OpList, s.sum, s.Does)
		}
	}
	return s.sum
}

// Essence sums what a case checks, and the inputs that bear on that. Its
// value means nothing in another process.
func (c *Case) Essence() string {
	var parts []string
	for _, check := range c.Checks {
		terms := slices.Clone(check.Claims)
		for _, step := range check.Inputs() {
			terms = append(terms, step.Does)
		}
		for _, excuse := range check.Excuses {
			terms = append(terms, excuse.When)
		}
		parts = append(parts, strconv.FormatUint(term.Make(term.OpList, terms...).Sum, 16))
	}
	slices.Sort(parts)
	return lang.Fingerprint(slices.Compact(parts)...)
}

// Reported picks the one case that a runner's outcome is about, or nil.
func Reported(cases []*Case, outcome lang.Outcome) *Case {
	wanted := squash(outcome.Names)
	var found *Case
	for _, c := range cases {
		last := len(c.Names) - 1
		declared := last >= 0 && c.Lines[last] == outcome.Test.Line && c.Names[last] == outcome.Test.Name && slices.Index(outcome.Names, c.Names[last]) == len(outcome.Names)-1
		if len(c.Checks) == 0 || !declared && (slices.ContainsFunc(c.Names, isUnshown) && !slices.Equal(c.Names, outcome.Names) || squash(c.Names) != wanted) {
			continue
		}
		if found != nil && slices.Equal(c.Names, outcome.Names) == slices.Equal(found.Names, outcome.Names) {
			return nil
		}
		if found == nil || slices.Equal(c.Names, outcome.Names) {
			found = c
		}
	}
	return found
}

// squash drops the spaces and marks that runners rewrite.
func squash(names []string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, strings.Join(names, ""))
}
