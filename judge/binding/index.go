package binding

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
	"lattice/judge/spec"
	"lattice/judge/workspace"
)

// index is what the tests of one commit say about criteria.
type index struct {
	specs []*spec.Spec
	// bySquashedID finds a spec however a test's name spells its id.
	bySquashedID map[string]*spec.Spec
	// mentions are the test names that specs give, by the name's last part.
	mentions map[string][]mention

	// tests holds only the files that cite a criterion or hold a mentioned name.
	tests        map[string][]*lang.Test
	fingerprints map[string]bool
	claims       []*claim
	byID         map[string][]*claim
	byTest       map[*lang.Test][]*claim
}

func indexBoth(in Input) (base, head *index, err error) {
	base, head = newIndex(in.Base.Specs), newIndex(in.Head.Specs)
	var needles [][]byte
	for _, x := range []*index{base, head} {
		for _, mentions := range x.mentions {
			needles = append(needles, []byte(mentions[0].needle))
		}
	}
	// Most test files are on both sides and cite nothing: read those once, and never parse them.
	relevant := map[string]bool{}
	isRelevant := func(tree *workspace.Tree, file string) (bool, error) {
		if known, ok := relevant[tree.ID(file)]; ok {
			return known, nil
		}
		content, err := tree.Read(file)
		if err != nil && !errors.Is(err, workspace.ErrTooLarge) {
			return false, err
		}
		found := spec.MayCite(content) || slices.ContainsFunc(needles, func(needle []byte) bool { return bytes.Contains(content, needle) })
		relevant[tree.ID(file)] = found
		return found, nil
	}
	for x, tree := range map[*index]*workspace.Tree{base: in.Base.Tree, head: in.Head.Tree} {
		for _, file := range catalog.TestFiles(tree) {
			if found, err := isRelevant(tree, file); err != nil {
				return nil, nil, err
			} else if found {
				// A file that does not parse will not run either, and the runner says why.
				tests, _ := in.Parser.Tests(tree, file)
				x.add(file, tests)
			}
		}
	}
	return base, head, nil
}

func newIndex(specs []*spec.Spec) *index {
	x := &index{
		specs: specs, bySquashedID: map[string]*spec.Spec{}, mentions: mentionsIn(specs),
		tests: map[string][]*lang.Test{}, fingerprints: map[string]bool{},
		byID: map[string][]*claim{}, byTest: map[*lang.Test][]*claim{},
	}
	for _, s := range specs {
		x.bySquashedID[squash(s.ID)] = s
	}
	return x
}

func (x *index) add(file string, tests []*lang.Test) {
	x.tests[file] = tests
	for _, test := range tests {
		x.fingerprints[test.Fingerprint] = true
		for _, c := range x.claimsOf(test) {
			x.claims = append(x.claims, c)
			x.byID[c.id] = append(x.byID[c.id], c)
			x.byTest[test] = append(x.byTest[test], c)
		}
	}
}

// qualifier returns the spec with the longest id that a text ends in.
func (x *index) qualifier(text string) *spec.Spec {
	const longestID = 256
	parts := words(text[max(0, len(text)-longestID):])
	for start := range parts {
		if s := x.bySquashedID[strings.Join(parts[start:], "")]; s != nil {
			return s
		}
	}
	return nil
}

// explicit returns the one spec that a claim is tied to in so many words: by
// the spec's id before the citation, or by the spec naming the test.
func (x *index) explicit(c *claim) *spec.Spec {
	if c.qualifier != nil {
		return c.qualifier
	}
	for _, m := range x.mentioning(c.test.File, Names(c.test)) {
		if m.id == c.id {
			return m.spec
		}
	}
	return nil
}

// enclosing narrows candidates to the spec that an enclosing block is named
// after. A describe("cart") may be chance, so it only breaks ties.
func (x *index) enclosing(c *claim, candidates []*spec.Spec) []*spec.Spec {
	names := Names(c.test)
	return prefer(candidates, func(s *spec.Spec) bool {
		return slices.ContainsFunc(names, func(name string) bool { return x.qualifier(name) == s })
	})
}

// defining keeps the specs that have a criterion with this id.
func defining(specs []*spec.Spec, id string) []*spec.Spec {
	return keep(specs, func(s *spec.Spec) bool {
		_, ok := s.Criterion(id)
		return ok
	})
}

func keep(specs []*spec.Spec, wanted func(*spec.Spec) bool) []*spec.Spec {
	var kept []*spec.Spec
	for _, s := range specs {
		if wanted(s) {
			kept = append(kept, s)
		}
	}
	return kept
}

// prefer is keep, unless that would keep none.
func prefer(specs []*spec.Spec, wanted func(*spec.Spec) bool) []*spec.Spec {
	if kept := keep(specs, wanted); len(kept) > 0 {
		return kept
	}
	return specs
}
