package change

import (
	"cmp"
	"slices"
	"strings"

	"lattice/judge/binding"
	"lattice/judge/spec"
)

const altersDependency = "changes an interface that it depends on, in "

// findDependents adds to why the modules that depend, directly or through others, on one whose interfaces change.
// It follows bindTests, so that no new test is taken for a dependent's.
func (c *Change) findDependents(why map[string]string) {
	dependents := map[string][]*spec.Spec{}
	for _, s := range c.HeadSpecs {
		if s.Dialect == spec.Module && s.Status != spec.Deprecated {
			for _, name := range s.YAML.DependsOn {
				dependents[spec.NameKey(name.Text)] = append(dependents[spec.NameKey(name.Text)], s)
			}
		}
	}
	var reach func(from *spec.Spec, origin string)
	reach = func(from *spec.Spec, origin string) {
		for _, name := range append([]string{from.ID}, from.Aliases...) {
			// Each name is followed once, which ends a cycle.
			next := dependents[spec.NameKey(name)]
			delete(dependents, spec.NameKey(name))
			for _, s := range next {
				why[s.Path] = cmp.Or(why[s.Path], altersDependency+origin)
				reach(s, origin)
			}
		}
	}
	for _, s := range c.alteredModules() {
		reach(s, s.ID)
	}
}

// alteredModules lists both versions of each module whose interfaces differ, since its names may too.
func (c *Change) alteredModules() []*spec.Spec {
	var altered []*spec.Spec
	for _, before := range c.BaseSpecs {
		if before.Dialect != spec.Module || c.Head.ID(before.Path) == c.MergeBase.ID(before.Path) {
			continue
		}
		if after := Counterpart(before, c.HeadSpecs); after == nil {
			altered = append(altered, before)
		} else if len(after.ChangedInterfaces(before)) > 0 {
			altered = append(altered, after, before)
		}
	}
	return altered
}

// Counterpart finds a module among the specs of another commit, in its file or, if it has moved, by its id.
func Counterpart(module *spec.Spec, among []*spec.Spec) *spec.Spec {
	i := slices.IndexFunc(among, func(s *spec.Spec) bool { return s.Path == module.Path })
	if i < 0 {
		i = slices.IndexFunc(among, func(s *spec.Spec) bool { return s.Dialect == spec.Module && s.ID == module.ID })
	}
	if i < 0 {
		return nil
	}
	return among[i]
}

// OnlyDepends reports whether the spec is the change's only because a module that it depends on is.
func (s *Spec) OnlyDepends() bool { return strings.HasPrefix(s.Why, altersDependency) }

// oweDependents asks of a dependent module that what has a test still passes.
// The author did not undertake to build the rest, and cannot defer this.
func (c *Change) oweDependents() {
	for _, s := range c.Specs {
		if !s.OnlyDepends() {
			continue
		}
		if s.Head.Status.Built() {
			s.Owed, s.Promised = true, nil
			continue
		}
		s.Promised = map[string]bool{}
		for _, criterion := range s.Head.Criteria {
			if len(c.Tests.Declared(binding.Ref{Spec: s.Path, ID: criterion.ID})) > 0 {
				s.Promised[criterion.ID] = true
			}
		}
		s.Owed = len(s.Promised) > 0
	}
}
