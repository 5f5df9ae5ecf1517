package work

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"github.com/rs/zerolog"

	"lattice/app/history"
	"lattice/app/hub"
	"lattice/app/store"
	"lattice/judge"
	"lattice/judge/change"
	"lattice/judge/evidence"
)

// groupRun names one run of a merge queue's entry.
type groupRun struct {
	target
	Head string `json:"head"`
	Run  string `json:"run"`
}

type groupJob struct{ groupRun }

func (groupJob) Kind() string { return "group" }
func (groupJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: queueJudge, Priority: merging}
}

// overdueJob fails a run at its deadline, whether or not a judge has taken it.
type overdueJob struct {
	groupRun
	deadline time.Time
}

func (overdueJob) Kind() string                   { return "overdue" }
func (j overdueJob) InsertOpts() river.InsertOpts { return river.InsertOpts{ScheduledAt: j.deadline} }

var (
	errUnknownPull = errors.New("the merge queue's entry is of no open pull request, so its approvals and its escalation are not known")
	errMerged      = errors.New("the entry is merged already")
)

// judgeGroup takes an entry's run to its end. It counts no retry.
func (w *Workers) judgeGroup(ctx context.Context, job *river.Job[groupJob]) error {
	run := job.Args.groupRun
	defer w.noteUse(run.Repository.ID)
	group, err := w.Store.Group(ctx, run.Repository.ID, run.Head)
	if err != nil || group.Run != run.Run || !group.State.Pending() {
		return err
	}
	if job.Attempt > fetchAttempts {
		return w.concludeGroup(ctx, job.ID, run, nil, fmt.Errorf("the run was interrupted %d times", fetchAttempts))
	}
	if err := w.changeGroup(ctx, run, func(_ *store.Tx, group *store.Group) error {
		group.State = store.Running
		return nil
	}); err != nil {
		return err
	}
	report, err := w.executeGroup(ctx, run.target, group)
	switch trouble := passingTrouble(job.Attempt, &report, err); {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, errNoManifest), errors.Is(err, errMerged):
		return w.concludeGroup(ctx, job.ID, run, nil, nil)
	case trouble != nil && !errors.Is(err, errUnknownPull):
		return trouble
	}
	return w.concludeGroup(ctx, job.ID, run, &report, err)
}

func (w *Workers) failOverdue(ctx context.Context, job *river.Job[overdueJob]) error {
	return w.concludeGroup(ctx, job.ID, job.Args.groupRun, nil, errors.New("there was no verdict by the merge queue's deadline"))
}

// changeGroup does nothing once the run has ended or been replaced.
func (w *Workers) changeGroup(ctx context.Context, run groupRun, change func(*store.Tx, *store.Group) error) error {
	return w.Store.Update(ctx, func(tx *store.Tx) error {
		group, err := tx.Group(ctx, run.Repository.ID, run.Head)
		if err != nil || group.Run != run.Run || !group.State.Pending() {
			return err
		}
		if err := change(tx, &group); err != nil {
			return err
		}
		return tx.SaveGroup(ctx, group)
	})
}

// concludeGroup stores a report, or one of the cause if there is one. With neither, the run is cancelled.
func (w *Workers) concludeGroup(ctx context.Context, job int64, run groupRun, report *evidence.Report, cause error) error {
	var stored *evidence.Report
	err := w.changeGroup(ctx, run, func(tx *store.Tx, group *store.Group) error {
		pull, err := tx.Pull(ctx, run.Repository.ID, run.Number)
		if err != nil {
			return err
		}
		if cause != nil {
			report = failure(run.target, pull, store.Run{ID: run.Run, Head: run.Head, BaseRef: group.BaseRef}, cause)
		}
		if group.State = store.Cancelled; report != nil {
			stored = new(history.Conceal(*report, nil))
			group.State, group.Report, group.PullHead = store.Judged, stored, pull.Head
			if err := tx.SaveGroupLogs(ctx, *group); err != nil {
				return err
			}
		}
		return errors.Join(tx.StopGroup(ctx, *group, job), tx.Enqueue(ctx, publishJob{run.target, run.Head}))
	})
	if err == nil && stored != nil {
		zerolog.Ctx(ctx).Info().Str("head", run.Head).Str("verdict", string(stored.Verdict)).Msg("judged a merge group")
		w.Metrics.RunEnded(stored)
	}
	return err
}

