package binding

import (
	"cmp"
	"context"
	"slices"

	"lattice/judge/lang"
	"lattice/judge/spec"
)

// Service is what a test of the base does for the base's criteria.
type Service struct {
	// Live lists the ids of the criteria in force that it cites or is named by.
	Live []string
	// Retired is true when it has criteria, and the base deprecates them all.
	Retired bool
}

// Declaration finds a test in a file by the lines of its declarations, and by
// the names of its rows.
type Declaration struct {
	File  string
	Lines []int
	Names []string
}

// Served returns a function that tells what each test of the base serves.
func (b *Bindings) Served(ctx context.Context) func(Declaration) (Service, error) {
	past := b.past
	return func(d Declaration) (Service, error) {
		var service Service
		serve := func(owners []*spec.Spec, id func(*spec.Spec) string) {
			if live := keep(owners, func(s *spec.Spec) bool { return b.base.isLive(s, id(s)) }); len(live) > 0 {
				service.Live = append(service.Live, id(live[0]))
			} else if len(owners) > 0 {
				service.Retired = true
			}
		}
		claims, mentions := b.base.about(d)
		for _, c := range claims {
			id := func(s *spec.Spec) string { return b.base.ref(s, c).ID }
			owners := b.base.defining(b.base.specs, c)
			if named := b.base.explicit(c); named != nil {
				owners = b.base.defining(named, c)
			} else if live := keep(owners, func(s *spec.Spec) bool { return b.base.isLive(s, id(s)) }); len(live) > 0 && len(live) < len(owners) {
				if past == nil {
					// Other gates read the base's index meanwhile, so the replay gets its own.
					own := *b.base
					own.renumberings = map[*spec.Spec][]renumbering{}
					var err error
					if past, err = replay(ctx, b.in, &own); err != nil {
						return service, err
					}
				}
				owners = past.owners[c]
			}
			serve(owners, id)
		}
		for _, m := range mentions {
			serve([]*spec.Spec{m.spec}, func(*spec.Spec) string { return m.id })
		}
		service.Retired = service.Retired && len(service.Live) == 0
		return service, nil
	}
}

// Cites reports whether a test of the head cites a criterion that had an id on
// the base, or is named by it.
func (b *Bindings) Cites(d Declaration, id string) bool {
	continues := func(s *spec.Spec, now string) bool { return now != "" && now == cmp.Or(b.successorsIn(s)[id], id) }
	claims, mentions := b.head.about(d)
	return slices.ContainsFunc(claims, func(c *claim) bool {
		ancestor := b.ancestors[c]
		return ancestor != nil && ancestor.key == c.key && c.key.Written() == id ||
			slices.ContainsFunc(b.head.specs, func(s *spec.Spec) bool { return continues(s, b.idIn(s, c)) })
	}) || slices.ContainsFunc(mentions, func(m mention) bool { return continues(m.spec, m.id) })
}

// isLive is false for a criterion that is deprecated, or that an agreed OpenSpec change removes.
func (x *index) isLive(s *spec.Spec, id string) bool {
	return s.Status != spec.Deprecated &&
		slices.ContainsFunc(spec.InForce(x.families[s.Family()], s.Family()), func(c spec.Criterion) bool { return c.ID == id && !c.Deprecated })
}

func (x *index) about(d Declaration) ([]*claim, []mention) {
	var claims []*claim
	for _, test := range x.tests[d.File] {
		if declares(d, test) {
			claims = append(claims, slices.DeleteFunc(slices.Clone(x.byTest[test]), func(c *claim) bool { return c.row != "" && !slices.Contains(d.Names, c.row) })...)
		}
	}
	return claims, x.mentioning(d.File, d.Names)
}

func declares(d Declaration, test *lang.Test) bool {
	return slices.Contains(d.Lines, test.Line) && (test.Name == "" || slices.Contains(d.Names, test.Name) || len(test.Cases) > 0)
}
