package judge

import (
	"fmt"
	"slices"
	"strings"

	"lattice/judge/evidence"
	"lattice/judge/manifest"
)

// Selection picks the steps of a partial run. A name is a step's (api/lint),
// that of a step in every project (lint), or a project's (api).
type Selection struct {
	Only, Skip      []string
	SkipSpec        bool
	SkipIntegration bool
}

func (s Selection) partial() bool {
	return len(s.Only)+len(s.Skip) > 0 || s.SkipSpec || s.SkipIntegration
}

// StepNames lists what a Selection may name.
func StepNames(steps []manifest.Step) []string {
	var names []string
	for _, step := range steps {
		for _, name := range []string{step.Project, step.Stem(), step.Name} {
			if name != "" && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func lists(names []string, step manifest.Step) bool {
	return slices.Contains(names, step.Name) || step.Project != "" && (slices.Contains(names, step.Stem()) || slices.Contains(names, step.Project))
}

func (s Selection) check(steps []manifest.Step) error {
	names := StepNames(steps)
	for _, name := range slices.Concat(s.Only, s.Skip) {
		if !slices.Contains(names, name) {
			return usageError{fmt.Errorf("there is no step %q%s; the steps are %s", name, manifest.Suggest(name, names), strings.Join(names, ", "))}
		}
	}
	return nil
}

// asksFor reports whether --only names a project or one of its steps, which then runs even if it is not affected.
func (s Selection) asksFor(project string) bool {
	return slices.ContainsFunc(s.Only, func(name string) bool { return strings.HasPrefix(name+"/", project+"/") })
}

// leavesOut returns the flag that excludes a step, or nothing.
func (s Selection) leavesOut(step manifest.Step, m *manifest.Manifest) string {
	readsSpec := step.SkipWhen == manifest.NoSpec || slices.Contains([]string{"spec-lint", "prismspec-lint", evidence.StepCoverage, evidence.StepProof}, step.Builtin)
	switch {
	case lists(s.Skip, step):
		return "--skip"
	case len(s.Only) > 0 && !lists(s.Only, step) && !s.needs(step, m):
		return "--only"
	case s.SkipSpec && readsSpec:
		return "--skip-spec"
	case s.SkipIntegration && (step.SkipWhen == manifest.NoIntegration || step.Stem() == "integration-test"):
		return "--skip-integration"
	default:
		return ""
	}
}

// needs reports whether something that --only names cannot do without a step.
func (s Selection) needs(step manifest.Step, m *manifest.Manifest) bool {
	// Any command may need its dependencies, and coverage is read from test results.
	return step.Builtin == manifest.StepSetup || step.RunsTests() && slices.ContainsFunc(m.Steps, func(other manifest.Step) bool {
		return (other.Builtin == evidence.StepCoverage || other.Builtin == evidence.StepProof) && slices.Contains(s.Only, other.Name)
	}) || step.Prepares() && slices.ContainsFunc(m.Projects, func(project manifest.Project) bool {
		return slices.Contains(s.Only, project.Name) && slices.Contains(project.DependsOn, step.Project)
	})
}
