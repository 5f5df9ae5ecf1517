package work

import (
	"context"
	"errors"

	"github.com/riverqueue/river"

	"lattice/app/hub"
	"lattice/app/store"
	"lattice/webhook"
)

// lagAttempts bounds the wait for the API to catch up with a push. The old head
// can also be the true one, after a push back to it.
const lagAttempts = 5

// Accept records a delivery and queues its event, in one transaction.
func (w *Workers) Accept(ctx context.Context, event webhook.Event) error {
	return w.Store.Receive(ctx, event.Delivery, eventJob{event})
}

func (w *Workers) handleEvent(ctx context.Context, job *river.Job[eventJob]) error {
	event := job.Args.Event
	switch {
	case event.Request != nil:
		return w.handleRequest(ctx, event)
	case event.Edit != nil:
		return w.remember(ctx, editKey(event.Repository, event.Edit.Comment))
	case event.Group != nil:
		return w.handleGroup(ctx, event.Repository, *event.Group)
	case event.Installation != nil && event.Installation.Change == webhook.Granted:
		discover := discoverJob{round: round{Start: true}, Installation: event.Installation.ID, Since: job.CreatedAt.Add(-listingLag), Alone: true}
		return errors.Join(w.enqueue(ctx, discover), w.queueErasures(ctx, event.Installation))
	case event.Installation != nil:
		return w.queueErasures(ctx, event.Installation)
	case event.Push != nil:
		return w.handlePush(ctx, event)
	}
	pull, _, err := w.lockAndRefresh(ctx, target{event.Repository, event.Pull.Number}, ordinary)
	if err == nil && pull.Open && pull.Head == event.Pull.Before && job.Attempt < lagAttempts {
		return errors.New("GitHub still shows the head from before the push")
	}
	return err
}

// handlePush warms the cache from the default branch, and has the pull requests
// into any base judged again when its rules changed.
func (w *Workers) handlePush(ctx context.Context, event webhook.Event) error {
	push, github := event.Push, w.GitHub.Repo(event.Repository)
	if !push.Default {
		if pulls, err := w.Store.PullsInto(ctx, github.ID, push.Branch); err != nil || len(pulls) == 0 {
			return err
		}
	}
	after, err := github.ManifestID(ctx, push.After)
	if err != nil {
		return err
	}
	var before string
	if push.Before != "" {
		// A forced push can take the old commit away, and then any pull request may be affected.
		if before, err = github.ManifestID(ctx, push.Before); hub.Refused(err) {
			before = "unknown"
		} else if err != nil {
			return err
		}
	}
	var jobs []river.JobArgs
	if before != after {
		pulls, err := github.OpenPulls(ctx, push.Branch)
		if err != nil {
			return err
		}
		for _, pull := range pulls {
			jobs = append(jobs, refreshJob{target{event.Repository, pull.GetNumber()}})
		}
	}
	if after != "" {
		jobs = append(jobs, rulesJob{event.Repository, push.Branch})
	}
	if push.Default && push.Before != "" && after != "" {
		jobs = append(jobs, revertJob{target{Repository: event.Repository}, push})
	}
	return w.Store.Update(ctx, func(tx *store.Tx) error {
		if err := tx.Enqueue(ctx, jobs...); err != nil || !push.Default || after == "" {
			return err
		}
		if err := tx.SaveRepository(ctx, event.Repository); err != nil {
			return err
		}
		return queueWarmUp(ctx, tx, github.ID)
	})
}
