package work

import (
	"cmp"
	"context"
	"time"

	"github.com/riverqueue/river"
	"github.com/rs/zerolog"

	"lattice/app/hub"
	"lattice/app/store"
	"lattice/webhook"
)

// eraseJob deletes a repository's data, if the App has lost the repository. Its
// field is not named "repository", since it deletes the jobs that have such a one.
type eraseJob struct {
	Lost webhook.Repository `json:"lost"`
}

func (eraseJob) Kind() string { return "erase" }

// queueErasures follows a change of an installation. The delivery is only a hint:
// it need not name all that is lost, and what it names may have come back.
func (w *Workers) queueErasures(ctx context.Context, change *webhook.Installation) error {
	if change.Change == webhook.Suspended {
		return nil
	}
	stored, err := w.Store.Repositories(ctx)
	if err != nil {
		return err
	}
	suspects := map[int64]webhook.Repository{}
	for _, repository := range stored {
		if repository.Installation == change.ID {
			suspects[repository.ID] = repository.Repository
		}
	}
	if change.Change != webhook.Uninstalled && len(suspects) > 0 {
		for listed, err := range w.GitHub.Repositories(ctx, change.ID) {
			if err != nil && !hub.Gone(err) {
				return err
			}
			delete(suspects, listed.GetID())
		}
	}
	if change.Change != webhook.Granted {
		for _, named := range change.Repositories {
			suspects[named.ID] = named
		}
	}
	var jobs []river.JobArgs
	for _, repository := range suspects {
		jobs = append(jobs, eraseJob{repository})
	}
	return w.enqueue(ctx, jobs...)
}

// missingFor is how long a repository must be unlisted, with no delivery to say why, before it is erased.
const missingFor = 24 * time.Hour

// miss is for the repositories that GitHub no longer lists. It spares those of
// another App, which a wrong setting or a new registration would all lose.
func (w *Workers) miss(ctx context.Context, tx *store.Tx, missing []store.Known) error {
	var jobs []river.JobArgs
	for _, repository := range missing {
		if repository.ListedFor != w.GitHub.Identity() {
			continue
		}
		if long, err := tx.Miss(ctx, repository.ID, time.Now().Add(-missingFor)); err != nil {
			return err
		} else if long {
			jobs = append(jobs, eraseJob{repository.Repository})
		}
	}
	return tx.Enqueue(ctx, jobs...)
}

// erase leaves mirrors and caches to each worker's tidy.
func (w *Workers) erase(ctx context.Context, job *river.Job[eraseJob]) error {
	lost := job.Args.Lost
	if installed, err := w.stillInstalled(ctx, lost); installed || err != nil {
		return err
	}
	// Most often the second pass finds nothing, which spares asking GitHub again.
	for range 2 {
		done, err := w.Store.Erase(ctx, lost.ID, job.Kind)
		if err != nil {
			return err
		}
		if done {
			zerolog.Ctx(ctx).Info().Int64("repository_id", lost.ID).Msg("deleted the data of a repository that the App has lost")
			w.tidySoon()
			return nil
		}
	}
	return river.JobSnooze(2 * time.Second)
}

func (w *Workers) stillInstalled(ctx context.Context, lost webhook.Repository) (bool, error) {
	stored, err := w.Store.Repository(ctx, lost.ID)
	if err != nil {
		return false, err
	}
	// It may have been renamed and installed elsewhere since the delivery.
	for repository := range map[webhook.Repository]bool{lost: true, cmp.Or(stored.Repository, lost): true} {
		if installed, err := w.GitHub.Installed(ctx, repository); installed || err != nil {
			return installed, err
		}
	}
	// After a transfer, the old installation's event can come before any word of the new name.
	if precious, err := w.Store.HasRuns(ctx, lost.ID); err != nil || !precious {
		return false, err
	}
	return w.GitHub.InstalledAnywhere(ctx, lost.ID)
}
