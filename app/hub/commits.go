package hub

import (
	"context"

	"github.com/google/go-github/v62/github"
)

// PullsWith lists the merged pull request that brought a commit of the default
// branch, whether by a merge, a squash or a rebase.
func (r *Repo) PullsWith(ctx context.Context, commit string) ([]*github.PullRequest, error) {
	pulls, _, err := r.api.PullRequests.ListPullRequestsWithCommit(ctx, r.Owner, r.Name, commit, nil)
	return pulls, err
}
