package work

import (
	"context"
	"errors"
	"os"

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

// warm fills a repository's cache in the process that takes the job. The others follow.
func (w *Workers) warm(ctx context.Context, job *river.Job[warmJob]) error {
	w.warming.Lock()
	defer w.warming.Unlock()
	if _, err := w.Store.SetWarmQueued(ctx, job.Args.Repository, false); err != nil {
		return err
	}
	repository, err := w.Store.Repository(ctx, job.Args.Repository)
	if err != nil || repository.ID == 0 {
		return err
	}
	return w.fillCache(ctx, repository)
}

// noteUse has this process's cache of a repository brought up to the last
// warm-up. It is dropped when many are waiting, since the next run asks again.
func (w *Workers) noteUse(repository int64) {
	select {
	case w.used <- repository:
	default:
	}
}

// followWarmUps keeps warm the caches that this process's runs use, until ctx ends.
func (w *Workers) followWarmUps(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case id := <-w.used:
			if err := w.follow(ctx, id); err != nil && ctx.Err() == nil {
				zerolog.Ctx(ctx).Warn().Err(err).Int64("repository_id", id).Msg("could not warm the cache")
			}
		}
	}
}

func (w *Workers) follow(ctx context.Context, id int64) error {
	w.warming.Lock()
	defer w.warming.Unlock()
	repository, err := w.Store.Repository(ctx, id)
	if err != nil || repository.WarmCommit == "" || w.warmedHere(repository) {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, runLimit)
	defer cancel()
	return w.fillCache(ctx, repository)
}

// fillCache uses the default branch. No other branch may: an author can push
// one and aim a pull request at it.
func (w *Workers) fillCache(ctx context.Context, repository store.Repository) error {
	details, err := w.GitHub.Repo(repository.Repository).Details(ctx)
	if err != nil {
		return err
	}
	input := judge.Input{RunID: newID(), BaseRef: details.GetDefaultBranch()}
	err = w.withCommits(ctx, repository.Repository, details.GetCloneURL(), input, func(input judge.Input) error {
		if input.Base == repository.WarmCommit && w.warmedHere(repository) {
			return nil
		}
		// A cold cache only costs time, so a commit that fails is not tried again.
		err := judge.Warm(ctx, input)
		zerolog.Ctx(ctx).Info().Err(err).Str("repository", details.GetFullName()).Str("commit", input.Base).Msg("warm-up ended")
		if err := w.Store.SetWarmCommit(ctx, repository.ID, input.Base); err != nil {
			return err
		}
		return os.WriteFile(w.Disk.WarmMark(repository.ID), []byte(input.Base), 0o600)
	})
	if errors.Is(err, errNoManifest) {
		return os.WriteFile(w.Disk.WarmMark(repository.ID), []byte(repository.WarmCommit), 0o600)
	}
	return err
}

func (w *Workers) warmedHere(repository store.Repository) bool {
	commit, err := os.ReadFile(w.Disk.WarmMark(repository.ID))
	return err == nil && string(commit) == repository.WarmCommit
}
