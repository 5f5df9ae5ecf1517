package work

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/riverqueue/river"

	"lattice/app/hub"
	"lattice/app/store"
	"lattice/judge"
	"lattice/judge/spec"
)

// inputs are the things whose change calls for a new run.
type inputs struct {
	Head, BaseRef string
	// Manifest is the blob id of the base's manifest.
	Manifest   string
	Directives spec.Directives
}

func (w *Workers) refreshPull(ctx context.Context, job *river.Job[refreshJob]) error {
	_, _, err := w.lockAndRefresh(ctx, job.Args.target, background)
	return err
}

func (w *Workers) lockAndRefresh(ctx context.Context, on target, priority int) (store.Pull, string, error) {
	ctx, unlock, err := w.locks.lock(ctx, on.lockKey())
	if err != nil {
		return store.Pull{}, "", err
	}
	defer unlock()
	return w.refresh(ctx, on, priority)
}

// refresh reads a pull request from GitHub, and starts or cancels a run as that
// requires. It returns the description too. The caller holds the lock.
func (w *Workers) refresh(ctx context.Context, on target, priority int) (store.Pull, string, error) {
	was, err := w.Store.Pull(ctx, on.Repository.ID, on.Number)
	if err != nil {
		return store.Pull{}, "", err
	}
	pull, description, err := w.readPull(ctx, on, was)
	if err != nil {
		return store.Pull{}, "", err
	}
	err = w.Store.Update(ctx, func(tx *store.Tx) error {
		run, err := tx.Run(ctx, was.Run)
		if err != nil {
			return err
		}
		if pull.Merged && !was.Merged {
			if err := noteMerge(ctx, tx, on, pull); err != nil {
				return err
			}
		}
		if err := withdrawLoan(ctx, tx, on, was, pull); err != nil {
			return err
		}
		if pull.Inputs == was.Inputs && run.State != store.Cancelled && (pull.Draft || !was.Draft) {
			return tx.SavePull(ctx, pull)
		}
		if err := tx.CancelRun(ctx, was.Run); err != nil {
			return err
		}
		if was.Run != "" && (was.Head != pull.Head || pull.Inputs == "") {
			if err := tx.Enqueue(ctx, publishJob{on, was.Head}); err != nil {
				return err
			}
		}
		if pull.Inputs == "" {
			pull.Run = ""
			return tx.SavePull(ctx, pull)
		}
		return startRun(ctx, tx, on, &pull, description, priority)
	})
	return pull, description, err
}

// withdrawLoan is for a pull request that gets no run, and comes to a commit that has a check.
func withdrawLoan(ctx context.Context, tx *store.Tx, on target, was, pull store.Pull) error {
	if !pull.Open || pull.Inputs != "" || was.Open && was.Head == pull.Head {
		return nil
	}
	if existing, err := tx.Checks(ctx, pull.Repository, pull.Head); err != nil || len(existing) == 0 {
		return err
	}
	return tx.Enqueue(ctx, publishJob{on, pull.Head})
}

func noteMerge(ctx context.Context, tx *store.Tx, on target, pull store.Pull) error {
	if err := tx.Enqueue(ctx, revertJob{target: on}); err != nil || !settledByMerge(pull) {
		return err
	}
	return errors.Join(lift(ctx, tx, pull), tx.Enqueue(ctx, escalationJob{on}))
}

// readPull updates what is stored with what GitHub says. It leaves Inputs empty
// when there is nothing to judge.
func (w *Workers) readPull(ctx context.Context, on target, pull store.Pull) (store.Pull, string, error) {
	github := w.GitHub.Repo(on.Repository)
	live, err := github.Pull(ctx, on.Number)
	if err != nil {
		return store.Pull{}, "", err
	}
	// Nothing is fetched from the head's repository, which may be a fork or gone.
	base := live.GetBase()
	pull.Repository, pull.Number, pull.Author = on.Repository.ID, on.Number, live.GetUser().GetLogin()
	pull.Open, pull.Draft = live.GetState() == "open", live.GetDraft()
	pull.Head, pull.BaseRef, pull.Inputs = live.GetHead().GetSHA(), base.GetRef(), ""
	pull.CloneURL, pull.RepoURL = base.GetRepo().GetCloneURL(), base.GetRepo().GetHTMLURL()
	pull.HeadLabel, pull.ByBot, pull.Merged = live.GetHead().GetLabel(), live.GetUser().GetType() == "Bot", live.GetMerged()
	if !pull.Open {
		return pull, "", nil
	}
	// The full name keeps a tag of the same name from standing in for the branch.
	rules, err := github.ManifestID(ctx, "refs/heads/"+pull.BaseRef)
	if err != nil {
		return store.Pull{}, "", err
	}
	if rules == "" {
		if brings, err := w.bringsManifest(ctx, github, pull); err != nil || !brings {
			return pull, "", err
		}
	}
	pull.Inputs, err = digest(inputs{pull.Head, pull.BaseRef, rules, spec.ReadDirectives(live.GetBody())})
	return pull, live.GetBody(), err
}

// bringsManifest reports whether a pull request adds a manifest to a base that
// has none. Only its history tells that from a branch that is older than the
// manifest's removal.
func (w *Workers) bringsManifest(ctx context.Context, github *hub.Repo, pull store.Pull) (bool, error) {
	if proposed, err := github.ManifestID(ctx, pull.Head); err != nil || proposed == "" {
		return false, err
	}
	err := w.withCommits(ctx, github.Repository, pull.CloneURL, judge.Input{BaseRef: pull.BaseRef, Head: pull.Head}, func(judge.Input) error { return nil })
	// A fetch that fails is left to the run, which retries it and says so on the check.
	return !errors.Is(err, errNoManifest), ctx.Err()
}

// startRun gives a pull request a new current run, and saves it.
func startRun(ctx context.Context, tx *store.Tx, on target, pull *store.Pull, description string, priority int) error {
	pull.Run = newID()
	jobs := []river.JobArgs{publishJob{on, pull.Head}}
	// A pull request whose closing was never delivered must not hold this one's check down.
	sharers, err := tx.PullsOn(ctx, pull.Repository, pull.Head)
	if err != nil {
		return err
	}
	for _, other := range sharers {
		if other.Number != pull.Number {
			jobs = append(jobs, refreshJob{target{on.Repository, other.Number}})
		}
	}
	if err := tx.SaveRepository(ctx, on.Repository); err != nil {
		return err
	}
	if err := tx.SavePull(ctx, *pull); err != nil {
		return err
	}
	if err := tx.AddRun(ctx, *pull, description, judgeJob{on, pull.Run, priority}); err != nil {
		return err
	}
	return tx.Enqueue(ctx, jobs...)
}

func newID() string { return strings.ToLower(rand.Text()) }

func digest[T any](value T) (string, error) {
	text, err := json.Marshal(value)
	return fmt.Sprintf("%x", sha256.Sum256(text)), err
}
