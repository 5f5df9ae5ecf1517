package work

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/go-github/v62/github"
	"github.com/riverqueue/river"

	"lattice/app/hub"
	"lattice/app/store"
	"lattice/webhook"
)

const (
	reconcileInterval = 5 * time.Minute
	// surveysPerMinute and maxRedeliveries stay clear of GitHub's 900 points a minute for one endpoint.
	surveysPerMinute = 100
	maxRedeliveries  = 150
	// maxFailures ends the asking for a delivery that the service keeps refusing.
	maxFailures = 5
	// A repository is in every round for a day after a pull request changed, and then in one an hour.
	// One that has never had a run is in one a day. A push brings any into the next.
	activeFor, quietInterval, unusedInterval = 24 * time.Hour, time.Hour, 24 * time.Hour
	// lookBack is how far missed work is sought. It is shorter than deliveryMemory.
	lookBack = 7 * 24 * time.Hour
)

// periodic is for a job that the next round repeats, so it needs few attempts.
type periodic struct{}

func (periodic) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Priority: background, MaxAttempts: fetchAttempts}
}

// reconcileJob looks for what was missed. Its parts are jobs of their own, so none depends on another.
type reconcileJob struct {
	periodic
	round
}

type round struct {
	// Start means that anything may have been missed, as when a process starts or a suspension ends.
	Start bool `json:"start,omitempty"`
}

// takes reports whether a round surveys a repository for what the store says of it.
func (r round) takes(known store.Known) bool {
	return known.Unfinished || known.Open && (r.Start || time.Since(known.StirredAt) < activeFor || time.Since(known.SurveyedAt) > quietInterval)
}

// finds is takes for the other repositories, by what GitHub lists.
func (r round) finds(known store.Known, live *github.Repository) bool {
	// GitHub counts pull requests among the open issues.
	if live.GetArchived() || live.OpenIssuesCount != nil && *live.OpenIssuesCount == 0 {
		return false
	}
	age := time.Since(known.SurveyedAt)
	return live.GetPushedAt().After(known.SurveyedAt.Add(-listingLag)) || age > unusedInterval || known.Judged && (r.Start || age > quietInterval)
}

func (reconcileJob) Kind() string { return "reconcile" }

type redeliverJob struct{ periodic }

func (redeliverJob) Kind() string { return "redeliver" }

// discoverJob looks through the repositories of one installation, or has that done for all.
type discoverJob struct {
	periodic
	round
	Installation int64 `json:"installation,omitempty"`
	// Since is when the App came to them, at the earliest.
	Since time.Time `json:"since,omitzero"`
	// Alone means that no round surveys the repositories that the store gives cause to.
	Alone bool `json:"alone,omitempty"`
}

func (discoverJob) Kind() string { return "discover" }

func (w *Workers) reconcile(ctx context.Context, job *river.Job[reconcileJob]) error {
	known, err := w.Store.KnownRepositories(ctx)
	if err != nil {
		return err
	}
	due := map[int64][]int64{}
	for _, repository := range known {
		if job.Args.takes(repository) {
			due[repository.Installation] = append(due[repository.Installation], repository.ID)
		}
	}
	jobs := []river.JobArgs{redeliverJob{}, discoverJob{round: job.Args.round}}
	for _, repositories := range due {
		jobs = append(jobs, job.Args.surveys(repositories)...)
	}
	return w.enqueue(ctx, jobs...)
}

// surveys spaces out the jobs for one installation's repositories, the first of them now.
func (r round) surveys(repositories []int64) (jobs []river.JobArgs) {
	for i, id := range repositories {
		job := catchUpJob{Repository: id, Thorough: r.Start}
		if minutes := i / surveysPerMinute; minutes > 0 {
			job.at = time.Now().Add(time.Duration(minutes) * time.Minute)
		}
		jobs = append(jobs, job)
	}
	return jobs
}

func (w *Workers) enqueue(ctx context.Context, jobs ...river.JobArgs) error {
	return w.Store.Update(ctx, func(tx *store.Tx) error { return tx.Enqueue(ctx, jobs...) })
}

