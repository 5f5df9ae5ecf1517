package tests

import (
	"slices"
	"strings"

	"lattice/judge/lang/suite"
	"lattice/judge/lang/suite/term"
)

// shortfall is how a check of the head falls short of one of the base. Later ones come closer.
type shortfall int

const (
	otherClaim shortfall = iota
	otherInput
	tampered
	excused
	skips
	none
)

// match is a check of the head, weighed against one of the base.
type match struct {
	check *suite.Check
	shortfall
	// missing and added are the statements to blame, in the base and in the head.
	missing, added *term.Term
	// missingFrom is the file that holds missing.
	missingFrom string
	// was and is are the values of an input that has changed.
	was, is *term.Term
	// exact is false when the head does more before the check.
	exact bool
}

func (l *likeness) cover(old, now *suite.Check) match {
	m := match{check: now}
	l.awaitsFailure = expectsFailure(old)
	// A check that cannot pass implies every claim, and stands for none.
	if len(now.Claims) == 0 && len(old.Claims) > 0 {
		return m
	}
	implied := func(claim *term.Term) bool {
		return slices.ContainsFunc(old.Claims, func(was *term.Term) bool { return was == suite.Completes || l.implies(claim, was) }) ||
			slices.ContainsFunc(old.Excuses, func(was suite.Excuse) bool { return l.same(was.When, claim) })
	}
	if slices.ContainsFunc(now.Claims, func(claim *term.Term) bool { return !implied(claim) }) {
		return m
	}
	if l.awaitsFailure && nestsPath(old, now) {
		return m
	}
	inputs, earlier := old.Inputs(), old.Steps()
	added := now.Steps()
	l.spent += len(added)
	changed, added := withoutEqual(inputs, added)
	for _, input := range changed {
		i := slices.IndexFunc(added, func(step *suite.Step) bool { return l.same(input.Does, step.Does) })
		if i >= 0 {
			added = slices.Delete(added, i, i+1)
		} else if !l.mentionsRemoved(input.Does) {
			m.shortfall, m.missing, m.missingFrom = otherInput, input.At, input.File
			if i := slices.IndexFunc(added, func(step *suite.Step) bool { return isEditOf(input.Does, step.Does, earlier) }); i >= 0 {
				m.added, m.was, m.is = added[i].At, input.Does, added[i].Does
			}
			return m
		}
	}
	for _, step := range added {
		edits := l.editsCopy(step, now)
		if (edits || tampers(step, now)) && !slices.ContainsFunc(earlier, func(was *suite.Step) bool { return l.same(was.Does, step.Does) }) {
			if m.shortfall, m.added = tampered, step.At; edits {
				m.shortfall = otherInput
			}
			return m
		}
	}
	for _, excuse := range now.Excuses {
		if !slices.ContainsFunc(old.Excuses, func(was suite.Excuse) bool { return l.same(was.When, excuse.When) }) && !implied(excuse.When) {
			if m.shortfall, m.added = excused, excuse.At; excuse.Skips {
				m.shortfall = skips
			}
			return m
		}
	}
	m.shortfall, m.exact = none, len(now.Inputs()) <= len(inputs)
	return m
}

// withoutEqual lists the steps of each side that have no equal on the other.
func withoutEqual(old, now []*suite.Step) (lost, added []*suite.Step) {
	unmatched := func(steps, others []*suite.Step) []*suite.Step {
		counts := map[uint64]int{}
		for _, other := range others {
			counts[other.Does.Sum]++
		}
		return slices.DeleteFunc(slices.Clone(steps), func(step *suite.Step) bool {
			counts[step.Does.Sum]--
			return counts[step.Does.Sum] >= 0
		})
	}
	return unmatched(old, now), unmatched(now, old)
}

// isEditOf reports whether a step that the base lacks does what one of its own did, in another way.
func isEditOf(input, step *term.Term, earlier []*suite.Step) bool {
	return step.Op == input.Op && step.Kid(0).Text == input.Kid(0).Text &&
		!slices.ContainsFunc(earlier, func(was *suite.Step) bool { return was.Does.Is(step) })
}

// mentionsRemoved reports whether a step calls or sets what production code no longer has.
func (l *likeness) mentionsRemoved(step *term.Term) bool {
	name := step.Kid(0).Callee()
	return name != "" && l.removed(name)
}

// tampers reports whether a step replaces the code that a check tests, or edits what it compares.
func tampers(step *suite.Step, check *suite.Check) bool {
	does := step.Does
	if does.Op == term.OpMock {
		return slices.ContainsFunc(check.Claims, func(claim *term.Term) bool { return uses(claim, does.Kid(0).Plain(), check) })
	}
	var edited *term.Term
	switch callee := does.Kid(0); {
	case does.Op == term.OpAssign:
		edited = callee.Kid(0)
	case does.Op == term.OpCall && callee.Op == term.OpSelect && callee.Text == "assign":
		edited = does.Kid(1)
	case does.Op == term.OpCall && callee.Op == term.OpSelect && term.Among(callee.Text, suite.Mutators) && callee.Text != "sort":
		edited = callee.Kid(0)
	}
	return slices.ContainsFunc(check.Claims, func(claim *term.Term) bool {
		if claim.Op == term.OpNot {
			claim = claim.Kids[0]
		}
		if claim.Text == term.Raises && step.Within == claim.Kid(0) {
			// Whatever else runs there could be what raises.
			return step.Acts
		}
		return edited != nil && edited.Op != term.OpLiteral && (claim.Op == term.OpEqual || claim.Op == term.OpHolds) && slices.Contains(claim.Kids, edited)
	})
}

// uses reports whether a claim rests on a call of a name, or of anything from a module.
func uses(claim *term.Term, name string, check *suite.Check) bool {
	roots := []*term.Term{claim}
	for _, input := range check.Inputs() {
		if input.Does.Op != term.OpMock {
			roots = append(roots, input.Does)
		}
	}
	found, seen := false, map[*term.Term]bool{}
	for _, root := range roots {
		root.Walk(seen, func(t *term.Term) {
			callee := t.Kid(0)
			found = found || t.Op == term.OpCall && (t.Callee() == name ||
				strings.Contains(name, "/") && callee.Origin != "" && moduleName(callee.Origin) == moduleName("./"+name))
		})
	}
	return found
}
