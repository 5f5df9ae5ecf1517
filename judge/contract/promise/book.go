package promise

import (
	"cmp"
	"slices"

	"lattice/judge/contract"
	"lattice/judge/lang"
	"lattice/judge/spec"
)

// Side is a commit and its readable specs.
type Side struct {
	Source lang.Source
	Specs  []*spec.Spec
}

// Input is the specs before and after a change.
type Input struct {
	Base, Head Side
	// OpenAPI lists the descriptions that the manifest names.
	OpenAPI []string
	// Formerly maps a path of the head to its path on the base, where they differ.
	Formerly map[string]string
}

// Book is what all specs promise, before and after a change. Deprecated specs are left out.
type Book struct {
	Base, Head []*Set
}

// Open reads both sides. A spec that the change leaves alone is read once, and is its own Former.
func Open(in Input) (*Book, error) {
	b, former := &Book{}, map[string]*Set{}
	for _, s := range in.Base.live(in.OpenAPI) {
		set, err := Read(s, in.Base.Source)
		if err != nil {
			return nil, err
		}
		b.Base, set.Former, former[s.Path] = append(b.Base, set), set, set
	}
	for _, s := range in.Head.live(in.OpenAPI) {
		old := former[cmp.Or(in.Formerly[s.Path], s.Path)]
		set := old
		if old == nil || slices.ContainsFunc(append(Companions(s, in.Head.Source), old.Files...), func(file string) bool { return in.Base.Source.ID(file) != in.Head.Source.ID(file) }) {
			var err error
			if set, err = Read(s, in.Head.Source); err != nil {
				return nil, err
			}
			set.Former = old
		}
		b.Head = append(b.Head, set)
	}
	return b, nil
}

// Kinds lists the kinds of fact that some sets promise.
func Kinds(sets []*Set) []contract.Kind {
	var kinds []contract.Kind
	for _, set := range sets {
		for _, term := range set.terms {
			if !slices.Contains(kinds, term.Kind()) {
				kinds = append(kinds, term.Kind())
			}
		}
	}
	return kinds
}

// live adds each OpenAPI file of the manifest as a spec that is implemented.
func (side Side) live(described []string) []*spec.Spec {
	specs := slices.DeleteFunc(slices.Clone(side.Specs), func(s *spec.Spec) bool { return s.Status == spec.Deprecated })
	for _, file := range described {
		specs = append(specs, &spec.Spec{ID: file, Path: file, Status: spec.Implemented, Fields: map[string]spec.Passage{"openapi": {Text: file}}})
	}
	return specs
}
