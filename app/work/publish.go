package work

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/riverqueue/river"

	"lattice/app/hub"
	"lattice/app/store"
	"lattice/comment"
	"lattice/judge/evidence"
)

// publish posts the comment first, so that whoever waits for the check finds it
// there. A comment or a record that fails does not hold the check back.
func (w *Workers) publish(ctx context.Context, job *river.Job[publishJob]) error {
	on, github := job.Args.target, w.GitHub.Repo(job.Args.Repository)
	ctx, unlock, err := w.locks.lock(ctx, on.lockKey())
	if err != nil {
		return err
	}
	defer unlock()
	recordErr := w.keepRecords(ctx, on)
	overlaps, overlapErr := w.noteOverlaps(ctx, on)
	commentErr := bestEffort(ctx, "the comment", w.publishComment(ctx, github, on.Number, job.Args.Head, overlaps))
	return errors.Join(w.publishChecks(ctx, github, job.Args.Head), commentErr, recordErr, overlapErr)
}

func (w *Workers) publishComment(ctx context.Context, github *hub.Repo, number int, head string, overlaps []comment.Overlap) error {
	pull, err := w.Store.Pull(ctx, github.ID, number)
	if err != nil || pull.Head != head {
		return err
	}
	run, err := w.Store.Run(ctx, pull.Run)
	if err != nil || run.State != store.Judged {
		return err
	}
	previous, err := w.Store.PreviousRun(ctx, pull)
	if err != nil {
		return err
	}
	if err := decide(ctx, w.Store.Queries, pull, run.Report, previous.Report); err != nil {
		return err
	}
	draft, err := w.learnDraft(ctx, pull, run)
	if err != nil {
		return err
	}
	body := comment.Render(*run.Report, comment.Context{RepoURL: pull.RepoURL, Previous: previous.Report, LearnDraft: draft, Overlaps: overlaps})
	sent := time.Now()
	if pull.Comment, err = github.PutComment(ctx, number, pull.Comment, comment.Marker, body); err != nil {
		return err
	}
	return w.Store.Update(ctx, func(tx *store.Tx) error {
		return errors.Join(tx.SavePull(ctx, pull), tx.MarkPublished(ctx, run.ID, sent))
	})
}

// decide applies what people have said about a pull request, and its count of retries, to its reports.
func decide(ctx context.Context, from store.Queries, pull store.Pull, reports ...*evidence.Report) error {
	approvals, err := from.Approvals(ctx, pull)
	if err != nil {
		return err
	}
	ledger, err := from.Ledger(ctx, pull)
	if err != nil {
		return err
	}
	for _, report := range reports {
		if report == nil {
			continue
		}
		decisions := decisionsOn(pull, approvals, report)
		report.Decide(decisions)
		// The advice depends on what is approved, and the derived fields on the count.
		ledger.Show(report)
		report.Decide(decisions)
	}
	return nil
}

func decisionsOn(pull store.Pull, approvals []evidence.Approval, report *evidence.Report) evidence.Decisions {
	// An author could allow self-approval on a branch of their own, approve, and retarget.
	if !report.Settings.SelfApproval {
		approvals = slices.DeleteFunc(slices.Clone(approvals), func(a evidence.Approval) bool { return strings.EqualFold(a.By, pull.Author) })
	}
	return evidence.Decisions{Approvals: approvals, Escalation: pull.Escalation}
}
