package work

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"lattice/app/store"
	"lattice/judge"
	"lattice/judge/gates"
	"lattice/judge/gates/rules"
	"lattice/webhook"
)

// rulesJob judges again what was judged under other rules than a branch has now.
type rulesJob struct {
	Repository webhook.Repository `json:"repository"`
	Branch     string             `json:"branch"`
}

func (rulesJob) Kind() string { return "rules" }

// InsertOpts allows few attempts, since the next survey brings another job.
func (rulesJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: queueFetch, MaxAttempts: maxRefusals}
}

var errFetching = errors.New("a run is still fetching its rules")

// ruled is the run of a pull request, or of the merge group with a head.
type ruled struct {
	store.CurrentRun
	groupHead string
}

func (w *Workers) followRules(ctx context.Context, job *river.Job[rulesJob]) error {
	repository, branch := job.Args.Repository, job.Args.Branch
	// The runs are read before the branch, so none has newer rules than are fetched here.
	runs, err := w.runsUnder(ctx, repository.ID, branch)
	if err != nil || len(runs) == 0 {
		return err
	}
	pulls, err := w.Store.OpenPulls(ctx, repository.ID)
	if err != nil || len(pulls) == 0 {
		return err
	}
	err = w.withCommits(ctx, repository, pulls[0].CloneURL, judge.Input{BaseRef: branch}, func(input judge.Input) error {
		current := rulebook{input: input, identities: map[string]string{}}
		var failures []error
		for _, run := range runs {
			failures = append(failures, w.followRule(ctx, repository, run, current))
		}
		return errors.Join(failures...)
	})
	if errors.Is(err, errNoManifest) {
		return nil
	}
	return err
}

// runsUnder leaves out the runs that are yet to start, and will fetch the newest rules.
func (w *Workers) runsUnder(ctx context.Context, repository int64, branch string) ([]ruled, error) {
	current, err := w.Store.CurrentRuns(ctx, repository)
	if err != nil {
		return nil, err
	}
	groups, err := w.Store.LiveGroups(ctx, repository)
	var runs []ruled
	for _, run := range current {
		runs = append(runs, ruled{CurrentRun: run})
	}
	for _, g := range groups {
		runs = append(runs, ruled{store.CurrentRun{ID: g.Run, Number: g.Number, BaseRef: g.BaseRef, State: g.State, RulesAt: g.RulesAt}, g.Head})
	}
	return slices.DeleteFunc(runs, func(run ruled) bool {
		return run.BaseRef != branch || run.State != store.Running && run.State != store.Judged
	}), err
}

func (w *Workers) followRule(ctx context.Context, repository webhook.Repository, run ruled, current rulebook) error {
	if run.RulesAt == "" {
		if run.State == store.Running {
			return errFetching
		}
		stored, err := w.Store.Run(ctx, run.ID)
		if err != nil {
			return err
		} else if stored.Report != nil {
			run.RulesAt = stored.Report.BaseSHA
		}
	}
	switch changed, err := current.differsFrom(ctx, run.RulesAt); {
	case err != nil:
		return err
	case !changed:
		return w.Store.SetRulesAt(ctx, repository.ID, run.ID, current.input.Base)
	case run.groupHead != "":
		return w.rejudgeGroup(ctx, repository, run, current.input)
	}
	on := target{repository, run.Number}
	ctx, unlock, err := w.locks.lock(ctx, on.lockKey())
	if err != nil {
		return err
	}
	defer unlock()
	pull, description, err := w.refresh(ctx, on, background)
	if err != nil || pull.Run != run.ID {
		return err
	}
	return w.Store.Update(ctx, func(tx *store.Tx) error {
		return errors.Join(tx.CancelRun(ctx, run.ID), startRun(ctx, tx, on, &pull, description, background))
	})
}

func (w *Workers) rejudgeGroup(ctx context.Context, repository webhook.Repository, run ruled, input judge.Input) error {
	// The entry that brought the new rules is merged, though its event may be yet to come.
	if shared, err := input.Repo.MergeBase(ctx, input.Base, run.groupHead); err == nil && shared == run.groupHead {
		return nil
	}
	limit, err := timeLimit(ctx, w.GitHub.Repo(repository), run.BaseRef)
	if err != nil {
		return err
	}
	return w.Store.Update(ctx, func(tx *store.Tx) error {
		group, err := tx.Group(ctx, repository.ID, run.groupHead)
		if err != nil || !group.Live || group.Run != run.ID {
			return err
		}
		// An entry that was judged in time may have waited for others since.
		if group.State == store.Judged {
			group.Deadline = time.Now().Add(limit)
		}
		return startGroupRun(ctx, tx, repository, group)
	})
}

// rulebook compares the rules at a branch's tip with those of its earlier commits.
type rulebook struct {
	input      judge.Input
	identities map[string]string
}

// differsFrom is false for a run that never had rules.
func (b rulebook) differsFrom(ctx context.Context, commit string) (bool, error) {
	if commit == "" || commit == b.input.Base {
		return false, nil
	}
	for _, at := range []string{b.input.Base, commit} {
		if _, known := b.identities[at]; known {
			continue
		}
		if _, err := b.input.Repo.Resolve(ctx, at); err != nil {
			return true, ctx.Err() // A forced push took it away.
		}
		tree, err := b.input.Repo.Tree(ctx, at)
		if err != nil {
			return false, err
		}
		identity, err := rules.Identity(tree, gates.Adjustable())
		if err != nil {
			return false, err
		}
		b.identities[at] = identity
	}
	return b.identities[commit] != b.identities[b.input.Base], nil
}
