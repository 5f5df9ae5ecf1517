package work

import (
	"context"
	"errors"
	"fmt"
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
	err = w.Store.Update(ctx, func(tx *store.Tx) (err error) {
		if existing, err = tx.Checks(ctx, github.ID, head); err != nil {
			return err
		}
		wanted, err = wantedChecks(ctx, tx.Queries, github.ID, head)
		return err
	})
	if err != nil {
		return err
	}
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
	var wanted []showing
	for _, pull := range pulls {
		run, err := from.Run(ctx, pull.Run)
		if err != nil {
			return nil, err
		}
		if run.State.Pending() {
			return []showing{waiting(pull, run)}, nil
		}
		if run.State != store.Judged {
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

func waiting(pull store.Pull, run store.Run) showing {
	status, title := queued, "Waiting for a free judge"
	if run.State == store.Running {
		status, title = inProgress, "Judging"
	}
	summary := fmt.Sprintf("The verdict on pull request %d will appear here.", pull.Number)
	return showing{Run: checks.Run{Name: checks.Name, Output: output(title, summary)}, Status: status, pull: pull}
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
	summary := "The pull request was closed or changed before this run had a result to show."
	return showing{Run: checks.Run{Name: name, Conclusion: cancelled, Output: output("Cancelled: no longer needed", summary)}, Status: completed}
}

func output(title, summary string) *github.CheckRunOutput {
	return &github.CheckRunOutput{Title: &title, Summary: &summary}
}
