package binding

import (
	"path"
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
	"lattice/judge/spec"
	"lattice/judge/spec/cite"
)

// Bind returns the criteria that a test which ran stands for, each once.
func (b *Bindings) Bind(outcome lang.Outcome) []Link {
	var links []Link
	add := func(link Link) {
		if link.ID != "" && !slices.ContainsFunc(links, func(other Link) bool { return other.Ref == link.Ref }) {
			links = append(links, link)
		}
	}
	explained := map[cite.Key]bool{}
	ranAs := cite.Squash(strings.Join(outcome.Names, " "))
	cited := b.head.cited(surroundings(outcome.File, nil), strings.Join(outcome.Names, " / "), claim{test: outcome.Test})
	for test := outcome.Test; test != nil; test = test.Parent {
		for _, c := range b.head.byTest[test] {
			// A scenario's name is the row, however the runner respells it.
			isThisRow := strings.Contains(ranAs, cite.Squash(c.row)) && (c.key.IsName() || slices.ContainsFunc(cited, func(ran *claim) bool { return ran.key == c.key }))
			if c.row == "" || isThisRow {
				explained[c.key] = true
				for _, link := range b.links[c] {
					add(link)
				}
			}
		}
	}
	line := 0
	if outcome.Test != nil {
		line = outcome.Test.Line
	}
	for _, c := range cited {
		if specs := b.chooseForComputedName(c, outcome); len(specs) == 1 && !explained[c.key] {
			old := !b.isNew(outcome)
			for _, s := range b.head.families[specs[0].Family()] {
				// A report's test may have no declaration to compare, but its whole file is as it was.
				add(Link{Ref: Ref{s.Path, b.computedID(s, c, outcome)}, Test: outcome.Test, Line: line, Old: old, Unchanged: old && !catalog.Proves(outcome)})
			}
		}
	}
	for _, m := range slices.Concat(b.head.mentioning(outcome.File, outcome.Names), b.head.mentioning(outcome.File, Names(outcome.Test))) {
		add(b.aged(Link{Ref: Ref{m.spec.Path, m.id}, Test: outcome.Test, Line: line}))
	}
	return links
}

// chooseForComputedName binds a citation that only the run revealed, such as a
// subtest named after a data file. It has no line to trace through history, so
// an old one binds only where a single spec of the base could own it.
func (b *Bindings) chooseForComputedName(c *claim, outcome lang.Outcome) []*spec.Spec {
	if c.qualifiers != nil {
		return b.head.defining(c.qualifiers, c)
	}
	if owners := b.base.defining(b.in.Base.Specs, c); len(owners) > 0 && !b.isNew(outcome) {
		return oneEach(b.inHead(owners))
	}
	return prefer(b.head.defining(slices.Concat(b.in.Intended, b.Opened), c), func(s *spec.Spec) bool { return b.lacksTest(s, b.idIn(s, c)) })
}

// computedID keeps an old test with its criterion when this change moves that.
func (b *Bindings) computedID(s *spec.Spec, c *claim, outcome lang.Outcome) string {
	if earlier := b.onBase(s); s.Dialect.Positional() && len(earlier) > 0 && !b.isNew(outcome) {
		if was := b.base.vocabulary.Resolve(earlier[0], c.key); was != "" {
			return b.successorsIn(s)[was]
		}
	}
	return b.idIn(s, c)
}

// isNew reports whether the change brought a test with a computed name: its
// code, or a data file that it is named after.
func (b *Bindings) isNew(outcome lang.Outcome) bool {
	base, head := b.in.Base.Tree, b.in.Head.Tree
	if outcome.File == "" || base.ID(outcome.File) != head.ID(outcome.File) {
		old, _ := b.in.Parser.Tests(base, outcome.File)
		return outcome.Test == nil || !slices.ContainsFunc(old, func(test *lang.Test) bool { return test.Fingerprint == outcome.Test.Fingerprint })
	}
	ranAs := cite.Squash(outcome.Names[len(outcome.Names)-1])
	return slices.ContainsFunc(head.Under(path.Dir(outcome.File)), func(file string) bool {
		stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
		return base.ID(file) == "" && b.HasCitation(stem) && strings.Contains(ranAs, cite.Squash(stem))
	})
}
