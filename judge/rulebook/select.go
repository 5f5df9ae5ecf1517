package rulebook

import (
	"slices"

	"lattice/judge/spec"
)

// Select chooses the entries for a piece of work.
func (b *Book) Select(r Request) Selection {
	s := Selection{Phase: r.Phase, Agent: r.Agent, Paths: r.Paths}
	for _, e := range b.Entries {
		c := Choice{Entry: e, Path: e.Path, Layer: e.Layer, Role: AsAuto, Strength: Unmatched}
		for _, glob := range e.AppliesTo {
			if slices.ContainsFunc(r.Paths, func(file string) bool { return spec.Covers(glob, file) }) {
				c.Strength, c.Reasons = Strong, append(c.Reasons, "applies to "+glob)
			}
		}
		if e.Mode == Required {
			c.Role = AsRequired
		}
		if e.Serves(r.Phase, r.Agent) && (c.Role == AsRequired || c.Strength == Strong) {
			c.Title = e.Page().Title
			s.Selected = append(s.Selected, c)
		}
	}
	return s
}
