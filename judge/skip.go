package judge

import (
	"cmp"
	"path"
	"slices"

	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/gates"
	"lattice/judge/gates/command"
	"lattice/judge/lang/catalog"
	"lattice/judge/manifest"
	"lattice/judge/projects"
	"lattice/judge/workspace"
)

// skip returns the outcome of a step whose gate is not to be run.
func (p *pipeline) skip(step manifest.Step, g gate.Gate, earlier gate.Earlier) (gate.Outcome, bool) {
	if step.Builtin == manifest.StepManifest {
		return p.rules.Outcome, true
	}
	if p.rules.Manifest.Judge.LevelOf(step) == manifest.Off {
		return gate.NotApplicable("turned off in the manifest"), true
	}
	if step.Project != "" {
		if outcome, spared := p.spare(step); spared {
			return outcome, true
		}
	}
	// A built-in gate knows best when it has nothing to do.
	if step.Builtin == "" {
		if outcome, holds := p.condition(step); holds {
			return outcome, true
		}
	}
	if step.Builtin == "" && step.Run == "" {
		return gate.NotApplicable("no command is set"), true
	}
	if flag := p.preview.leavesOut(step, p.rules.Manifest); flag != "" {
		return gate.Unchecked("left out by " + flag), true
	}
	if step.Builtin == manifest.StepSetup && p.shell == nil {
		return gate.NotApplicable("no command will run"), true
	}
	if m := p.rules.Manifest; step.Builtin == manifest.StepSetup && step.Project == "" && len(m.Projects) > 0 && !m.Judge.CustomSetup && len(m.Plugins) == 0 && !p.runs("") {
		return gate.NotApplicable("each project fetches its own dependencies"), true
	}
	if g.Phase == gate.InOrder && earlier.Stopped != "" {
		return gate.Unchecked("not run because " + earlier.Stopped + " failed"), true
	}
	return gate.Outcome{}, false
}

// condition applies skip_when.
func (p *pipeline) condition(step manifest.Step) (gate.Outcome, bool) {
	var has func(*workspace.Tree) bool
	var lacking string
	project := p.rules.Manifest.Project(step.Project)
	switch step.SkipWhen {
	case manifest.NoSpec:
		return gate.NotApplicable("this change has no spec"), len(p.change.Specs) == 0
	case manifest.NoCode:
		lacking = project.Language + " code"
		has = func(tree *workspace.Tree) bool {
			return catalog.HasCode(projects.Below(tree, project.Dir), project.Language)
		}
	case manifest.NoIntegration:
		lacking = "integration tests"
		has = func(tree *workspace.Tree) bool {
			return len(tree.Under(path.Join(project.Dir, "tests/integration")))+len(tree.Under(path.Join(project.Dir, "test/integration"))) > 0
		}
	default:
		return gate.Outcome{}, false
	}
	if has(p.commits.Head) {
		return gate.Outcome{}, false
	}
	outcome := gate.NotApplicable(cmp.Or(project.Name, "the repository") + " has no " + lacking)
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
		if step.Builtin == manifest.StepSetup {
			return lists(p.preview.Only, step)
		}
		return runs && p.preview.leavesOut(step, m) == ""
	})
}
