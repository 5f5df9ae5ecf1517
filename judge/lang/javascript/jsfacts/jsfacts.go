// Package jsfacts reads routes, tables and error codes out of JavaScript and
// TypeScript, by following what a program does at start-up on its syntax trees.
package jsfacts

import (
	"cmp"
	"slices"

	"lattice/judge/contract"
	"lattice/judge/lang"
)

// Extract is a lang.Extractor.
func Extract(search lang.Search) contract.Facts {
	var facts contract.Facts
	p := newProject(search)
	if search.Wants(contract.Routes) {
		facts = readRoutes(p)
	}
	if search.Wants(contract.Tables) {
		found := readTables(p)
		facts.Tables, facts.Gaps = found.Tables, append(facts.Gaps, found.Gaps...)
	}
	if search.Wants(contract.ErrorCodes) {
		found := readErrorCodes(p)
		facts.ErrorCodes, facts.Gaps = found.ErrorCodes, append(facts.Gaps, found.Gaps...)
	}
	facts.Routes = sorted(facts.Routes, func(r contract.Route) (contract.Place, string) { return r.Place, r.Path + " " + r.Method })
	facts.Tables = sorted(facts.Tables, func(t contract.Table) (contract.Place, string) { return t.Place, t.Name })
	facts.ErrorCodes = sorted(facts.ErrorCodes, func(c contract.ErrorCode) (contract.Place, string) { return c.Place, c.Name + " " + c.Value })
	facts.Gaps = sorted(facts.Gaps, func(g contract.Gap) (contract.Place, string) {
		return g.Place, string(g.Kind) + " " + g.Method + " " + g.Prefix + " " + g.Suffix
	})
	return facts
}

// sorted orders facts by place and then by name, and drops repeats.
func sorted[Fact any](facts []Fact, key func(Fact) (contract.Place, string)) []Fact {
	compare := func(a, b Fact) int {
		first, firstName := key(a)
		second, secondName := key(b)
		return cmp.Or(cmp.Compare(first.File, second.File), cmp.Compare(first.Line, second.Line), cmp.Compare(firstName, secondName))
	}
	slices.SortStableFunc(facts, compare)
	return slices.CompactFunc(facts, func(a, b Fact) bool { return compare(a, b) == 0 })
}
