package author

import (
	"context"

	"lattice/judge/plan"
	"lattice/judge/workspace"
)

// digest identifies the work in the working tree.
func (d *Desk) digest(ctx context.Context, w *work) (string, error) {
	repo, err := workspace.OpenLocal(ctx, d.Root)
	if err != nil {
		return "", err
	}
	defer repo.Close()
	tree, err := repo.WorkingTree(ctx)
	if err != nil {
		return "", err
	}
	return plan.Digest(w.Spec, tree, d.specs.Dir), nil
}

// failedBefore reports whether this very work has failed a review, by this
// clone's memory or by any version of review.md in the history.
func (d *Desk) failedBefore(ctx context.Context, w *work, task, digest string) (bool, error) {
	if known := w.memory.failed(task, digest); known || task != wholeBranch {
		return known, nil
	}
	repo, err := workspace.OpenLocal(ctx, d.Root)
	if err != nil {
		return false, err
	}
	defer repo.Close()
	versions, err := repo.Versions(ctx, "HEAD", w.beside(plan.ReviewFile))
	return append(plan.ReadReviews(versions), w.Review).Failed(digest), err
}
