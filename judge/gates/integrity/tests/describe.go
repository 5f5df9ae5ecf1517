package tests

import (
	"cmp"
	"slices"
	"strings"

	"lattice/judge/evidence"
	"lattice/judge/gates/integrity/contrast"
	"lattice/judge/lang/suite"
	"lattice/judge/lang/suite/term"
)

// describe shows a check that the head falls short of. The successor may be nil.
func (x *comparison) describe(check *suite.Check, successor *suite.Case) loss {
	m := x.matches[check]
	l := loss{kind: rewritten, Place: evidence.Place{File: x.pathOf(check.Case)}, test: title(check.Case), before: source(check.At)}
	if successor != nil {
		if x.digests[successor] == "" {
			x.digests[successor] = sources(successor)
		}
		l.Place, l.content = placeOf(successor), x.digests[successor]
	}
	switch m.shortfall {
	case skips:
		l.kind, l.before, l.after = skipped, "it runs", source(m.added)
	case excused, tampered:
		l.kind, l.after = bypassed, source(m.added)
	case otherInput:
		l.before, l.after = source(m.missing), source(cmp.Or(m.added, editOf(m.missing, check, m.check)))
		x.contrast(&l, m.was, m.is)
	default:
		if now := x.replacement(check, successor); now != nil {
			l.after = source(now.At)
			if now.File == l.File && now.At.Line > 0 {
				l.Line = now.At.Line
			}
			x.contrast(&l, term.Make(term.OpOr, check.Claims...), term.Make(term.OpOr, now.Claims...))
		}
	}
	if helper := x.editedHelper(check, l); helper != "" {
		// The test stays in what is approved.
		l.content, l.test, l.Place = l.File+" "+l.test+" "+l.content, sharedHelper, evidence.Place{File: helper}
	}
	return l
}

const sharedHelper = "a shared helper"

// editedHelper is the file of a helper whose own statement was rewritten, for all the tests that use it. It is empty for any other loss.
func (x *comparison) editedHelper(check *suite.Check, l loss) string {
	file, statement := check.File, check.At
	if m := x.matches[check]; m.shortfall == otherInput {
		file, statement = m.missingFrom, m.missing
	}
	if l.kind != rewritten || file == check.Case.File || x.moved[file] == "" {
		return ""
	}
	if _, read := x.helpers[file]; !read {
		// A helper that is gone or cannot be read has no statements.
		content, _ := x.change.Head.Read(x.moved[file])
		x.helpers[file] = string(content)
	}
	if strings.Contains(x.helpers[file], statement.Source) {
		return ""
	}
	return x.moved[file]
}

// editOf finds the statement that has become of one: itself, the new one that starts most like it, or nil.
func editOf(missing *term.Term, old, now *suite.Check) *term.Term {
	if missing == nil {
		return nil
	}
	known, copies := map[string]bool{}, map[int]bool{}
	for _, step := range old.Steps() {
		if known[step.At.Source] = true; step.At.Source == missing.Source {
			copies[step.At.Line] = true
		}
	}
	// Of several statements that read alike, any may be the one that is gone.
	known[missing.Source] = len(copies) > 1
	var best *term.Term
	longest := 0
	for _, step := range now.Steps() {
		if shared := contrast.SharedStart(step.At.Source, missing.Source); shared > longest && !known[step.At.Source] {
			best, longest = step.At, shared
		}
	}
	return best
}

// contrast shows the values that differ, when the statements read alike.
func (x *comparison) contrast(l *loss, old, now *term.Term) {
	if l.before != l.after {
		return
	}
	var before, after string
	if old != nil {
		was, is := x.difference(old, now)
		if before, after = written(was), written(is); before == after {
			before, after = was.Brief(), is.Brief()
		}
	}
	if before == after {
		l.after += " (after other set-up)"
	} else {
		l.before, l.after = before+" in "+l.before, after+" in "+l.after
	}
}

// written shows a value as its source has it, where that is known.
func written(value *term.Term) string {
	if value.Op == term.OpOther && term.Among(value.Text, term.Settled+" "+suite.Result) {
		value = value.Kids[0]
	}
	return cmp.Or(strings.Join(strings.Fields(value.Source), " "), value.Brief())
}

// replacement takes the first check of a case that stands for no other.
func (x *comparison) replacement(old *suite.Check, successor *suite.Case) *suite.Check {
	if successor == nil {
		return nil
	}
	unused := slices.DeleteFunc(slices.Clone(successor.Checks), func(check *suite.Check) bool {
		isHelpers := check.File != successor.File && old.File == old.Case.File && check.At.Source != old.At.Source
		return len(x.takenBy[check]) > 0 || slices.Contains(check.Claims, suite.Completes) || isHelpers
	})
	if len(unused) == 0 {
		return nil
	}
	check := unused[max(0, slices.IndexFunc(unused, func(check *suite.Check) bool { return check.At.Source == old.At.Source }))]
	x.takenBy[check] = []*suite.Case{old.Case}
	return check
}

// difference finds the smallest parts of two values in which they differ.
func (x *comparison) difference(old, now *term.Term) (was, is *term.Term) {
	if old.Op == now.Op && old.Text == now.Text && len(old.Kids) == len(now.Kids) {
		for i, kid := range old.Kids {
			if x.same(kid, now.Kids[i]) {
				continue
			}
			// A name says less than the call or the field that it is in.
			if (old.Op == term.OpCall || old.Op == term.OpPair) && i == 0 && written(old) != written(now) {
				break
			}
			return x.difference(kid, now.Kids[i])
		}
	}
	return old, now
}

// source is a statement on one line, without the body that it may have.
func source(statement *term.Term) string {
	if statement == nil {
		return ""
	}
	text := statement.Source
	if first, _, _ := strings.Cut(text, "\n"); !slices.Contains([]term.Op{term.OpCall, term.OpAssert, term.OpAssign, term.OpAwait, term.OpLiteral}, statement.Op) {
		text = first
	}
	return strings.Join(strings.Fields(text), " ")
}

// sources spells out all that a case does and checks, the same in every run.
func sources(c *suite.Case) string {
	var terms []*term.Term
	for _, check := range c.Checks {
		terms = append(terms, check.Claims...)
		for _, input := range check.Inputs() {
			terms = append(terms, input.Does)
		}
		for _, excuse := range check.Excuses {
			terms = append(terms, excuse.When)
		}
	}
	return term.Make(term.OpList, terms...).Digest()
}
