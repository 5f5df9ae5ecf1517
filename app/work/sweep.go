package work

import (
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"lattice/app/store"
)

const (
	sweepInterval = time.Hour
	// deliveryMemory outlasts the 7 days for which GitHub Enterprise Server can deliver again.
	deliveryMemory = 8 * 24 * time.Hour
)

// sweep forgets old deliveries, and looks for ones that never came.
func (w *Workers) sweep(ctx context.Context, _ *river.Job[sweepJob]) error {
	return w.Store.Update(ctx, func(tx *store.Tx) error {
		repositories, err := tx.Repositories(ctx)
		if err != nil {
			return err
		}
		for _, repository := range repositories {
			if err := tx.Enqueue(ctx, catchUpJob{repository.ID}); err != nil {
				return err
			}
		}
		return errors.Join(tx.Enqueue(ctx, archiveJob{}), tx.Forget(ctx, time.Now().Add(-deliveryMemory)))
	})
}

// catchUp refreshes the pull requests that were opened, pushed to, retargeted
// or closed without our hearing of it.
func (w *Workers) catchUp(ctx context.Context, job *river.Job[catchUpJob]) error {
	repository, err := w.Store.Repository(ctx, job.Args.Repository)
	if err != nil {
		return err
	}
	open, err := w.GitHub.Repo(repository.Repository).OpenPulls(ctx, "")
	if err != nil {
		return err
	}
	stored, err := w.Store.OpenPulls(ctx, repository.ID)
	if err != nil {
		return err
	}
	unlisted := map[int]store.Pull{}
	for _, pull := range stored {
		unlisted[pull.Number] = pull
	}
	var jobs []river.JobArgs
	for _, live := range open {
		pull, known := unlisted[live.GetNumber()]
		delete(unlisted, live.GetNumber())
		// Those that have lain still since before Lattice came are left alone.
		dormant := !known && live.GetUpdatedAt().Before(repository.FirstSeen.Truncate(time.Second))
		if !dormant && (pull.Head != live.GetHead().GetSHA() || pull.BaseRef != live.GetBase().GetRef()) {
			jobs = append(jobs, refreshJob{target{repository.Repository, live.GetNumber()}})
		}
	}
	for number := range unlisted {
		jobs = append(jobs, refreshJob{target{repository.Repository, number}})
	}
	return w.Store.Update(ctx, func(tx *store.Tx) error { return tx.Enqueue(ctx, jobs...) })
}
