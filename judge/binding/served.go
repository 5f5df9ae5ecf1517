package binding

import (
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
		serve := func(owners []*spec.Spec, id string) {
			if slices.ContainsFunc(owners, func(s *spec.Spec) bool { return isLive(s, id) }) {
				service.Live = append(service.Live, id)
			} else if len(owners) > 0 {
				service.Retired = true
			}
		}
		claims, mentions := b.base.about(d)
		for _, c := range claims {
			owners := defining(b.base.specs, c.id)
			if s := b.base.explicit(c); s != nil {
				owners = defining([]*spec.Spec{s}, c.id)
			} else if live := keep(owners, func(s *spec.Spec) bool { return isLive(s, c.id) }); len(live) > 0 && len(live) < len(owners) {
				if past == nil {
					var err error
					if past, err = replay(ctx, b.in, b.base); err != nil {
						return service, err
					}
				}
				owners = past.owners[c]
			}
			serve(owners, c.id)
		}
		for _, m := range mentions {
			serve([]*spec.Spec{m.spec}, m.id)
		}
		service.Retired = service.Retired && len(service.Live) == 0
		return service, nil
	}
}

// Cites reports whether a test of the head cites an id, or is named by a criterion with it.
func (b *Bindings) Cites(d Declaration, id string) bool {
	claims, mentions := b.head.about(d)
	return slices.ContainsFunc(claims, func(c *claim) bool { return c.id == id }) ||
		slices.ContainsFunc(mentions, func(m mention) bool { return m.id == id })
}

func isLive(s *spec.Spec, id string) bool {
	criterion, _ := s.Criterion(id)
	return s.Status != spec.Deprecated && !criterion.Deprecated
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
