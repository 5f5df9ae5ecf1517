package work

import (
	"context"
	"errors"
	"slices"
	"time"

	"lattice/app/hub"
	"lattice/app/store"
	"lattice/webhook"
)

// listingLag is how far GitHub's lists, and its clock, may be from its events.
const listingLag = time.Minute

// handleGroup starts or cancels the run of a merge queue's entry.
func (w *Workers) handleGroup(ctx context.Context, repository webhook.Repository, entry webhook.Group) error {
	if entry.Destroyed {
		return w.endGroup(ctx, repository, entry)
	}
	github := w.GitHub.Repo(repository)
	switch known, err := w.Store.Group(ctx, repository.ID, entry.Head); {
	case err != nil || known.Live && isEntry(known, entry):
		return err
	case known.Live || known.Head == "":
		return w.admitGroup(ctx, github, entry, time.Time{})
	}
	// Only the queue itself tells a late event from an entry that is back.
	return w.readQueue(ctx, github)
}

func isEntry(group store.Group, entry webhook.Group) bool {
	return group.BaseRef == entry.BaseRef && group.Number == entry.Number
}

func (w *Workers) readQueue(ctx context.Context, github *hub.Repo) error {
	asked := time.Now()
	listed, err := github.Queue(ctx, hub.Answer[[]webhook.Group]{})
	if err != nil {
		return bestEffort(ctx, "to list the merge queue", err)
	}
	return w.followQueue(ctx, github, listed.Value, asked)
}

// followQueue makes the stored entries agree with those that GitHub listed at a time.
func (w *Workers) followQueue(ctx context.Context, github *hub.Repo, listed []webhook.Group, at time.Time) error {
	live, err := w.Store.LiveGroups(ctx, github.ID)
	failures := []error{err}
	for _, group := range live {
		if group.QueuedAt.Before(at.Add(-listingLag)) && !slices.ContainsFunc(listed, func(entry webhook.Group) bool { return entry.Head == group.Head }) {
			failures = append(failures, w.endGroup(ctx, github.Repository, webhook.Group{Head: group.Head}))
		}
	}
	for _, entry := range listed {
		if !slices.ContainsFunc(live, func(group store.Group) bool { return group.Head == entry.Head }) {
			failures = append(failures, w.admitGroup(ctx, github, entry, at))
		}
	}
	return errors.Join(failures...)
}

// admitGroup starts the run of an entry that is new, or that was listed after it
// had ended. An event has no listedAt, and overrules what a branch's name said.
func (w *Workers) admitGroup(ctx context.Context, github *hub.Repo, entry webhook.Group, listedAt time.Time) error {
	if governed, err := w.governs(ctx, github, entry); err != nil || !governed {
		return err
	}
	limit, err := timeLimit(ctx, github, entry.BaseRef)
	if err != nil {
		return err
	}
	return w.Store.Update(ctx, func(tx *store.Tx) error {
		group, err := tx.Group(ctx, github.ID, entry.Head)
		due := group.Head == "" || group.EndedAt.Before(listedAt)
		if group.Live {
			due = listedAt.IsZero() && !isEntry(group, entry)
		}
		if err != nil || !due {
			return err
		}
		now := time.Now()
		group.Repository, group.Head, group.BaseRef, group.Number = github.ID, entry.Head, entry.BaseRef, entry.Number
		group.Start, group.QueuedAt, group.Deadline, group.Live = entry.Start, now, now.Add(limit), true
		return errors.Join(tx.SaveRepository(ctx, github.Repository), startGroupRun(ctx, tx, github.Repository, group))
	})
}

// timeLimit is how long an entry's run may take.
func timeLimit(ctx context.Context, github *hub.Repo, base string) (time.Duration, error) {
	timeout, err := github.QueueTimeout(ctx, base)
	if timeout <= 0 {
		return runLimit, bestEffort(ctx, "to name the merge queue's timeout", err)
	}
	// The last tenth is for saying why, before GitHub gives up without a word.
	return min(runLimit, timeout-timeout/10), nil
}

// governs reports whether an entry gets a check, which it does when its pull request would.
func (w *Workers) governs(ctx context.Context, github *hub.Repo, entry webhook.Group) (bool, error) {
	if rules, err := github.ManifestID(ctx, "refs/heads/"+entry.BaseRef); err != nil || rules != "" {
		return rules != "", err
	}
	pull, err := w.Store.Pull(ctx, github.ID, entry.Number)
	return pull.Run != "", err
}

func startGroupRun(ctx context.Context, tx *store.Tx, repository webhook.Repository, group store.Group) error {
	group.Run, group.State, group.RulesAt, group.Report = newID(), store.Queued, "", nil
	run := groupRun{target{repository, group.Number}, group.Head, group.Run}
	if err := tx.StartGroup(ctx, group, groupJob{run}, overdueJob{run, group.Deadline}); err != nil {
		return err
	}
	return tx.Enqueue(ctx, publishJob{run.target, group.Head})
}

// endGroup remembers an entry that it has not heard of too, since its request may be yet to come.
func (w *Workers) endGroup(ctx context.Context, repository webhook.Repository, entry webhook.Group) error {
	return w.Store.Update(ctx, func(tx *store.Tx) error {
		group, err := tx.Group(ctx, repository.ID, entry.Head)
		if err != nil {
			return err
		}
		group.Repository, group.Head, group.Live, group.EndedAt = repository.ID, entry.Head, false, time.Now()
		if group.State.Pending() {
			group.State = store.Cancelled
			if err := errors.Join(tx.StopGroup(ctx, group, 0), tx.Enqueue(ctx, publishJob{target{repository, group.Number}, group.Head})); err != nil {
				return err
			}
		}
		return tx.SaveGroup(ctx, group)
	})
}

// rerunGroup answers a click on an entry's check.
func (o *order) rerunGroup(ctx context.Context, group store.Group) error {
	switch {
	case !group.Live:
		return refusal("That check is of an entry that has left the merge queue. Add the pull request to the queue again.")
	case group.State.Pending():
		return nil
	}
	return startGroupRun(ctx, o.tx, o.on.Repository, group)
}
