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
	heads, groupErr := w.headsOf(ctx, on, job.Args.Head)
	recordErr := errors.Join(w.keepRecords(ctx, on), w.keepGroupRecords(ctx, on, heads))
	overlaps, overlapErr := w.noteOverlaps(ctx, on)
	commentErr := w.publishComment(ctx, github, on.Number, heads, overlaps)
	// The first failure sets the wait for a rate limit, and a check's is the shorter.
	var failures []error
	for _, head := range heads {
		failures = append(failures, w.publishChecks(ctx, github, head))
	}
	return errors.Join(append(failures, commentErr, groupErr, recordErr, overlapErr)...)
}

// headsOf adds to a commit the pull request's entries in the merge queue, whose
// checks follow the same decisions. An entry's verdict shows in the comment too.
func (w *Workers) headsOf(ctx context.Context, on target, head string) ([]string, error) {
	heads := []string{head}
	if group, err := w.Store.Group(ctx, on.Repository.ID, head); err != nil {
		return heads, err
	} else if group.Number == on.Number && group.PullHead != "" {
		heads = append(heads, group.PullHead)
	}
	live, err := w.Store.LiveGroupsOf(ctx, on.Repository.ID, on.Number)
	for _, group := range live {
		if group.Head != head {
			heads = append(heads, group.Head)
		}
	}
	return heads, err
}

func (w *Workers) publishComment(ctx context.Context, github *hub.Repo, number int, heads []string, overlaps []comment.Overlap) error {
	pull, err := w.Store.Pull(ctx, github.ID, number)
	if err != nil || !slices.Contains(heads, pull.Head) {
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
	if body, err = withQueueNote(ctx, w.Store.Queries, pull, body); err != nil {
		return err
	}
	return w.putComment(ctx, github, pull, run.ID, body)
}

// putComment asks GitHub nothing when the comment was last made to say this of this run.
func (w *Workers) putComment(ctx context.Context, github *hub.Repo, pull store.Pull, run, body string) error {
	content, err := digest([]string{run, body})
	if err != nil {
		return err
	}
	if last, err := w.Store.CommentContent(ctx, pull); err != nil || last == content {
		return err
	}
	if err := w.Store.SetCommentContent(ctx, pull, store.CommentUnsure); err != nil {
		return err
	}
	sent := time.Now()
	if pull.Comment, err = github.PutComment(ctx, pull.Number, pull.Comment, comment.Marker, body); err != nil {
		if err := bestEffort(ctx, "the comment", err); err != nil {
			return err
		}
		// The next publishing tries again, and no survey asks for one.
		return w.Store.SetCommentContent(ctx, pull, "")
	}
	return w.Store.Update(ctx, func(tx *store.Tx) error {
		return errors.Join(tx.SavePull(ctx, pull), tx.SetCommentContent(ctx, pull, content), tx.MarkPublished(ctx, run, sent))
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
