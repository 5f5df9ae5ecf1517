package judge

import (
	"context"
	"slices"

	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/loop/review"
)

// review does the work of the review step, which alone reads what the other steps found.
func (p *pipeline) review(ctx context.Context, pass *gate.Pass) (gate.Outcome, error) {
	if p.rules.Source != p.commits.Base {
		return gate.NotApplicable("the reviewer takes effect once merged"), nil
	}
	var found evidence.Report
	p.fill(&found)
	found.Steps = slices.DeleteFunc(found.Steps, func(step evidence.Result) bool { return step.Name == pass.Step.Name })
	return review.Run(ctx, review.Request{
		Command: *pass.Manifest.Judge.Reviewer, Repo: p.in.Repo, Change: p.change, Description: p.in.Description, Report: found,
		Sandbox: p.in.Sandbox, Dir: p.in.WorkDir, CacheKey: p.in.CacheKey, Image: pass.Manifest.Judge.Image,
	})
}
