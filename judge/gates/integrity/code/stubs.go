package code

import (
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lazy"
)

var (
	unimplemented = lazy.Regexp(`(?i)not[ _]?(yet[ _])?implemented|unimplemented|implement me|^todo\b|^stub$`)
	postponed     = lazy.Regexp(`(?i)\b(todo|fixme|yet|later|soon|pending|wip|for now)\b`)
	// deliberate is a refusal that says why it will stay.
	deliberate   = lazy.Regexp(`(?i)subclass|overrid|support|abstract|must (be )?implement|implemented (on|in|by|for) `)
	abstract     = lazy.Regexp(`(?i)abstract|overload$|Protocol$|(^|\.)ABC(Meta)?$|Interface$|singledispatch`)
	abstractName = lazy.Regexp(`(?i)^_?(base|abstract|unimplemented|noop|nop|null|fake|mock)|(base|mixin|interface|protocol)$`)
	unfinished   = lazy.Regexp(`\b(TODO|FIXME|XXX)\b|(?i:^\W*(todo|stub|placeholder)\b|not (yet )?implemented|implement (me|this|later))`)
	logging      = lazy.Regexp(`(?i)^(log|logger|logging|slog|console|warnings)\.|^print(ln)?$|^fmt\.Print`)
)

func (c *comparison) stubs(outline *lang.Outline) (signs []lang.Sign) {
	var notes []int
	for _, comment := range outline.Comments {
		if unfinished().MatchString(comment.Text) {
			notes = append(notes, comment.Line)
		}
	}
	for _, t := range outline.Terms {
		switch {
		case t.Is(lang.FunctionTerm):
			if (refuses(t) || isPlaceholder(t) && noted(t, notes)) && !c.isAbstract(t) {
				signs = append(signs, lang.Sign{At: t, Does: "leaves " + strings.TrimSpace(t.Text+" unimplemented")})
			}
		case t.Is(lang.ThrowTerm) && t.Declaration() != nil && t.In(lang.IfTerm) != nil:
			if t.Mentions(unimplemented()) && t.Mentions(postponed()) && !t.Mentions(deliberate()) {
				signs = append(signs, lang.Sign{At: t, Does: "leaves a case unimplemented"})
			}
		}
	}
	return signs
}

// work lists a function's statements, without logging and discarded values.
func work(function *lang.Term) []*lang.Term {
	return slices.DeleteFunc(slices.Clone(function.Part(0).Parts), func(t *lang.Term) bool {
		return t.Is(lang.CallTerm) && t.Matches(logging()) || t.Is(lang.AssignTerm) && t.Part(0).Label() == "_"
	})
}

// refuses reports whether all that a function does is say that it is not implemented.
func refuses(function *lang.Term) bool {
	statements := work(function)
	if len(statements) == 0 || len(statements) > 2 || len(statements) == 2 && !statements[0].Is(lang.AssignTerm, lang.CallTerm) {
		return false
	}
	last := statements[len(statements)-1]
	says := func(t *lang.Term) bool {
		return t.Is(lang.NameTerm, lang.StringTerm) && t.Matches(unimplemented()) && t.Text != "NotImplemented"
	}
	explains := func(t *lang.Term) bool {
		return t.Is(lang.StringTerm) && strings.Count(t.Text, " ") >= 2 && !says(t) && !t.Matches(postponed()) && !strings.Contains(strings.ToLower(t.Text), "implement")
	}
	nested := func(t *lang.Term) bool {
		return t.Is(lang.FunctionTerm, lang.IfTerm, lang.OperatorTerm) && t.Text != "+"
	}
	checks := last.Is(lang.ReturnTerm, lang.CallTerm) && (last.Part(0).Is(lang.CallTerm) && last.Part(0).Matches(matchesError()) || unimplemented().MatchString(function.Text))
	return last.Is(lang.ThrowTerm, lang.ReturnTerm, lang.CallTerm) && last.Has(says) && !last.Has(nested) && !last.Has(explains) && !checks && !function.Part(0).Mentions(deliberate())
}

var matchesError = lazy.Regexp(`^(errors\.(Is|As)|isinstance)$`)

// isPlaceholder reports whether a function does nothing, or returns a constant.
func isPlaceholder(function *lang.Term) bool {
	statements := work(function)
	if len(statements) == 0 {
		return true
	}
	return len(statements) == 1 && statements[0].Is(lang.ReturnTerm) && !slices.ContainsFunc(statements[0].Parts, func(value *lang.Term) bool {
		return !value.IsLiteral() && !slices.Contains(function.Params, value.Text) && (!value.Is(lang.ListTerm) || len(value.Parts) > 0)
	})
}

// noted reports whether a note of unfinished work is in a function, or directly above one that takes input.
func noted(function *lang.Term, notes []int) bool {
	first := function.Line
	if len(function.Params) > 0 && function.Text != "" {
		first--
	}
	next, _ := slices.BinarySearch(notes, first)
	return next < len(notes) && notes[next] <= function.Line+strings.Count(function.Source, "\n") ||
		// A docstring is no comment, and the outline leaves it out.
		strings.Contains(function.Source, `"""TODO`)
}

// isAbstract also accepts a method that a class of the change inherits and replaces.
func (c *comparison) isAbstract(method *lang.Term) bool {
	class := method.In(lang.ClassTerm)
	if method.Decorated(abstract()) || class.Decorated(abstract()) || abstractName().MatchString(method.Owner) {
		return true
	}
	if class == nil {
		return false
	}
	if c.overridden == nil {
		c.overridden = map[[2]string]bool{}
		for _, f := range slices.Concat(c.head, c.base) {
			if f.standing == production {
				c.noteOverrides(f)
			}
		}
	}
	return c.overridden[[2]string{class.Text, method.Text}]
}

func (c *comparison) noteOverrides(f *file) {
	for _, class := range f.terms() {
		if !class.Is(lang.ClassTerm) {
			continue
		}
		for base := range class.Part(1).All() {
			for _, method := range class.Part(0).Parts {
				c.overridden[[2]string{base.Last(), method.Text}] = true
			}
		}
	}
}
