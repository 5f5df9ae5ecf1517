// Package binding decides which tests stand for which criteria. Criterion ids
// repeat across specs, so a bare "AC1" must be traced to exactly one of them.
package binding

import (
	"context"
	"maps"
	"slices"

	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
	"lattice/judge/spec"
	"lattice/judge/workspace"
)

// Side is one commit and its readable specs.
type Side struct {
	Tree  *workspace.Tree
	Specs []*spec.Spec
}

// Input is what binding needs to know of a change.
type Input struct {
	Repo     *workspace.Repo
	Parser   *catalog.Parser
	SpecsDir string
	// Base is the merge base.
	Base, Head Side
	// Renamed maps paths of the base to their paths in the head.
	Renamed map[string]string
	// Intended are the head's specs that the change alters or names.
	Intended []*spec.Spec
}

// Ref is a criterion of the head: a spec's path and an id.
type Ref struct{ Spec, ID string }

// Link ties a test to a criterion.
type Link struct {
	Ref
	// Test is nil when the source hides the declaration.
	Test *lang.Test
	// Case is the table row that makes the link, if a row does.
	Case string
	Line int
	// Old means that the base has the test, and Unchanged that it has not been edited.
	Old, Unchanged bool
}

// Ambiguity is a bare citation that more than one spec could claim.
type Ambiguity struct {
	Link
	Specs []*spec.Spec
	// Qualified is the test's name as it would bind to the first of Specs.
	Qualified string
}

// Bindings is the answer for one change.
type Bindings struct {
	// Opened lists the open specs, beyond the intended ones, that new tests cite.
	Opened    []*spec.Spec
	Ambiguous []Ambiguity

	in         Input
	base, head *index
	// declared is what the head's source shows, before anything runs.
	declared map[Ref][]Link
	links    map[*claim]Link
	// past is nil until something needs the base's bindings.
	past *past
}

// New reads the tests of both commits and binds them.
func New(ctx context.Context, in Input) (*Bindings, error) {
	b := &Bindings{in: in, declared: map[Ref][]Link{}, links: map[*claim]Link{}}
	if len(in.Head.Specs) == 0 {
		b.base, b.head = &index{}, &index{}
		return b, nil
	}
	var err error
	if b.base, b.head, err = indexBoth(in); err != nil {
		return nil, err
	}
	ancestors := b.ancestors()
	if b.needsPast(ancestors) {
		if b.past, err = replay(ctx, in, b.base); err != nil {
			return nil, err
		}
	}
	for _, c := range b.head.claims {
		b.declare(c, ancestors[c])
	}
	for _, link := range b.head.namedTests() {
		b.declared[link.Ref] = append(b.declared[link.Ref], b.aged(link))
	}
	return b, nil
}

// needsPast spares the walk through history when no answer could depend on it:
// all the intended specs are new, and between them take every new test.
func (b *Bindings) needsPast(ancestors map[*claim]*claim) bool {
	return slices.ContainsFunc(b.in.Intended, func(s *spec.Spec) bool { return b.onBase(s) != nil }) ||
		slices.ContainsFunc(b.head.claims, func(c *claim) bool {
			return ancestors[c] == nil && len(defining(b.in.Intended, c.id)) == 0
		})
}

func (b *Bindings) declare(c, ancestor *claim) {
	link := Link{Ref: Ref{ID: c.id}, Test: c.test, Case: c.row, Line: c.line, Old: ancestor != nil}
	link.Unchanged = ancestor != nil && ancestor.test.Fingerprint == c.test.Fingerprint
	switch specs := b.choose(c, ancestor); {
	case len(specs) == 1:
		link.Spec = specs[0].Path
		b.declared[link.Ref] = append(b.declared[link.Ref], link)
		if ancestor == nil && b.lacksTest(specs[0], c.id) && !slices.Contains(b.in.Intended, specs[0]) && !slices.Contains(b.Opened, specs[0]) {
			b.Opened = append(b.Opened, specs[0])
		}
	case len(specs) > 1 && ancestor == nil:
		b.Ambiguous = append(b.Ambiguous, Ambiguity{link, specs, c.qualifiedFor(specs[0])})
	}
	b.links[c] = link
}

// aged fills in what the base knows of a test that a spec names.
func (b *Bindings) aged(link Link) Link {
	if link.Test != nil {
		link.Unchanged = b.base.fingerprints[link.Test.Fingerprint]
		link.Old = link.Unchanged || slices.ContainsFunc(b.base.tests[link.Test.File], func(old *lang.Test) bool { return old.Name == link.Test.Name })
	}
	return link
}

// Declared lists the tests that the source binds to a criterion.
func (b *Bindings) Declared(ref Ref) []Link { return b.declared[ref] }

// Namesakes lists the tests that cite a criterion's id, but not for its spec.
func (b *Bindings) Namesakes(ref Ref) []Link {
	var links []Link
	for _, c := range b.head.byID[ref.ID] {
		if link := b.links[c]; link.Spec != ref.Spec && link.Case == "" {
			links = append(links, link)
		}
	}
	return links
}

// CitingFiles lists the head's test files that mention any criterion.
func (b *Bindings) CitingFiles() []string { return slices.Sorted(maps.Keys(b.head.tests)) }
