package binding

import (
	"context"
	"path"
	"slices"
	"strings"

	"lattice/judge/spec"
	"lattice/judge/spec/cite"
)

// past is how the base's own tests are bound.
type past struct {
	base *index
	// owners has one spec for each claim, unless nothing tells several apart.
	owners map[*claim][]*spec.Spec
	// tested is keyed by family.
	tested map[Ref]bool
	// kin has, for each test file, the specs that some test in it surely serves.
	kin map[string][]*spec.Spec
}

// replay binds the base's tests in the order in which they landed, each as it
// would have been bound at the time.
func replay(ctx context.Context, in Input, base *index) (*past, error) {
	p := &past{base: base, owners: map[*claim][]*spec.Spec{}, tested: map[Ref]bool{}, kin: map[string][]*spec.Spec{}}
	if err := readRenumberings(ctx, in, base); err != nil {
		return nil, err
	}
	for _, link := range base.namedTests() {
		for _, s := range keep(base.specs, func(s *spec.Spec) bool { return s.Path == link.Spec }) {
			p.tested[Ref{s.Family(), link.ID}] = true
		}
	}
	var contested []*claim
	for _, c := range base.claims {
		candidates := base.defining(base.specs, c)
		if named := base.explicit(c); named != nil {
			candidates = oneEach(prefer(named, func(s *spec.Spec) bool { return base.ref(s, c).ID != "" }))
		}
		if p.owners[c] = candidates; len(candidates) > 1 {
			contested = append(contested, c)
		} else {
			p.markTested(c)
			if len(candidates) == 1 && !slices.Contains(p.kin[c.test.File], candidates[0]) {
				p.kin[c.test.File] = append(p.kin[c.test.File], candidates[0])
			}
		}
	}
	history, err := landings(ctx, in, contested)
	if err != nil {
		return nil, err
	}
	for _, l := range history {
		p.settle(l)
	}
	return p, nil
}

func (p *past) markTested(c *claim) {
	for _, s := range p.owners[c] {
		p.tested[p.base.ref(s, c)] = true
	}
}

func (p *past) settle(l *landing) {
	files := map[string][]*claim{}
	for _, c := range l.claims {
		files[c.test.File] = append(files[c.test.File], c)
	}
	favourites, served := map[*claim][]*spec.Spec{}, map[Ref]bool{}
	for _, claims := range files {
		fits := p.fitsOf(claims)
		for _, c := range claims {
			specs := prefer(p.owners[c], func(s *spec.Spec) bool { return l.existed[s.Path] })
			specs = prefer(specs, func(s *spec.Spec) bool { return l.touched[s.Path] })
			specs = prefer(specs, func(s *spec.Spec) bool { return !p.tested[p.base.ref(s, c)] })
			specs = p.base.enclosing(c, specs)
			p.owners[c] = prefer(specs, func(s *spec.Spec) bool { return fits(s).definesAll })
		}
		leanings := p.leanings(claims)
		for _, c := range claims {
			specs := prefer(leanings[c], func(s *spec.Spec) bool { return slices.Contains(p.kin[c.test.File], s) })
			favourites[c] = best(specs, func(s *spec.Spec) int { return fits(s).sharedWords })
			for _, s := range best(favourites[c], maturity) {
				served[p.base.ref(s, c)] = true
			}
		}
	}
	// Where history is silent the verified spec comes first, and wording may
	// give a test to another only once that one has a test of its own.
	for _, c := range l.claims {
		first := best(p.owners[c], maturity)
		unserved := keep(first, func(s *spec.Spec) bool { return !served[p.base.ref(s, c)] })
		if len(unserved) == len(first) {
			p.owners[c] = first
		} else {
			p.owners[c] = best(favourites[c], maturity)
		}
	}
	for _, c := range l.claims {
		p.markTested(c)
	}
}

// leanings lets one file serve several specs. Where its tests repeat an id and
// their own names point different ways, each leans to the delivered spec that it
// is worded like. Any other test leans to all its possible owners.
func (p *past) leanings(claims []*claim) map[*claim][]*spec.Spec {
	leanings, first, split := map[*claim][]*spec.Spec{}, map[cite.Key][]*spec.Spec{}, map[cite.Key]bool{}
	for _, c := range claims {
		delivered := prefer(p.owners[c], func(s *spec.Spec) bool { return s.Status.Built() })
		leanings[c] = best(delivered, func(s *spec.Spec) int { return p.sharedWords(c, s) })
		if first[c.key] == nil {
			first[c.key] = leanings[c]
		}
		split[c.key] = split[c.key] || !slices.Equal(first[c.key], leanings[c])
	}
	for _, c := range claims {
		if !split[c.key] {
			leanings[c] = p.owners[c]
		}
	}
	return leanings
}

// fit is how well the tests that landed together in one file suit a spec.
type fit struct {
	definesAll  bool
	sharedWords int
}

func (p *past) fitsOf(claims []*claim) func(*spec.Spec) fit {
	known := map[*spec.Spec]fit{}
	return func(s *spec.Spec) fit {
		if f, ok := known[s]; ok {
			return f
		}
		f := fit{definesAll: true}
		for _, c := range claims {
			f.definesAll = f.definesAll && p.base.ref(s, c).ID != ""
			f.sharedWords += p.sharedWords(c, s)
		}
		known[s] = f
		return f
	}
}

// sharedWords counts the words of a test's file and name that a spec's criterion has too.
func (p *past) sharedWords(c *claim, s *spec.Spec) int {
	criterion, _ := s.Criterion(p.base.ref(s, c).ID)
	promised, count := cite.Stems(s.ID+" "+criterion.Text), 0
	for stem := range cite.Stems(path.Base(c.test.File) + " " + strings.Join(Names(c.test), " ") + " " + c.row) {
		if promised[stem] {
			count++
		}
	}
	return count
}

func maturity(s *spec.Spec) int {
	return slices.Index([]spec.Status{spec.Implemented, spec.Verified}, s.Status)
}

// best keeps the specs with the highest score.
func best(specs []*spec.Spec, score func(*spec.Spec) int) []*spec.Spec {
	top := score(slices.MaxFunc(specs, func(a, b *spec.Spec) int { return score(a) - score(b) }))
	return keep(specs, func(s *spec.Spec) bool { return score(s) == top })
}
