package spec

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// Family is the same for an OpenSpec capability and the changes proposed to it,
// which share their tests. Any other spec is a family of one.
func (s *Spec) Family() string {
	if s.Dialect != OpenSpec {
		return s.Path
	}
	return cmp.Or(Locate(s.Path).Capability, s.Path)
}

// IsCurrent reports whether the spec is an OpenSpec capability as it stands,
// which collects the scenarios of all finished changes.
func (s *Spec) IsCurrent() bool { return s.Dialect == OpenSpec && Locate(s.Path).Capability == s.Path }

// Names lists what the spec may be called. The last is the best for a test's name.
func (s *Spec) Names() []string {
	names := slices.Clone(s.Aliases)
	if at := Locate(s.Path); at.Proposal != "" {
		names = append(names, path.Base(at.Proposal), Locate(at.Capability).ID)
	} else if at.ID != s.ID {
		names = append(names, at.ID)
	}
	names = append(names, s.ID)
	// Spec Kit numbers its folders.
	if short := strings.TrimLeft(s.ID, "0123456789-_"); s.Dialect == SpecKit && short != "" && short != s.ID {
		names = append(names, short)
	}
	return names
}

// TaskList is the file in which the spec's tool ticks off the work on it, if it has one.
func (s *Spec) TaskList() string {
	switch proposal := Locate(s.Path).Proposal; {
	case s.Dialect == OpenSpec && proposal != "":
		return path.Join(proposal, "tasks.md")
	case s.Dialect == SpecKit, s.Dialect == Kiro:
		return path.Join(path.Dir(s.Path), "tasks.md")
	default:
		return ""
	}
}

// InForce returns the criteria that a family adds up to: those of a capability,
// with every proposed change applied.
func InForce(specs []*Spec, family string) []Criterion {
	members := slices.DeleteFunc(slices.Clone(specs), func(s *Spec) bool { return s.Family() != family })
	var criteria []Criterion
	for _, s := range members {
		if s.Path == family {
			criteria = slices.Clone(s.Criteria)
		}
	}
	for _, s := range members {
		if s.Path != family && s.Status != Deprecated {
			criteria = s.applyTo(criteria)
		}
	}
	return criteria
}

func (s *Spec) applyTo(criteria []Criterion) []Criterion {
	renamed, replaced, restated := map[string]string{}, map[string]bool{}, map[string]bool{}
	if s.Delta != nil {
		for _, r := range s.Delta.Renamed {
			renamed[Meaning(r.From)] = r.To
		}
		for _, modified := range s.Delta.Modified {
			replaced[Meaning(modified.Text)] = true
		}
		for _, removed := range s.Delta.Removed {
			replaced[Meaning(removed.Text)] = true
		}
	}
	for _, c := range s.Criteria {
		restated[c.ID] = true
	}
	var kept []Criterion
	for _, c := range criteria {
		if to, ok := renamed[Meaning(c.Group)]; ok {
			c.Group, c.ID = to, ScenarioID(to, c.Name)
		}
		if !replaced[Meaning(c.Group)] && !restated[c.ID] {
			kept = append(kept, c)
		}
	}
	return append(kept, s.Criteria...)
}
