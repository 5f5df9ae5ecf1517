// Package java reads Spring's annotated routes, and error codes, out of Java
// code. Other web frameworks and all models of tables are reported as gaps.
package java

import (
	"cmp"
	"slices"

	"lattice/judge/contract"
	"lattice/judge/lang"
)

// Extract is a lang.Extractor.
func Extract(search lang.Search) contract.Facts {
	var facts contract.Facts
	if len(search.Paths) == 0 {
		return facts
	}
	code := newProject(search)
	for _, kind := range []contract.Kind{contract.Routes, contract.Tables, contract.ErrorCodes} {
		if !search.Wants(kind) {
			continue
		}
		out := &report{kind: kind, facts: &facts}
		switch kind {
		case contract.Routes:
			readRoutes(code, out)
		case contract.ErrorCodes:
			readErrorCodes(code, out)
		}
		reportUnread(code, out)
	}
	facts.Routes = ordered(facts.Routes, func(r contract.Route) (contract.Place, []string) { return r.Place, []string{r.Path, r.Method} })
	facts.ErrorCodes = ordered(facts.ErrorCodes, func(c contract.ErrorCode) (contract.Place, []string) { return c.Place, []string{c.Name, c.Value} })
	facts.Gaps = ordered(facts.Gaps, func(g contract.Gap) (contract.Place, []string) {
		return g.Place, []string{string(g.Kind), g.Reason, g.Prefix, g.Suffix, g.Method}
	})
	return facts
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

// ordered sorts facts by place and then by text, and drops repeats.
func ordered[Fact comparable](facts []Fact, key func(Fact) (contract.Place, []string)) []Fact {
	slices.SortStableFunc(facts, func(a, b Fact) int {
		here, first := key(a)
		there, second := key(b)
		return cmp.Or(cmp.Compare(here.File, there.File), cmp.Compare(here.Line, there.Line), slices.Compare(first, second))
	})
	return slices.Compact(facts)
}
