package tests

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"lattice/judge/binding"
	"lattice/judge/change"
	"lattice/judge/evidence"
	"lattice/judge/lang/suite"
	"lattice/judge/lang/suite/term"
)

// comparison looks in the head for each check of the base, wherever it has moved.
type comparison struct {
	*likeness
	change *change.Change
	suites *suites
	// moved gives each changed file's path in the head.
	moved map[string]string
	// fresh are the cases of the head that no case of the base is just like.
	fresh []*suite.Case
	// byClaims indexes their checks.
	byClaims map[uint64][]*suite.Check
	matches  map[*suite.Check]match
	// takenBy holds the cases of the base that a check of the head stands in for.
	takenBy map[*suite.Check][]*suite.Case
	// stoodFor holds the claims of each of those cases that it stands for.
	stoodFor map[standIn]bool
	// retired are the cases of the base that were free to go.
	retired []*suite.Case
	// helpers holds the head's text of the helper files that have been blamed.
	helpers map[string]string
	// digests holds the sources of each successor, which all its losses share.
	digests map[*suite.Case]string
	// inUse holds the names that the head's tests still mention.
	inUse map[string]bool
}

type standIn struct {
	candidate *suite.Check
	old       *suite.Case
	claims    uint64
}

func newComparison(c *change.Change, s *suites) *comparison {
	x := &comparison{
		change: c, suites: s, moved: map[string]string{}, helpers: map[string]string{}, digests: map[*suite.Case]string{}, byClaims: map[uint64][]*suite.Check{},
		matches: map[*suite.Check]match{}, takenBy: map[*suite.Check][]*suite.Case{}, stoodFor: map[standIn]bool{},
	}
	for _, file := range c.Files {
		x.moved[file.OldPath] = file.Path
	}
	return x
}

func title(c *suite.Case) string {
	return cmp.Or(strings.Join(slices.DeleteFunc(slices.Clone(c.Names), func(name string) bool { return name == "" }), " › "), "a test")
}

func declaration(c *suite.Case) binding.Declaration {
	return binding.Declaration{File: c.File, Lines: c.Lines, Names: c.Names}
}

func claimsKey(check *suite.Check) uint64 { return term.Make(term.OpOr, check.Claims...).Sum }

func (x *comparison) pathOf(old *suite.Case) string { return cmp.Or(x.moved[old.File], old.File) }

func (x *comparison) run(ctx context.Context) ([]loss, error) {
	heirs, edited := x.pairEqual()
	namesakes := map[string][]*suite.Case{}
	if len(edited) > 0 {
		x.likeness = &likeness{
			api: readAPI(x.change, x.suites), known: map[pairing]bool{},
			movedFrom: map[string]string{}, paths: x.change.MergeBase.Paths(), relocated: map[string]bool{},
		}
		for _, now := range x.fresh {
			namesakes[now.File+title(now)] = append(namesakes[now.File+title(now)], now)
			for _, check := range now.Checks {
				x.byClaims[claimsKey(check)] = append(x.byClaims[claimsKey(check)], check)
			}
		}
	}
	// A test's own checks go to it first, so that no other is taken to have moved into it.
	for _, old := range edited {
		own := checksOf(namesakes[x.pathOf(old)+title(old)])
		alike := map[uint64][]*suite.Check{}
		for _, check := range own {
			alike[claimsKey(check)] = append(alike[claimsKey(check)], check)
		}
		x.search(old, func(check *suite.Check) []*suite.Check { return alike[claimsKey(check)] })
		x.search(old, func(*suite.Check) []*suite.Check { return own })
	}
	for _, old := range edited {
		x.search(old, func(check *suite.Check) []*suite.Check { return x.byClaims[claimsKey(check)] })
	}
	all := checksOf(x.fresh)
	for _, old := range edited {
		x.search(old, func(*suite.Check) []*suite.Check { return all })
	}

	var losses []loss
	served := x.change.Tests.Served(ctx)
	for _, old := range x.suites.baseCases {
		service, err := served(declaration(old))
		if err != nil {
			return nil, err
		}
		var found []loss
		if heirs[old] == nil {
			found, heirs[old] = x.weigh(old, namesakes[x.pathOf(old)+title(old)], service)
		}
		if len(found) == 0 && len(heirs[old]) > 0 {
			found = x.citations(old, heirs[old], service)
		}
		losses = append(losses, found...)
	}
	return append(losses, x.focuses(losses)...), nil
}

// focuses reports each new .only that is not yet blamed: Mocha applies it to all files.
func (x *comparison) focuses(known []loss) []loss {
	var losses []loss
	for _, now := range x.suites.headCases {
		if now.Focused && !slices.ContainsFunc(known, func(l loss) bool { return l.kind == skipped && l.File == now.File }) &&
			!slices.ContainsFunc(x.suites.baseCases, func(old *suite.Case) bool { return old.Focused && x.pathOf(old) == now.File }) {
			losses = append(losses, loss{kind: skipped, Place: placeOf(now), test: "every other test", before: "it runs", after: title(now) + " is marked .only"})
		}
	}
	return losses
}

func checksOf(cases []*suite.Case) []*suite.Check {
	var checks []*suite.Check
	for _, c := range cases {
		checks = append(checks, c.Checks...)
	}
	return checks
}

// pairEqual sets aside the cases that are on both sides, and returns the base's others.
func (x *comparison) pairEqual() (heirs map[*suite.Case][]*suite.Case, edited []*suite.Case) {
	heirs = map[*suite.Case][]*suite.Case{}
	equal, counts := map[uint64][]*suite.Case{}, map[uint64]int{}
	for _, now := range x.suites.headCases {
		equal[now.Sum()] = append(equal[now.Sum()], now)
	}
	for _, old := range x.suites.baseCases {
		counts[old.Sum()]++
	}
	for _, old := range x.suites.baseCases {
		if heirs[old] = equal[old.Sum()]; heirs[old] == nil {
			edited = append(edited, old)
		}
	}
	for _, now := range x.suites.headCases {
		if sum := now.Sum(); counts[sum] > 0 {
			counts[sum]--
		} else {
			x.fresh = append(x.fresh, now)
		}
	}
	return heirs, edited
}

