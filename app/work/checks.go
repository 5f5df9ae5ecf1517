package work

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/go-github/v62/github"

	"lattice/app/hub"
	"lattice/app/store"
	"lattice/checks"
)

// The statuses and conclusions of a check run that the service itself deals in.
const (
	queued     = "queued"
	inProgress = "in_progress"
	completed  = "completed"

	success        = "success"
	actionRequired = "action_required"
	cancelled      = "cancelled"
)

// showing is what one check should show.
type showing struct {
	checks.Run
	Status string
	// RunID makes a rerun a new check run even when its result is the same.
	RunID string
	pull  store.Pull
}

// publishChecks makes a commit's checks show the worst state among the open
// pull requests on it, since GitHub shows one set of checks on all of them.
func (w *Workers) publishChecks(ctx context.Context, github *hub.Repo, head string) error {
	ctx, unlock, err := w.locks.lock(ctx, lockKey{repository: github.ID, commit: head})
	if err != nil {
		return err
	}
	defer unlock()
	var wanted []showing
	var existing []store.Check
	var unjudged bool
	err = w.Store.Update(ctx, func(tx *store.Tx) (err error) {
		if existing, err = tx.Checks(ctx, github.ID, head); err != nil {
			return err
		}
		if unjudged, err = tx.Unjudged(ctx, github.ID, head); err != nil {
			return err
		}
		wanted, err = wantedChecks(ctx, tx.Queries, github.ID, head)
		return err
	})
	if err != nil {
		return err
	}
	// Or a pull request that is opened on this commit, or has no rules, would show another's pass.
	withdrawn := unjudged && len(wanted) == 0
	for _, check := range existing {
		if !slices.ContainsFunc(wanted, func(s showing) bool { return s.Name == check.Name }) {
			wanted = append(wanted, leftover(check, wanted))
		}
	}

	var failures []error
	for _, want := range wanted {
		writer := checkWriter{store: w.Store, github: github, runURL: w.RunURL, check: store.Check{Repository: github.ID, Head: head, Name: want.Name}}
		if i := slices.IndexFunc(existing, func(c store.Check) bool { return c.Name == want.Name }); i >= 0 {
			writer.check = existing[i]
		}
		if withdrawn {
			failures = append(failures, writer.withdraw(ctx))
			continue
		}
		sent := time.Now()
		err := writer.show(ctx, want)
		if err == nil && want.Name == checks.Name && want.RunID != "" {
			err = w.Store.MarkPublished(ctx, want.RunID, sent)
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

// wantedChecks returns the Lattice check first. It stands alone until every
// pull request on the commit is judged.
func wantedChecks(ctx context.Context, from store.Queries, repository int64, head string) ([]showing, error) {
	pulls, err := from.PullsOn(ctx, repository, head)
	if err != nil {
		return nil, err
	}
	wanted, err := wantedOfGroup(ctx, from, repository, head)
	if err != nil || len(wanted) > 0 && wanted[0].Status != completed {
		return wanted, err
	}
	var lost []showing
	for _, pull := range pulls {
		run, err := from.Run(ctx, pull.Run)
		if err != nil {
			return nil, err
		}
		if run.State.Pending() {
			return []showing{waiting(pull)}, nil
		}
		if run.State != store.Judged {
			lost = []showing{waiting(pull)}
			continue
		}
		if err := decide(ctx, from, pull, run.Report); err != nil {
			return nil, err
		}
		for _, rendered := range checks.Render(*run.Report, checks.Context{PullRequest: pull.Number}) {
			result := showing{Run: rendered, Status: completed, RunID: run.ID, pull: pull}
			if i := slices.IndexFunc(wanted, func(s showing) bool { return s.Name == result.Name }); i < 0 {
				wanted = append(wanted, result)
			} else if severity(result.Conclusion) > severity(wanted[i].Conclusion) {
				wanted[i] = result
			}
		}
	}
	// Until its cancelled run is replaced, a pull request would show another's pass.
	if len(wanted) > 0 && lost != nil {
		return lost, nil
	}
	return wanted, nil
}

func wantedOfGroup(ctx context.Context, from store.Queries, repository int64, head string) (wanted []showing, _ error) {
	group, err := from.StandingGroup(ctx, repository, head)
	if err != nil || group.State != store.Judged && !group.State.Pending() {
		return nil, err
	}
	pull, err := from.Pull(ctx, repository, group.Number)
	if err != nil || group.State.Pending() {
		return []showing{waiting(pull)}, err
	}
	if err := decideGroup(ctx, from, pull, group); err != nil {
		return nil, err
	}
	for _, rendered := range checks.Render(*group.Report, checks.Context{PullRequest: group.Number, Queued: true}) {
		wanted = append(wanted, showing{Run: rendered, Status: completed, RunID: group.Run, pull: pull})
	}
	return wanted, nil
}

func severity(conclusion string) int {
	switch conclusion {
	case success:
		return 0
	case actionRequired:
		return 1
	default:
		return 2
	}
}

// waiting is the same for a queued run and a running one, which saves a write.
func waiting(pull store.Pull) showing {
	const summary = "The run is under way, or waiting for a free judge. Its verdict will appear here."
	return showing{Run: checks.Run{Name: checks.Name, Output: output("Judging", summary)}, Status: inProgress, pull: pull}
}

// leftover is what becomes of a check that no result names: a gate's check
// waits along with the Lattice check, and any other is cancelled if still open.
func leftover(check store.Check, wanted []showing) showing {
	if len(wanted) > 0 && wanted[0].Status != completed && check.Content != cancelled {
		alike := wanted[0]
		alike.Name = check.Name
		return alike
	}
	return cancellation(check.Name)
}

func cancellation(name string) showing {
	summary := "The pull request was closed or changed, or left the merge queue. No verdict stands for this commit."
	return showing{Run: checks.Run{Name: name, Conclusion: cancelled, Output: output("Cancelled: no longer needed", summary)}, Status: completed}
}

func output(title, summary string) *github.CheckRunOutput {
	return &github.CheckRunOutput{Title: &title, Summary: &summary}
}
