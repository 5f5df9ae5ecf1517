// Package binding decides which tests stand for which criteria. Criterion ids
// repeat across specs, so a bare "AC1" must be traced to exactly one of them.
package binding

import (
	"context"
	"maps"
	"slices"
	"sync"

	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
	"lattice/judge/spec"
	"lattice/judge/spec/cite"
	"lattice/judge/workspace"
)

// Side is one commit and its readable specs.
type Side struct {
	Tree  *workspace.Tree
	Specs []*spec.Spec
}

// Input is what binding needs to know of a change.
type Input struct {
	Repo   *workspace.Repo
	Parser *catalog.Parser
	// Base is the merge base.
	Base, Head Side
	// Renamed maps paths of the base to their paths in the head.
	Renamed map[string]string
	// Intended are the head's specs that the change alters or names.
	Intended []*spec.Spec
	// Thorough binds the base's tests too when no intended spec calls for that.
	Thorough bool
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
	// Outdated is the id that the test cites, when its criterion has since moved.
	Outdated string
}

// Ambiguity is a bare citation that more than one spec could claim.
type Ambiguity struct {
	Link
	Specs []*spec.Spec
	// Qualified is the test's name as it would bind to the first of Specs, whose criterion ID is.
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
	links    map[*claim][]Link
	// ancestors has, for the head's claims, those of the base that they continue.
	ancestors map[*claim]*claim
	// successors maps, for each spec of the head, the base's ids to its own.
	successors map[*spec.Spec]map[string]string
	mu         sync.Mutex
	// past is nil until something needs the base's bindings.
	past *past
}

// New reads the tests of both commits and binds them.
func New(ctx context.Context, in Input) (*Bindings, error) {
	b := newBindings(in, cite.New(slices.Concat(in.Base.Specs, in.Head.Specs)))
	if len(in.Head.Specs) == 0 {
		return b, nil
	}
	err := b.readTests(in.Repo.Memo, catalog.TestFiles)
	if err != nil {
		return nil, err
	}
	if in.Thorough || b.needsPast() {
		if b.past, err = replay(ctx, in, b.base); err != nil {
			return nil, err
		}
	}
	for _, c := range b.head.claims {
		b.declare(c)
	}
	for _, link := range b.head.namedTests() {
		b.declared[link.Ref] = append(b.declared[link.Ref], b.aged(link))
	}
	return b, nil
}

func newBindings(in Input, vocabulary *cite.Vocabulary) *Bindings {
	return &Bindings{
		in: in, base: newIndex(vocabulary, in.Base.Specs), head: newIndex(vocabulary, in.Head.Specs),
		declared: map[Ref][]Link{}, links: map[*claim][]Link{}, successors: map[*spec.Spec]map[string]string{},
	}
}

// needsPast spares the walk through history when no answer could depend on it:
// all the intended specs are new, and between them take every new test.
func (b *Bindings) needsPast() bool {
	return slices.ContainsFunc(b.in.Intended, func(s *spec.Spec) bool { return len(b.onBase(s)) > 0 }) ||
		slices.ContainsFunc(b.head.claims, func(c *claim) bool {
			return b.ancestors[c] == nil && len(b.head.defining(b.in.Intended, c)) == 0
		})
}

func (b *Bindings) declare(c *claim) {
	ancestor := b.ancestors[c]
	link := Link{Test: c.test, Case: c.row, Line: c.line, Old: ancestor != nil}
	link.Unchanged = ancestor != nil && ancestor.test.Fingerprint == c.test.Fingerprint
	specs := b.choose(c)
	if len(specs) > 1 && ancestor == nil {
		link.ID = b.idIn(specs[0], c)
		b.Ambiguous = append(b.Ambiguous, Ambiguity{link, specs, b.qualified(c, specs[0])})
	}
	if len(specs) != 1 {
		return
	}
	for _, s := range b.head.families[specs[0].Family()] {
		if link.Ref, link.Outdated = (Ref{s.Path, b.idIn(s, c)}), ""; link.ID == "" {
			continue
		}
		if s.Dialect.Positional() && link.ID != b.head.vocabulary.Resolve(s, c.key) {
			link.Outdated = c.key.Written()
		}
		b.declared[link.Ref], b.links[c] = append(b.declared[link.Ref], link), append(b.links[c], link)
		if ancestor == nil && b.lacksTest(s, link.ID) && !slices.Contains(b.in.Intended, s) && !slices.Contains(b.Opened, s) {
			b.Opened = append(b.Opened, s)
		}
	}
}

// aged fills in what the base knows of a test that a spec names.
func (b *Bindings) aged(link Link) Link {
	if link.Test != nil {
		link.Unchanged = b.base.fingerprints[link.Test.Fingerprint]
		link.Old = link.Unchanged || slices.ContainsFunc(b.base.tests[link.Test.File], func(old *lang.Test) bool { return old.Name == link.Test.Name })
	}
	return link
}

// KnowsPast reports whether the base's tests were bound too.
func (b *Bindings) KnowsPast() bool { return b.past != nil }

// Declared lists the tests that the source binds to a criterion.
func (b *Bindings) Declared(ref Ref) []Link { return b.declared[ref] }

// Namesakes lists the tests that cite a criterion's id, but not for its spec.
func (b *Bindings) Namesakes(s *spec.Spec, id string) []Link {
	var links []Link
	for _, c := range b.head.claims {
		isOurs := slices.ContainsFunc(b.links[c], func(link Link) bool { return link.Spec == s.Path })
		if c.row == "" && !isOurs && b.head.vocabulary.Resolve(s, c.key) == id {
			links = append(links, Link{Test: c.test, Line: c.line})
		}
	}
	return links
}

// Serves reports whether a test's own name or comment binds it to a criterion.
func (b *Bindings) Serves(test *lang.Test) bool {
	return slices.ContainsFunc(b.head.byTest[test], func(c *claim) bool { return len(b.links[c]) > 0 })
}

// HasCitation reports whether a text, such as a data file's name, cites any criterion.
func (b *Bindings) HasCitation(text string) bool {
	return len(b.head.vocabulary.Citations("", text)) > 0
}

// CitingFiles lists the head's test files that mention any criterion.
func (b *Bindings) CitingFiles() []string { return slices.Sorted(maps.Keys(b.head.tests)) }