// search keeps the closest of the candidates for each check that has no equal yet.
func (x *comparison) search(old *suite.Case, candidates func(*suite.Check) []*suite.Check) {
	// Checks mostly keep their order, so each search starts after the last find.
	next := 0
	for _, check := range old.Checks {
		best := x.matches[check]
		if best.shortfall == none {
			continue
		}
		list, claims := candidates(check), claimsKey(check)
		for i := range list {
			candidate := list[(next+i)%len(list)]
			takers := x.takenBy[candidate]
			if x.spent++; x.spent > maxComparisons {
				break
			}
			// A claim that a test makes twice needs two checks.
			if x.stoodFor[standIn{candidate, old, claims}] {
				continue
			}
			m := x.cover(check, candidate)
			if len(takers) > 0 && !slices.Contains(takers, old) && !m.exact {
				continue
			}
			// Only a test's own checks explain a shortfall, unless one elsewhere is merely not run.
			own := candidate.Case.File == x.pathOf(old) && slices.Equal(candidate.Case.Names, old.Names)
			if m.shortfall > best.shortfall && (own || m.shortfall > otherInput) {
				best = m
			}
			if best.shortfall == none {
				x.takenBy[candidate], x.stoodFor[standIn{candidate, old, claims}] = append(takers, old), true
				next += i + 1
				break
			}
		}
		x.matches[check] = best
	}
}

// weigh says what a case has lost, and which cases of the head carry on the rest.
func (x *comparison) weigh(old *suite.Case, namesakes []*suite.Case, service binding.Service) (losses []loss, heirs []*suite.Case) {
	var short []*suite.Check
	for _, check := range old.Checks {
		if m := x.matches[check]; m.shortfall != none && !isDead(check) && !x.tidiesUp(check) && !x.stillSetsUp(check, namesakes) {
			short = append(short, check)
		} else if m.check != nil {
			heirs = append(heirs, m.check.Case)
		}
	}
	successor := x.successor(old, namesakes)
	gone := successor == nil && !x.stillDeclared(old)
	free := len(service.Live) == 0
	switch {
	case len(short) == 0:
		return nil, heirs
	case service.Retired, gone && old.Helper, gone && free && slices.ContainsFunc(old.Checks, x.testsRemoved):
		x.retired = append(x.retired, old)
		return nil, nil
	case gone:
		place := evidence.Place{File: x.pathOf(old)}
		return []loss{{kind: deleted, Place: place, test: title(old), before: source(short[0].At), content: sources(old)}}, nil
	}
	for _, check := range short {
		l := x.describe(check, successor)
		if !free || l.after != "" || !x.testsRemoved(check) {
			losses = append(losses, l)
		}
	}
	return losses, nil
}

// isDead reports whether the base never made a check.
func isDead(check *suite.Check) bool {
	return slices.ContainsFunc(check.Excuses, func(e suite.Excuse) bool { return e.Skips && e.When.Is(term.True) })
}

// successor is the case of the head that an edited case has become, or nil.
func (x *comparison) successor(old *suite.Case, namesakes []*suite.Case) *suite.Case {
	for _, check := range old.Checks {
		if m := x.matches[check]; m.shortfall > otherInput && m.shortfall != none {
			return m.check.Case
		}
	}
	for _, now := range namesakes {
		if len(namesakes) == 1 || slices.ContainsFunc(now.Checks, func(check *suite.Check) bool { return len(x.takenBy[check]) == 0 }) {
			return now
		}
	}
	return nil
}

// stillDeclared reports whether a helper's method is there by name, with nothing left to check.
func (x *comparison) stillDeclared(old *suite.Case) bool {
	return old.Helper && !x.lost(old.Names[len(old.Names)-1])
}

// testsRemoved reports whether a check is about a declaration that went with it.
func (x *comparison) testsRemoved(check *suite.Check) bool {
	if x.inUse == nil {
		x.inUse = map[string]bool{}
		mentioned(checksOf(x.suites.headCases), func(name string) { x.inUse[name] = true })
	}
	found := false
	mentioned([]*suite.Check{check}, func(name string) {
		found = found || !x.inUse[name] && (x.removed(name) || x.droppedParameter(name))
	})
	return found
}

func mentioned(checks []*suite.Check, visit func(name string)) {
	seen := map[*term.Term]bool{}
	for _, check := range checks {
		walk(check, seen, func(t *term.Term) {
			if t.Op == term.OpName || t.Op == term.OpSelect || t.Op == term.OpRecord {
				visit(t.Text)
			} else if isNamed(t) {
				visit(t.Kids[0].Plain())
			}
		})
	}
}

func (x *comparison) citations(old *suite.Case, heirs []*suite.Case, service binding.Service) []loss {
	var losses []loss
	for _, id := range service.Live {
		if !slices.ContainsFunc(heirs, func(now *suite.Case) bool { return x.change.Tests.Cites(declaration(now), id) }) {
			losses = append(losses, loss{
				kind: uncited, Place: placeOf(heirs[0]), test: title(old), before: "cites " + id, after: title(heirs[0]) + " does not",
			})
		}
	}
	return losses
}

func placeOf(now *suite.Case) evidence.Place {
	place := evidence.Place{File: now.File}
	if len(now.Lines) > 0 {
		place.Line = now.Lines[len(now.Lines)-1]
	}
	return place
}
