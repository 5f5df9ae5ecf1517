package binding

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/memo"
	"lattice/judge/spec"
	"lattice/judge/spec/cite"
	"lattice/judge/workspace"
)

// index is what the tests of one commit say about criteria.
type index struct {
	vocabulary *cite.Vocabulary
	specs      []*spec.Spec
	families   map[string][]*spec.Spec
	// named finds specs however a test spells their name.
	named map[string][]*spec.Spec
	// mentions are the test names that specs give, by the name's last part.
	mentions map[string][]mention
	// renumberings are oldest first, and known only once the past has been replayed.
	renumberings map[*spec.Spec][]renumbering

	// tests holds only the files that cite a criterion or hold a mentioned name.
	tests        map[string][]*lang.Test
	fingerprints map[string]bool
	claims       []*claim
	byTest       map[*lang.Test][]*claim
}

func (b *Bindings) readTests(remembered memo.Store, testFiles func(lang.Source) []string) error {
	in, base, head := b.in, b.base, b.head
	var needles [][]byte
	for _, x := range []*index{base, head} {
		for _, mentions := range x.mentions {
			needles = append(needles, []byte(mentions[0].needle))
		}
	}
	// Most test files are on both sides and cite nothing: read those once, and never parse them.
	silent := remembered.Sieve(b.citable(needles)...)
	for x, tree := range map[*index]*workspace.Tree{base: in.Base.Tree, head: in.Head.Tree} {
		files := slices.DeleteFunc(testFiles(tree), func(file string) bool { return silent.Empty(tree.ID(file)) })
		src := lang.InOrder(tree, files)
		for _, file := range files {
			content, err := src.Read(file)
			if err != nil && !errors.Is(err, workspace.ErrTooLarge) {
				return err
			}
			if !head.vocabulary.MayCite(content) && !slices.ContainsFunc(needles, func(needle []byte) bool { return bytes.Contains(content, needle) }) {
				silent.Drop(tree.ID(file))
				continue
			}
			// A file that does not parse will not run either, and the runner says why.
			tests, _ := in.Parser.Tests(tree, file)
			x.add(file, tests)
		}
	}
	silent.Keep()
	b.findAncestors()
	return nil
}

// citable names all that decides whether a test file may cite a criterion.
func (b *Bindings) citable(needles [][]byte) []string {
	question := []string{"citations"}
	for _, needle := range needles {
		question = append(question, "test "+string(needle))
	}
	if !b.head.vocabulary.IsPlain() {
		for _, side := range []Side{b.in.Base, b.in.Head} {
			for _, s := range side.Specs {
				question = append(question, "spec "+side.Tree.ID(s.Path)+s.Path)
			}
		}
	}
	slices.Sort(question)
	return slices.Compact(question)
}

func newIndex(vocabulary *cite.Vocabulary, specs []*spec.Spec) *index {
	x := &index{
		vocabulary: vocabulary, specs: specs, families: map[string][]*spec.Spec{}, named: map[string][]*spec.Spec{},
		mentions: mentionsIn(specs), renumberings: map[*spec.Spec][]renumbering{},
		tests: map[string][]*lang.Test{}, fingerprints: map[string]bool{}, byTest: map[*lang.Test][]*claim{},
	}
	for _, s := range specs {
		x.families[s.Family()] = append(x.families[s.Family()], s)
		for _, name := range s.Names() {
			if name = cite.Squash(name); !slices.Contains(x.named[name], s) {
				x.named[name] = append(x.named[name], s)
			}
		}
	}
	return x
}

func (x *index) add(file string, tests []*lang.Test) {
	x.tests[file] = tests
	for _, test := range tests {
		x.fingerprints[test.Fingerprint] = true
		for _, c := range x.claimsOf(test) {
			x.claims = append(x.claims, c)
			x.byTest[test] = append(x.byTest[test], c)
		}
	}
}

// endingIn returns the specs with the longest name that a text ends in.
func (x *index) endingIn(text string) []*spec.Spec {
	const longestName = 256
	parts := cite.Words(text[max(0, len(text)-longestName):])
	for start := range parts {
		if specs := x.named[strings.Join(parts[start:], "")]; specs != nil {
			return specs
		}
	}
	return nil
}

// explicit returns the specs that a claim is tied to in so many words: by
// a name before the citation, or by the spec naming the test.
func (x *index) explicit(c *claim) []*spec.Spec {
	if c.qualifiers != nil {
		return c.qualifiers
	}
	for _, m := range x.mentioning(c.test.File, Names(c.test)) {
		if m.id == x.vocabulary.Resolve(m.spec, c.key) {
			return []*spec.Spec{m.spec}
		}
	}
	return nil
}

// enclosing narrows candidates to the spec that an enclosing block is named
// after, and then to that of the test's own project. Either may be chance, so they only break ties.
func (x *index) enclosing(c *claim, candidates []*spec.Spec) []*spec.Spec {
	if len(candidates) < 2 {
		return candidates
	}
	names := Names(c.test)
	candidates = prefer(candidates, func(s *spec.Spec) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(x.endingIn(name), s) })
	})
	return best(candidates, func(s *spec.Spec) int { return sharedFolders(s.Path, c.test.File) })
}

func sharedFolders(a, b string) int {
	shared := 0
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		if a[i] == '/' {
			shared++
		}
	}
	return shared
}

// defining keeps the specs that have the criterion which a claim means, one of each family.
func (x *index) defining(specs []*spec.Spec, c *claim) []*spec.Spec {
	return oneEach(keep(specs, func(s *spec.Spec) bool {
		id, moved := x.meaning(s, c)
		return id != "" || moved
	}))
}

// ref is the criterion that a claim means, for the whole of a spec's family.
func (x *index) ref(s *spec.Spec, c *claim) Ref {
	id, _ := x.meaning(s, c)
	return Ref{s.Family(), id}
}

func oneEach(specs []*spec.Spec) []*spec.Spec {
	seen := map[string]bool{}
	return keep(specs, func(s *spec.Spec) bool {
		isFirst := !seen[s.Family()]
		seen[s.Family()] = true
		return isFirst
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
