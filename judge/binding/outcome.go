package binding

import (
	"path"
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
	"lattice/judge/spec"
)

// Bind returns the criteria that a test which ran stands for, each once.
func (b *Bindings) Bind(outcome lang.Outcome) []Link {
	var links []Link
	add := func(link Link) {
		if link.Spec != "" && !slices.ContainsFunc(links, func(other Link) bool { return other.Ref == link.Ref }) {
			links = append(links, link)
		}
	}
	explained := map[string]bool{}
	ranAs := squash(strings.Join(outcome.Names, " "))
	cited := b.head.cited(strings.Join(outcome.Names, " / "), claim{test: outcome.Test})
	for test := outcome.Test; test != nil; test = test.Parent {
		for _, c := range b.head.byTest[test] {
			isThisRow := strings.Contains(ranAs, squash(c.row)) && slices.ContainsFunc(cited, func(ran *claim) bool { return ran.id == c.id })
			if c.row == "" || isThisRow {
				explained[c.id] = true
				add(b.links[c])
			}
		}
	}
	line := 0
	if outcome.Test != nil {
		line = outcome.Test.Line
	}
	for _, c := range cited {
		if explained[c.id] {
			continue
		}
		if specs := b.chooseForComputedName(c, outcome); len(specs) == 1 {
			old := !b.isNew(outcome)
			// A report's test may have no declaration to compare, but its whole file is as it was.
			add(Link{Ref: Ref{specs[0].Path, c.id}, Test: outcome.Test, Line: line, Old: old, Unchanged: old && !catalog.Proves(outcome)})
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
	if c.qualifier != nil {
		return defining([]*spec.Spec{c.qualifier}, c.id)
	}
	if owners := defining(b.in.Base.Specs, c.id); len(owners) > 0 && !b.isNew(outcome) {
		return b.inHead(owners)
	}
	return prefer(defining(slices.Concat(b.in.Intended, b.Opened), c.id), func(s *spec.Spec) bool { return b.lacksTest(s, c.id) })
}

// isNew reports whether the change brought a test with a computed name: its
// code, or a data file that it is named after.
func (b *Bindings) isNew(outcome lang.Outcome) bool {
	base, head := b.in.Base.Tree, b.in.Head.Tree
	if outcome.File == "" || base.ID(outcome.File) != head.ID(outcome.File) {
		old, _ := b.in.Parser.Tests(base, outcome.File)
		return outcome.Test == nil || !slices.ContainsFunc(old, func(test *lang.Test) bool { return test.Fingerprint == outcome.Test.Fingerprint })
	}
	ranAs := squash(outcome.Names[len(outcome.Names)-1])
	return slices.ContainsFunc(head.Under(path.Dir(outcome.File)), func(file string) bool {
		stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
		return base.ID(file) == "" && len(spec.Citations(stem)) > 0 && strings.Contains(ranAs, squash(stem))
	})
}
