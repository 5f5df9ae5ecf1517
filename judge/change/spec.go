package change

import (
	"lattice/judge/plan"
	"lattice/judge/spec"
)

// Spec is a spec that belongs to a change.
type Spec struct {
	ID   string
	Path string
	Hash string
	// Head is nil when Err says why the file cannot be read.
	Head *spec.Spec
	Err  error
	// Base and Tip are the spec at the merge base and at the tip of the base
	// branch. Each is nil when it is not there.
	Base, Tip *spec.Spec
	// Why completes the sentence "this pull request ...".
	Why string
	// Owed is false for a spec that is merged before its code, or deprecated.
	Owed bool
	// Promised holds the ids that the change answers for, when that is not all of them.
	Promised map[string]bool
	// Plan is set when the change edits the spec's tasks, and Ticks are those that it marks as done.
	Plan  *plan.Plan
	Ticks []Tick

	// former and agreed have the criteria of the merge base and of the tip, by the head's ids.
	former, agreed map[string]spec.Criterion
}

// Defers reports whether a criterion is left to a later pull request. A spec
// that calls itself implemented can defer nothing.
func (s *Spec) Defers(id string) bool {
	return s.Promised != nil && !s.Promised[id] && !s.Head.Status.Built()
}

// Former returns a criterion as the merge base has it, where it may have another id.
func (s *Spec) Former(id string) (spec.Criterion, bool) {
	criterion, ok := s.former[id]
	return criterion, ok
}

// Agreed returns a criterion as the tip of the base branch has it.
func (s *Spec) Agreed(id string) (spec.Criterion, bool) {
	criterion, ok := s.agreed[id]
	return criterion, ok
}

// WasBuilt reports whether the merge base claims that the spec's code exists.
func (s *Spec) WasBuilt() bool { return s.Base != nil && s.Base.Status.Built() }

func (s *Spec) promise(id string) {
	if s.Promised == nil {
		s.Promised = map[string]bool{}
	}
	s.Promised[id] = true
}

// predecessors maps the ids of a spec's criteria to their earlier versions.
func predecessors(s *spec.Spec, earlier []spec.Criterion) map[string]spec.Criterion {
	found, successors := map[string]spec.Criterion{}, spec.Successors(s.Dialect, earlier, s.Criteria)
	for _, criterion := range earlier {
		if id := successors[criterion.ID]; id != "" {
			found[id] = criterion
		}
	}
	return found
}
