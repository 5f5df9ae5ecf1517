package binding

import (
	"cmp"
	"slices"

	"lattice/judge/spec"
)

// choose returns the head's specs that a claim may belong to, one of each
// family. It binds only when there is exactly one.
func (b *Bindings) choose(c *claim) []*spec.Spec {
	answering := func(specs []*spec.Spec) []*spec.Spec {
		return oneEach(keep(specs, func(s *spec.Spec) bool { return b.idIn(s, c) != "" }))
	}
	if named := b.head.explicit(c); len(named) > 0 {
		return prefer(answering(named), func(s *spec.Spec) bool { return slices.Contains(b.in.Intended, s) })
	}
	ancestor := b.ancestors[c]
	if ancestor != nil {
		owners := b.base.defining(b.in.Base.Specs, ancestor)
		if b.past != nil {
			owners = b.past.owners[ancestor]
		}
		// A test that had no spec, or whose spec is gone, is free to serve another.
		if kept := b.inHead(owners); len(kept) > 0 {
			return answering(kept)
		}
	}
	lacksTest := func(s *spec.Spec) bool { return b.lacksTest(s, b.idIn(s, c)) }
	candidates := prefer(answering(b.in.Intended), lacksTest)
	if len(candidates) == 0 && ancestor == nil {
		candidates = keep(answering(b.in.Head.Specs), lacksTest)
	}
	return b.head.enclosing(c, candidates)
}

// lacksTest reports whether a criterion still awaits its first test.
func (b *Bindings) lacksTest(s *spec.Spec, id string) bool {
	criterion, _ := s.Criterion(id)
	if s.Status == spec.Deprecated || criterion.Deprecated || criterion.Manual {
		return false
	}
	earlier := b.onBase(s)
	if len(earlier) == 0 {
		return true
	}
	for was, now := range b.successorsIn(s) {
		if now == id {
			return b.past != nil && !b.past.tested[Ref{earlier[0].Family(), was}]
		}
	}
	return true
}

// onBase returns a spec as the base has it, and the rest of its family.
func (b *Bindings) onBase(s *spec.Spec) []*spec.Spec {
	if earlier := b.base.families[s.Family()]; len(earlier) > 0 {
		return earlier
	}
	return keep(b.in.Base.Specs, func(old *spec.Spec) bool { return b.in.Renamed[old.Path] == s.Path })
}

func (b *Bindings) inHead(old []*spec.Spec) []*spec.Spec {
	var specs []*spec.Spec
	for _, s := range old {
		family := b.head.families[s.Family()]
		if len(family) == 0 {
			family = keep(b.in.Head.Specs, func(now *spec.Spec) bool { return now.Path == cmp.Or(b.in.Renamed[s.Path], s.Path) })
		}
		specs = append(specs, family...)
	}
	return specs
}
