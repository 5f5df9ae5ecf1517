package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/gates"
	"lattice/judge/gates/command"
	"lattice/judge/lang/catalog"
	"lattice/judge/manifest"
	"lattice/judge/workspace"
)

// skip returns the outcome of a step whose gate is not to be run.
func (p *pipeline) skip(step manifest.Step, g gate.Gate, earlier gate.Earlier) (gate.Outcome, bool) {
	if step.Builtin == manifest.StepManifest {
		return p.rules.Outcome, true
	}
	if levelOf(step, p.rules.Manifest.Judge.Levels) == manifest.Off {
		return gate.NotApplicable("turned off in the manifest"), true
	}
	// A built-in gate knows best when it has nothing to do.
	if step.Builtin == "" {
		if outcome, holds := p.condition(step); holds {
			return outcome, true
		}
	}
	if flag := p.preview.leavesOut(step, p.rules.Manifest.Steps); flag != "" {
		return gate.Unchecked("left out by " + flag), true
	}
	if step.Builtin == manifest.StepSetup && p.shell == nil {
		return gate.NotApplicable("no command will run"), true
	}
	if g.Phase == gate.InOrder && earlier.Stopped != "" {
		return gate.Unchecked("not run because " + earlier.Stopped + " failed"), true
	}
	return gate.Outcome{}, false
}

func levelOf(step manifest.Step, levels map[string]manifest.Level) manifest.Level {
	return cmp.Or(levels[step.Name], levels[step.Builtin])
}

// condition applies skip_when.
func (p *pipeline) condition(step manifest.Step) (gate.Outcome, bool) {
	var has func(*workspace.Tree) bool
	var lacking string
	switch step.SkipWhen {
	case manifest.NoSpec:
		return gate.NotApplicable("this change has no spec"), len(p.change.Specs) == 0
	case manifest.NoCode:
		lacking = p.rules.Manifest.Language + " code"
		has = func(tree *workspace.Tree) bool { return catalog.HasCode(tree, p.rules.Manifest.Language) }
	case manifest.NoIntegration:
		lacking = "integration tests"
		has = func(tree *workspace.Tree) bool {
			return len(tree.Under("tests/integration"))+len(tree.Under("test/integration")) > 0
		}
	default:
		return gate.Outcome{}, false
	}
	if has(p.commits.Head) {
		return gate.Outcome{}, false
	}
	outcome := gate.NotApplicable("the repository has no " + lacking)
	if has(p.commits.MergeBase) {
		outcome.Findings = []evidence.Finding{{
			Rule: command.Evaded, Severity: evidence.NeedsHuman, Content: p.change.Content(p.change.Files),
			Message: "This change makes " + step.Name + " skip", Expected: lacking + ", as on the base",
			Seen: "skip_when: " + string(step.SkipWhen) + " now holds.", Next: "Put back what was removed, or a maintainer approves.",
		}}
	}
	return outcome, true
}

// needsShell reports whether any selected step may run a command.
func (p *pipeline) needsShell() bool {
	m := p.rules.Manifest
	return slices.ContainsFunc(m.Steps, func(step manifest.Step) bool {
		runs := gates.For(step).Phase == gate.InOrder || (step.Builtin == evidence.StepDrift && len(m.Plugins) > 0)
		return runs && step.Builtin != manifest.StepSetup && p.preview.leavesOut(step, m.Steps) == ""
	}) || slices.Contains(p.preview.Only, manifest.StepSetup)
}

// Selection picks the steps of a partial run.
type Selection struct {
	Only, Skip      []string
	SkipSpec        bool
	SkipIntegration bool
}

func (s Selection) check(steps []manifest.Step) error {
	var names []string
	for _, step := range steps {
		names = append(names, step.Name)
	}
	for _, name := range slices.Concat(s.Only, s.Skip) {
		if !slices.Contains(names, name) {
			return usageError{fmt.Errorf("there is no step %q%s; the steps are %s", name, manifest.Suggest(name, names), strings.Join(names, ", "))}
		}
	}
	return nil
}

// leavesOut returns the flag that excludes a step, or nothing.
func (s Selection) leavesOut(step manifest.Step, steps []manifest.Step) string {
	// Coverage is read from test results, and any command may need its dependencies.
	needed := step.Builtin == manifest.StepSetup || (step.RunsTests() && slices.ContainsFunc(steps, func(other manifest.Step) bool {
		return (other.Builtin == evidence.StepCoverage || other.Builtin == evidence.StepProof) && slices.Contains(s.Only, other.Name)
	}))
	readsSpec := step.SkipWhen == manifest.NoSpec || slices.Contains([]string{"spec-lint", "prismspec-lint", evidence.StepCoverage, evidence.StepProof}, step.Builtin)
	switch {
	case slices.Contains(s.Skip, step.Name):
		return "--skip"
	case len(s.Only) > 0 && !slices.Contains(s.Only, step.Name) && !needed:
		return "--only"
	case s.SkipSpec && readsSpec:
		return "--skip-spec"
	case s.SkipIntegration && (step.SkipWhen == manifest.NoIntegration || step.Name == "integration-test"):
		return "--skip-integration"
	default:
		return ""
	}
}
