package gate

import (
	"context"
	"errors"
	"slices"

	"lattice/judge/manifest"
)

// JobOf makes anew, for a shell, the job that ran a test.
func (p *Pass) JobOf(shell Shell, origin Origin) (Job, error) {
	jobs, err := shell.Expand(p.Manifest.Steps[p.position(origin)].Command)
	if err != nil {
		return Job{}, err
	}
	return jobs[origin.Job], nil
}

func (p *Pass) position(origin Origin) int {
	return slices.IndexFunc(p.Manifest.Steps, func(step manifest.Step) bool { return step.Name == origin.Step })
}

// OnBase offers a job again in a checkout of the merge base, with some files
// brought from the head. The base first gets its dependencies and the commands
// that prepare for tests, or a test would be red there for the wrong reason.
func (p *Pass) OnBase(ctx context.Context, origin Origin, bring []string, use func(Shell, Job) error) (err error) {
	base, closer, err := p.Shell.AtBase(ctx, bring)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, closer.Close()) }()
	position := p.position(origin)
	project := p.Manifest.Project(p.Manifest.Steps[position].Project)
	for _, step := range p.Manifest.Steps[:position] {
		if project.Name != "" && step.Project != "" && step.Project != project.Name && !slices.Contains(project.DependsOn, step.Project) {
			continue
		}
		if step.Builtin == manifest.StepSetup {
			if _, err := base.Setup(ctx, step.Project); err != nil {
				return err
			}
		}
		if !step.Prepares() {
			continue
		}
		job, err := p.JobOf(base, Origin{Step: step.Name})
		if err != nil {
			return err
		}
		if _, err := base.Run(ctx, job); err != nil {
			return err
		}
	}
	job, err := p.JobOf(base, origin)
	if err != nil {
		return err
	}
	return use(base, job)
}
