package work

import (
	"context"
	"errors"

	"github.com/riverqueue/river"
	"github.com/rs/zerolog"

	"lattice/app/store"
	"lattice/judge"
)

// queueWarmUp adds nothing while a warm-up is waiting: that one will see the newest commit.
func queueWarmUp(ctx context.Context, tx *store.Tx, repository int64) error {
	if news, err := tx.SetWarmQueued(ctx, repository, true); err != nil || !news {
		return err
	}
	return tx.Enqueue(ctx, warmJob{repository})
}

// warm fills a repository's cache from its default branch. No other branch may:
// an author can push one and aim a pull request at it.
func (w *Workers) warm(ctx context.Context, job *river.Job[warmJob]) error {
	id := job.Args.Repository
	if _, err := w.Store.SetWarmQueued(ctx, id, false); err != nil {
		return err
	}
	repository, err := w.Store.Repository(ctx, id)
	if err != nil {
		return err
	}
	details, err := w.GitHub.Repo(repository.Repository).Details(ctx)
	if err != nil {
		return err
	}
	input := judge.Input{RunID: newID(), BaseRef: details.GetDefaultBranch()}
	err = w.withCommits(ctx, repository.Repository, details.GetCloneURL(), input, func(input judge.Input) error {
		if input.Base == repository.WarmCommit {
			return nil
		}
		// A cold cache only costs time, so a commit that fails is not tried again.
		err := judge.Warm(ctx, input)
		zerolog.Ctx(ctx).Info().Err(err).Str("repository", details.GetFullName()).Str("commit", input.Base).Msg("warm-up ended")
		return w.Store.SetWarmCommit(ctx, id, input.Base)
	})
	if errors.Is(err, errNoManifest) {
		return nil
	}
	return err
}
