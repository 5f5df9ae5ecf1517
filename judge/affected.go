package judge

import (
	"maps"
	"slices"

	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/gates/command"
	"lattice/judge/manifest"
)

// spare returns the outcome of a project's step that need not or cannot run.
func (p *pipeline) spare(step manifest.Step) (gate.Outcome, bool) {
	project := p.rules.Manifest.Project(step.Project)
	if len(p.commits.Head.Under(project.Dir)) == 0 {
		return p.absent(step, project), true
	}
	// A project that runs needs those that it depends on fetched and built.
	serves := (step.Builtin == manifest.StepSetup || step.Prepares()) && slices.ContainsFunc(p.rules.Manifest.Projects, func(other manifest.Project) bool {
		return slices.Contains(other.DependsOn, project.Name) && p.runs(other.Name)
	})
	switch {
	case serves:
		return gate.Outcome{}, false
	case p.plan.Affected[project.Name] == "" && !p.preview.asksFor(project.Name):
		return gate.NotApplicable("the project is not affected"), true
	default:
		return gate.NotApplicable("no command will run"), step.Builtin == manifest.StepSetup && !p.runs(project.Name) && !lists(p.preview.Only, step)
	}
}

// runs reports whether any of a project's commands is to run for its own sake.
func (p *pipeline) runs(project string) bool {
	m := p.rules.Manifest
	return (project == "" || p.plan.Affected[project] != "" || p.preview.asksFor(project)) && slices.ContainsFunc(m.Steps, func(step manifest.Step) bool {
		return step.Project == project && step.Builtin == "" && step.Run != "" && p.preview.leavesOut(step, m) == ""
	})
}

// absent reports a project with no files, once. A change must be able to remove one, and a slip in its dir must not pass.
func (p *pipeline) absent(step manifest.Step, project manifest.Project) gate.Outcome {
	outcome := gate.NotApplicable("there are no files in " + project.Dir)
	finding := evidence.Finding{Rule: command.Evaded, Severity: evidence.NeedsHuman, Place: evidence.Place{File: manifest.Path, Line: project.Line}}
	switch {
	case step.Builtin != manifest.StepSetup:
		return outcome
	case len(p.commits.MergeBase.Under(project.Dir)) > 0:
		finding.Message, finding.Next = "This change removes the project "+project.Name, "Put back what was removed, or a maintainer approves."
	case len(p.rules.Source.Under(project.Dir)) > 0:
		return outcome // The base gained it after this branch began.
	default:
		finding.Message, finding.Next = "The project "+project.Name+" has no files in "+project.Dir, "Correct its dir in the manifest, or remove it from there."
	}
	finding.Content = p.change.Content(p.change.Files)
	outcome.Findings = []evidence.Finding{finding}
	return outcome
}

// answering lists the projects whose failures leave the criteria in doubt.
func (p *pipeline) answering() []string {
	if len(p.plan.Answering) > 0 {
		return slices.Sorted(maps.Keys(p.plan.Answering))
	}
	return slices.Sorted(maps.Keys(p.plan.Affected))
}
