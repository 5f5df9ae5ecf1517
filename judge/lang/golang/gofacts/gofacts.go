// Package gofacts reads routes, tables and error codes out of Go code.
//
// A project's dependencies are not there to be type-checked, so a machine walks
// the syntax trees from main, and works out what it can of each value. It takes
// both ways at a condition that it cannot decide. What a call into a web
// framework or into GORM means is left to the machine's library.
package gofacts

import (
	"cmp"
	"slices"

	"lattice/judge/contract"
	"lattice/judge/lang"
)

// Extract is a lang.Extractor.
func Extract(search lang.Search) contract.Facts {
	var facts contract.Facts
	code := newProject(search)
	for _, kind := range []contract.Kind{contract.Routes, contract.Tables, contract.ErrorCodes} {
		if !search.Wants(kind) {
			continue
		}
		out := &report{kind: kind, facts: &facts}
		m := readers[kind](code, out)
		for _, f := range code.files {
			if f.unreadable || m.consulted[f] && f.problem != "" {
				out.gap(contract.Gap{Reason: f.problem, Place: contract.Place{File: f.path, Line: 1}})
			}
		}
		if m.exhausted != nil {
			out.gap(contract.Gap{Reason: "the code from here on is too involved to follow", Place: *m.exhausted})
		}
	}
	return sorted(facts)
}

// readers report the facts of a kind, and return the machine that they used.
var readers = map[contract.Kind]func(*project, *report) *machine{
	contract.Routes:     readRoutes,
	contract.Tables:     readTables,
	contract.ErrorCodes: readErrorCodes,
}

// report collects the facts of one kind.
type report struct {
	kind  contract.Kind
	facts *contract.Facts
}

func (r *report) gap(gap contract.Gap) {
	gap.Kind = r.kind
	r.facts.Gaps = append(r.facts.Gaps, gap)
}

func sorted(facts contract.Facts) contract.Facts {
	slices.SortFunc(facts.Routes, func(a, b contract.Route) int {
		return cmp.Or(byPlace(a.Place, b.Place), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Method, b.Method))
	})
	slices.SortStableFunc(facts.Tables, func(a, b contract.Table) int {
		return cmp.Or(byPlace(a.Place, b.Place), cmp.Compare(a.Name, b.Name))
	})
	slices.SortFunc(facts.ErrorCodes, func(a, b contract.ErrorCode) int {
		return cmp.Or(byPlace(a.Place, b.Place), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Value, b.Value))
	})
	slices.SortFunc(facts.Gaps, func(a, b contract.Gap) int {
		return cmp.Or(byPlace(a.Place, b.Place), slices.Compare(
			[]string{string(a.Kind), a.Reason, a.Prefix, a.Suffix, a.Method},
			[]string{string(b.Kind), b.Reason, b.Prefix, b.Suffix, b.Method}))
	})
	facts.Routes, facts.ErrorCodes, facts.Gaps = slices.Compact(facts.Routes), slices.Compact(facts.ErrorCodes), slices.Compact(facts.Gaps)
	return facts
}

func byPlace(a, b contract.Place) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
}