func (w *Workers) executeGroup(ctx context.Context, on target, group store.Group) (report evidence.Report, _ error) {
	pull, description, err := w.queuedPull(ctx, on)
	if err != nil {
		return report, err
	}
	// A squashed entry has neither the pull request's commits nor all their messages.
	var entry change.Entry
	own := judge.Input{BaseRef: group.BaseRef, Head: pull.Head}
	if err := w.withCommits(ctx, on.Repository, pull.CloneURL, own, func(own judge.Input) (err error) {
		entry.Messages, err = own.Repo.Messages(ctx, own.Base, own.Head)
		return err
	}); err != nil {
		return report, err
	}
	input := judge.Input{
		RunID: group.Run, BaseRef: group.BaseRef, Head: group.Head, Description: description, Entry: &entry,
		Origin: originOf(on, pull), Agent: agentOf(pull, description, slices.Clone(entry.Messages)...),
	}
	err = w.withCommits(ctx, on.Repository, pull.CloneURL, input, func(input judge.Input) (err error) {
		var ahead []int
		if entry.Start, ahead, err = w.placeOf(ctx, on, input, group); err != nil {
			return err
		}
		if err := w.changeGroup(ctx, groupRun{on, group.Head, group.Run}, func(_ *store.Tx, group *store.Group) error {
			group.RulesAt, group.Ahead = input.Base, ahead
			return nil
		}); err != nil {
			return err
		}
		report = judge.Run(ctx, input)
		return nil
	})
	return report, err
}

func (w *Workers) queuedPull(ctx context.Context, on target) (store.Pull, string, error) {
	if on.Number == 0 {
		return store.Pull{}, "", errUnknownPull
	}
	pull, description, err := w.lockAndRefresh(ctx, on, ordinary)
	switch {
	case err != nil && !hub.Refused(err):
		return pull, "", err
	case pull.Merged:
		return pull, "", errMerged
	case !pull.Open:
		return pull, "", errUnknownPull
	}
	return pull, description, nil
}

// placeOf returns the commit that an entry's own change starts from, and the
// pull requests that were ahead of it. Where that is in doubt, the entry owes more.
func (w *Workers) placeOf(ctx context.Context, on target, input judge.Input, group store.Group) (start string, ahead []int, _ error) {
	start, err := input.Repo.MergeBase(ctx, input.Base, input.Head)
	if err != nil {
		return "", nil, err
	} else if start == input.Head {
		return "", nil, errMerged
	}
	line, err := input.Repo.Mainline(ctx, input.Head)
	if err != nil {
		return "", nil, err
	}
	unmerged := line[1:max(1, slices.Index(line, start))]
	if len(unmerged) > 0 && group.Start != start {
		// The events of the entries ahead may be late, or lost.
		if err := w.readQueue(ctx, w.GitHub.Repo(on.Repository)); err != nil {
			return "", nil, err
		}
	}
	others, err := w.Store.GroupsSince(ctx, group.Repository, group.QueuedAt)
	others = slices.DeleteFunc(others, func(other store.Group) bool { return !slices.Contains(line[1:], other.Head) })
	for _, other := range others {
		ahead = append(ahead, other.Number)
	}
	for _, commit := range unmerged {
		if commit == group.Start || group.Start == "" && slices.ContainsFunc(others, func(other store.Group) bool { return other.Head == commit }) {
			return commit, ahead, err
		}
	}
	return start, ahead, err
}
