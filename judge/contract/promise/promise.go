// Package promise reads what specs promise of the code, and works out which
// promises a later spec has replaced.
package promise

import (
	"slices"

	"lattice/judge/contract"
	"lattice/judge/contract/compare"
	"lattice/judge/lang"
	"lattice/judge/spec"
)

// Set is what one spec promises.
type Set struct {
	Spec *spec.Spec
	contract.Facts
	// Gone lists what the spec drops, renames or retires.
	Gone []contract.Term
	// Files are the paths that the promises depend on, whether or not they exist.
	Files []string
	// Former is the set at the merge base, or nil when the spec is new.
	Former *Set

	// pages holds the lines of the spec, and of each companion in Markdown.
	pages [][]line
	terms []contract.Term
	byID  map[string]contract.Term
}

// Read finds a spec's promises. The source supplies its companions and the OpenAPI
// files that it names. What cannot be understood is a gap; an error is the source's.
func Read(s *spec.Spec, src lang.Source) (*Set, error) {
	set := &Set{Spec: s, Files: []string{s.Path}, pages: [][]line{outline(s.Path, s.Document)}}
	described, err := set.openCompanions(src)
	if err != nil {
		return nil, err
	}
	for _, page := range set.pages {
		set.readRoutes(page)
	}
	lines := slices.Concat(set.pages...)
	set.readErrorCodes(lines)
	set.readSQL(lines)
	err = set.readOpenAPI(lines, described, src)
	companions := Companions(s, src)
	for i, route := range set.Routes {
		set.Routes[i].Relative = slices.Contains(companions, route.File)
	}
	set.index()
	return set, err
}

func (s *Set) index() {
	s.terms, s.byID = append(s.Terms(), s.Gone...), map[string]contract.Term{}
	for _, term := range s.terms {
		s.byID[term.ID()] = term
		// Giving a name to a numbered code takes nothing away.
		if term.Code.Name != "" && term.Code.Value != "" {
			term.Code.Name = ""
			s.byID[term.ID()] = term
		}
	}
}

// Find returns what the set says of the thing that a term is about. A nil set says nothing.
func (s *Set) Find(term contract.Term) (contract.Term, bool) {
	if s == nil {
		return contract.Term{}, false
	}
	found, ok := s.byID[term.ID()]
	return found, ok
}

// Implies reports whether the set demands all that a term does.
func (s *Set) Implies(term contract.Term) bool {
	found, ok := s.Find(term)
	return ok && compare.Implies(found, term)
}

// Promises lists the set's terms, those of what is gone included.
func (s *Set) Promises() []contract.Term { return s.terms }

func (s *Set) place(line int) contract.Place { return contract.Place{File: s.Spec.Path, Line: line} }
