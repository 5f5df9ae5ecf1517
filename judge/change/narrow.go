package change

import (
	"slices"

	"lattice/judge/binding"
	"lattice/judge/spec"
	"lattice/judge/spec/cite"
)

// narrow applies the Criteria: lines. A bare id goes to every spec that has it,
// and a spec of which nothing is listed stays owed in full.
func (c *Change) narrow(said statements) {
	var specs []*spec.Spec
	for _, s := range c.Specs {
		if s.Head != nil {
			specs = append(specs, s.Head)
		}
	}
	for _, list := range said.criteria {
		chosen, unknown := cite.Select(list, specs)
		for _, s := range c.Specs {
			for _, choice := range chosen {
				if choice.Spec == s.Head {
					s.promise(choice.ID)
				}
			}
		}
		// The rest may be those of a spec that cannot be read, which fails by itself.
		for _, name := range unknown {
			if len(specs) == len(c.Specs) {
				c.Unknown = append(c.Unknown, Reference{Name: name, Source: said.criteriaSource, IsCriterion: true})
			}
		}
	}
}

// narrowCurrent keeps an OpenSpec capability, which collects all that was ever
// finished, from making a change answer for scenarios that it leaves alone.
func (c *Change) narrowCurrent(s *Spec) {
	var before map[string]spec.Criterion
	// Git may take an archived proposal for the capability's earlier self.
	if s.Base != nil && s.Base.IsCurrent() {
		before = predecessors(s.Head, s.Base.Criteria)
	}
	s.Promised = map[string]bool{}
	for _, criterion := range s.Head.Criteria {
		old, wasThere := before[criterion.ID]
		isNew := !wasThere || spec.Meaning(old.Text) != spec.Meaning(criterion.Text)
		if isNew || slices.ContainsFunc(c.Tests.Declared(binding.Ref{Spec: s.Path, ID: criterion.ID}), func(link binding.Link) bool { return !link.Unchanged }) {
			s.promise(criterion.ID)
		}
		// To archive a proposal is to say that it is built.
		if proposed, ok := s.Former(criterion.ID); isNew && ok && proposed.Text != old.Text {
			s.Owed = s.Head.Status != spec.Deprecated
		}
	}
	if len(s.Promised) == len(s.Head.Criteria) {
		s.Promised = nil
	}
}
