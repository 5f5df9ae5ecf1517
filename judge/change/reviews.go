package change

import (
	"context"

	"lattice/judge/plan"
)

// Reviews returns every review that a spec has had in the head's history, the newest first.
func (c *Change) Reviews(ctx context.Context, s *Spec) (plan.Reviews, error) {
	versions, err := c.repo.Versions(ctx, c.Head.Commit, plan.Beside(s.Head, plan.ReviewFile))
	return plan.ReadReviews(versions), err
}
