// Package pyfacts reads routes, tables and error codes out of Python code.
//
// A machine that knows no framework walks the syntax trees as Python would run
// them, and records what the code asks of libraries. One reader for each
// framework then makes facts of that record.
package pyfacts

import (
	"cmp"
	"slices"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/lang"
)

// Extract is a lang.Extractor.
func Extract(search lang.Search) contract.Facts {
	var facts contract.Facts
	readers := map[contract.Kind]func(*machine){contract.Routes: readRoutes, contract.Tables: readTables, contract.ErrorCodes: readErrorCodes}
	code := newProject(search)
	for kind, read := range readers {
		if search.Wants(kind) {
			read(newMachine(code, kind, &facts))
		}
	}
	facts.Routes = sorted(facts.Routes, func(a, b contract.Route) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Method, b.Method), byPlace(a.Place, b.Place))
	})
	facts.Tables = sorted(facts.Tables, func(a, b contract.Table) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), byPlace(a.Place, b.Place))
	})
	facts.ErrorCodes = sorted(facts.ErrorCodes, func(a, b contract.ErrorCode) int {
		return cmp.Or(byPlace(a.Place, b.Place), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Value, b.Value))
	})
	facts.Gaps = sorted(facts.Gaps, func(a, b contract.Gap) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), byPlace(a.Place, b.Place),
			slices.Compare([]string{a.Prefix, a.Suffix, a.Method, a.Reason}, []string{b.Prefix, b.Suffix, b.Method, b.Reason}))
	})
	return facts
}

func sorted[T any](items []T, order func(a, b T) int) []T {
	slices.SortStableFunc(items, order)
	return slices.CompactFunc(items, func(a, b T) bool { return order(a, b) == 0 })
}

func byPlace(a, b contract.Place) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
}

// among reports whether a word is in a list that spaces separate.
func among(word, list string) bool {
	for one := range strings.FieldsSeq(list) {
		if one == word {
			return true
		}
	}
	return false
}

// mentions reports whether text contains any piece of a list that spaces separate.
func mentions(text, list string) bool {
	for piece := range strings.FieldsSeq(list) {
		if strings.Contains(text, piece) {
			return true
		}
	}
	return false
}

// spread turns a table whose keys are lists of names into one with a key for each name.
func spread[T any](table map[string]T) map[string]T {
	byName := map[string]T{}
	for names, entry := range table {
		for name := range strings.FieldsSeq(names) {
			byName[name] = entry
		}
	}
	return byName
}