// redeliver has GitHub send again what it could not deliver, in the order in which it happened.
func (w *Workers) redeliver(ctx context.Context, _ *river.Job[redeliverJob]) error {
	failed, err := w.GitHub.FailedDeliveries(ctx)
	if err != nil {
		return bestEffort(ctx, "to list failed deliveries", err)
	}
	tries := map[string]int{}
	for _, attempt := range failed {
		tries[attempt.GetGUID()]++
	}
	key := func(attempt int64) string { return fmt.Sprint("redelivery ", attempt) }
	var due []int64
	for _, attempt := range failed {
		count := tries[attempt.GetGUID()]
		delete(tries, attempt.GetGUID())
		if count == 0 || count >= maxFailures || len(due) == maxRedeliveries || !webhook.Matters(attempt.GetEvent(), attempt.GetAction()) {
			continue
		}
		if done, err := w.remembers(ctx, attempt.GetGUID(), key(attempt.GetID())); err != nil {
			return err
		} else if !done {
			due = append(due, attempt.GetID())
		}
	}
	var failures []error
	for _, attempt := range slices.Backward(due) {
		err := bestEffort(ctx, "to deliver an event again", w.GitHub.Redeliver(ctx, attempt))
		if err == nil {
			err = w.remember(ctx, key(attempt))
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

func (w *Workers) remember(ctx context.Context, key string) error {
	return w.Store.Once(ctx, key, func(*store.Tx) error { return nil })
}

// remembers reports whether any of the keys is remembered.
func (w *Workers) remembers(ctx context.Context, keys ...string) (bool, error) {
	for _, key := range keys {
		if found, err := w.Store.Remembers(ctx, key); err != nil || found {
			return found, err
		}
	}
	return false, nil
}

func (w *Workers) discover(ctx context.Context, job *river.Job[discoverJob]) error {
	if job.Args.Installation != 0 {
		return w.discoverRepositories(ctx, job.Args)
	}
	known, err := w.Store.KnownRepositories(ctx)
	if err != nil {
		return err
	}
	var jobs []river.JobArgs
	listed := map[int64]bool{}
	for installed, err := range w.GitHub.Installations(ctx) {
		if err != nil {
			return bestEffort(ctx, "to list the installations", err)
		}
		if listed[installed.GetID()] = true; installed.SuspendedAt == nil {
			jobs = append(jobs, discoverJob{round: job.Args.round, Installation: installed.GetID(), Since: installed.GetCreatedAt().Time})
		}
	}
	missing := slices.DeleteFunc(known, func(repository store.Known) bool { return listed[repository.Installation] })
	return w.Store.Update(ctx, func(tx *store.Tx) error { return errors.Join(tx.Enqueue(ctx, jobs...), w.miss(ctx, tx, missing)) })
}

// discoverRepositories learns of new and renamed repositories, and surveys
// those that the store gave no cause to, but that may have a pull request to judge.
func (w *Workers) discoverRepositories(ctx context.Context, job discoverJob) error {
	installation := w.GitHub.Repo(webhook.Repository{Installation: job.Installation})
	if installation.Renew(); installation.Scarce() {
		return nil
	}
	var listed []*github.Repository
	for repository, err := range w.GitHub.Repositories(ctx, job.Installation) {
		if hub.Gone(err) {
			return nil
		} else if err != nil {
			return err
		}
		listed = append(listed, repository)
	}
	slices.SortStableFunc(listed, func(a, b *github.Repository) int { return b.GetPushedAt().Compare(a.GetPushedAt().Time) })
	all, err := w.Store.KnownRepositories(ctx)
	if err != nil {
		return err
	}
	known := map[int64]store.Known{}
	for _, repository := range all {
		known[repository.ID] = repository
	}
	return w.Store.Update(ctx, func(tx *store.Tx) error {
		var due []int64
		for _, live := range listed {
			repository := webhook.Repository{ID: live.GetID(), Installation: job.Installation, Owner: live.GetOwner().GetLogin(), Name: live.GetName()}
			was := known[repository.ID]
			delete(known, repository.ID)
			if was.Repository != repository || was.ListedFor != w.GitHub.Identity() || was.Missing {
				if err := tx.Discover(ctx, repository, w.GitHub.Identity(), latest(job.Since, time.Now().Add(-lookBack))); err != nil {
					return err
				}
			}
			surveyed := job.takes(was) && !job.Alone && was.Repository == repository
			if !surveyed && (job.takes(was) || job.finds(was, live)) {
				due = append(due, repository.ID)
			}
		}
		missing := slices.DeleteFunc(slices.Collect(maps.Values(known)), func(repository store.Known) bool { return repository.Installation != job.Installation })
		return errors.Join(tx.Enqueue(ctx, job.surveys(due)...), w.miss(ctx, tx, missing))
	})
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
