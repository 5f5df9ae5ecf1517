package binding

import (
	"cmp"
	"slices"

	"lattice/judge/spec"
)

// ancestors pairs the head's claims with the base's that they continue: in
// place, or moved or renamed from where the base's is gone.
func (b *Bindings) ancestors() map[*claim]*claim {
	file := func(c *claim, onBase bool) string {
		if onBase {
			return cmp.Or(b.in.Renamed[c.test.File], c.test.File)
		}
		return c.test.File
	}
	ancestors, continued := map[*claim]*claim{}, map[*claim]bool{}
	for _, likeness := range []func(c *claim, onBase bool) string{
		func(c *claim, onBase bool) string { return file(c, onBase) + "\x00" + c.identity() },
		func(c *claim, _ bool) string { return c.identity() },
		func(c *claim, _ bool) string { return c.test.Fingerprint + c.row + c.id },
		func(c *claim, _ bool) string { return c.test.Fingerprint + c.row },
		// Renamed and edited at once. That is a new test if the change has a spec for it.
		func(c *claim, onBase bool) string {
			if !onBase && len(defining(b.in.Intended, c.id)) > 0 {
				return ""
			}
			return file(c, onBase) + "\x00" + c.id
		},
	} {
		gone := map[string][]*claim{}
		for _, old := range b.base.claims {
			if key := likeness(old, true); !continued[old] {
				gone[key] = append(gone[key], old)
			}
		}
		for _, c := range b.head.claims {
			if key := likeness(c, false); ancestors[c] == nil && len(gone[key]) > 0 {
				ancestors[c], continued[gone[key][0]] = gone[key][0], true
				gone[key] = gone[key][1:]
			}
		}
	}
	return ancestors
}

// choose returns the head's specs that a claim may belong to. It binds only
// when there is exactly one.
func (b *Bindings) choose(c, ancestor *claim) []*spec.Spec {
	if s := b.head.explicit(c); s != nil {
		return defining([]*spec.Spec{s}, c.id)
	}
	if ancestor != nil {
		owners := defining(b.in.Base.Specs, ancestor.id)
		if b.past != nil {
			owners = b.past.owners[ancestor]
		}
		// A test that had no spec, or whose spec is gone, is free to serve another.
		if kept := b.inHead(owners); len(kept) > 0 {
			return defining(kept, c.id)
		}
	}
	lacksTest := func(s *spec.Spec) bool { return b.lacksTest(s, c.id) }
	candidates := prefer(defining(b.in.Intended, c.id), lacksTest)
	if len(candidates) == 0 && ancestor == nil {
		candidates = keep(defining(b.in.Head.Specs, c.id), lacksTest)
	}
	return b.head.enclosing(c, candidates)
}

// lacksTest reports whether a criterion still awaits its first test.
func (b *Bindings) lacksTest(s *spec.Spec, id string) bool {
	criterion, _ := s.Criterion(id)
	if s.Status == spec.Deprecated || criterion.Deprecated || criterion.Manual {
		return false
	}
	old := b.onBase(s)
	return old == nil || (b.past != nil && !b.past.tested[Ref{old.Path, id}])
}

func (b *Bindings) onBase(s *spec.Spec) *spec.Spec {
	i := slices.IndexFunc(b.in.Base.Specs, func(old *spec.Spec) bool { return b.samePath(old, s) })
	if i < 0 {
		return nil
	}
	return b.in.Base.Specs[i]
}

func (b *Bindings) inHead(old []*spec.Spec) []*spec.Spec {
	paths := map[string]bool{}
	for _, s := range old {
		paths[cmp.Or(b.in.Renamed[s.Path], s.Path)] = true
	}
	return keep(b.in.Head.Specs, func(s *spec.Spec) bool { return paths[s.Path] })
}

func (b *Bindings) samePath(old, s *spec.Spec) bool {
	return cmp.Or(b.in.Renamed[old.Path], old.Path) == s.Path
}
