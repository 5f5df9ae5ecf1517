package work

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"lattice/app/store"
	"lattice/comment"
	"lattice/comment/markdown"
	"lattice/judge/evidence"
)

// maxAhead is the most entries that a merge queue builds at once.
const maxAhead = 100

// decideGroup applies to an entry's report what people have said about its pull
// request. A finding that the pull request did not bring may have been approved
// on an entry ahead, whose change is in this commit too.
func decideGroup(ctx context.Context, from store.Queries, pull store.Pull, group store.Group) error {
	approvals, err := from.Approvals(ctx, pull)
	if err != nil {
		return err
	}
	decisions := decisionsOn(pull, approvals, group.Report)
	own, err := from.ShownRun(ctx, pull, time.Now())
	if err != nil {
		return err
	}
	ahead, err := approvedAhead(ctx, from, group)
	if own.Report != nil {
		decisions.Approvals = append(decisions.Approvals, slices.DeleteFunc(ahead, func(a evidence.Approval) bool {
			return slices.ContainsFunc(own.Report.Findings, func(f evidence.Finding) bool { return f.Digest == a.Digest })
		})...)
	}
	group.Report.Decide(decisions)
	return err
}

// approvedAhead lists the approvals of the entries that were ahead of one when it joined the queue.
func approvedAhead(ctx context.Context, from store.Queries, group store.Group) (all []evidence.Approval, _ error) {
	start := group.Start
	for range maxAhead {
		ahead, err := from.Group(ctx, group.Repository, start)
		if err != nil || ahead.Number == 0 || !ahead.Live && ahead.EndedAt.Before(group.QueuedAt) {
			return all, err
		}
		pull, err := from.Pull(ctx, group.Repository, ahead.Number)
		if err != nil {
			return nil, err
		}
		approvals, err := from.Approvals(ctx, pull)
		if err != nil {
			return nil, err
		}
		all, start = append(all, decisionsOn(pull, approvals, group.Report).Approvals...), ahead.Start
	}
	return all, nil
}

// withQueueNote opens a pull request's comment with the reason why its present
// head failed in the merge queue. The note fits in what the comment leaves of GitHub's limit.
func withQueueNote(ctx context.Context, from store.Queries, pull store.Pull, body string) (string, error) {
	group, err := from.LastGroup(ctx, pull)
	if err != nil || group.State != store.Judged || group.PullHead != pull.Head {
		return body, err
	}
	if err := decideGroup(ctx, from, pull, group); err != nil || group.Report.Verdict == evidence.VerdictPass {
		return body, err
	}
	const maxComment, headlineBytes = 65_536, 250
	link := fmt.Sprintf("\n> **[Did not pass in the merge queue](%s/commit/%s/checks).** ", pull.RepoURL, group.Head)
	advice := "\n> The result below is of this branch alone. Bring it up to date with the base to see the same here.\n"
	if group.Report.Error != nil || group.Report.Escalation != nil {
		advice = "\n"
	}
	note := link + markdown.Text(group.Report.Headline, headlineBytes) + advice
	if len(body)+len(note) > maxComment {
		note = link + advice
	}
	return strings.Replace(body, comment.Marker, comment.Marker+note, 1), nil
}
