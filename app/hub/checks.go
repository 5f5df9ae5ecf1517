package hub

import (
	"context"

	"github.com/google/go-github/v62/github"
)

// WriteCheck updates the check run with an id, or creates one if id is 0.
func (r *Repo) WriteCheck(ctx context.Context, id int64, check github.CreateCheckRunOptions) (*github.CheckRun, error) {
	if id == 0 {
		run, _, err := r.api.Checks.CreateCheckRun(ctx, r.Owner, r.Name, check)
		return run, err
	}
	run, _, err := r.api.Checks.UpdateCheckRun(ctx, r.Owner, r.Name, id, github.UpdateCheckRunOptions{
		Name: check.Name, DetailsURL: check.DetailsURL, Status: check.Status, Conclusion: check.Conclusion,
		Output: check.Output, Actions: check.Actions,
	})
	return run, err
}

// Check returns the check run with an id, or nil.
func (r *Repo) Check(ctx context.Context, id int64) (*github.CheckRun, error) {
	run, _, err := r.api.Checks.GetCheckRun(ctx, r.Owner, r.Name, id)
	if notFound(err) {
		return nil, nil
	}
	return run, err
}

// FindCheck returns the App's check run with an external id, or nil.
func (r *Repo) FindCheck(ctx context.Context, commit, name, externalID string) (*github.CheckRun, error) {
	for run, err := range pages(func(page github.ListOptions) ([]*github.CheckRun, *github.Response, error) {
		found, response, err := r.api.Checks.ListCheckRunsForRef(ctx, r.Owner, r.Name, commit, &github.ListCheckRunsOptions{
			CheckName: &name, AppID: &r.app.id, Filter: github.String("all"), ListOptions: page,
		})
		if err != nil {
			return nil, nil, err
		}
		return found.CheckRuns, response, nil
	}) {
		if err != nil || run.GetExternalID() == externalID {
			return run, err
		}
	}
	return nil, nil
}
