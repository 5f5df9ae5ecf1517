package promise

import (
	"cmp"
	"path"
	"slices"

	"gopkg.in/yaml.v3"

	"lattice/judge/contract"
	"lattice/judge/lang"
	"lattice/judge/manifest"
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
	// Rules is the commit whose manifest applies.
	Rules lang.Source
	// Formerly maps a path of the head to its path on the base, where they differ.
	Formerly map[string]string
}

// Book is what all specs promise, before and after a change. Deprecated specs are left out.
type Book struct {
	Base, Head []*Set
}

// Open reads both sides. A spec that the change leaves alone is read once, and is its own Former.
func Open(in Input) (*Book, error) {
	described, err := describedAPI(in.Rules)
	if err != nil {
		return nil, err
	}
	b, former := &Book{}, map[string]*Set{}
	for _, s := range in.Base.live(described) {
		set, err := Read(s, in.Base.Source)
		if err != nil {
			return nil, err
		}
		b.Base, set.Former, former[s.Path] = append(b.Base, set), set, set
	}
	for _, s := range in.Head.live(described) {
		old := former[cmp.Or(in.Formerly[s.Path], s.Path)]
		set := old
		if old == nil || slices.ContainsFunc(old.Files, func(file string) bool { return in.Base.Source.ID(file) != in.Head.Source.ID(file) }) {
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

// describedAPI lists the files of drift.routes.openapi: one path, or several.
func describedAPI(rules lang.Source) ([]string, error) {
	if rules.ID(manifest.Path) == "" {
		return nil, nil
	}
	content, err := rules.Read(manifest.Path)
	if err != nil {
		return nil, err
	}
	var doc struct {
		Drift struct{ Routes struct{ OpenAPI yaml.Node } }
	}
	// A manifest of another shape names no file, and its faults are reported elsewhere.
	_ = yaml.Unmarshal(content, &doc)
	var files []string
	for _, node := range append(doc.Drift.Routes.OpenAPI.Content, &doc.Drift.Routes.OpenAPI) {
		if node.Tag == "!!str" && node.Value != "" {
			files = append(files, path.Clean(node.Value))
		}
	}
	return files, nil
}
