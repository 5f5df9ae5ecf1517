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

// decideGroup applies to an entry's report what people have said about its pull request.
func decideGroup(ctx context.Context, from store.Queries, pull store.Pull, group store.Group) error {
	approvals, err := from.Approvals(ctx, pull)
	if err != nil {
		return err
	}
	decisions := decisionsOn(pull, approvals, group.Report)
	borrowed, err := approvedAhead(ctx, from, pull, group)
	decisions.Approvals = append(decisions.Approvals, borrowed...)
	group.Report.Decide(decisions)
	return err
}

// approvedAhead clears the findings that come from the entries ahead, whose
// changes are in this commit too: those that the pull request alone does not
// have, and that were approved there word for word. Digests cannot tell, since
// each holds its own entry's change.
func approvedAhead(ctx context.Context, from store.Queries, pull store.Pull, group store.Group) (borrowed []evidence.Approval, _ error) {
	own, err := from.ShownRun(ctx, pull, time.Now())
	if err != nil || own.Report == nil || own.Head != group.PullHead {
		return nil, err
	}
	foreign := slices.DeleteFunc(slices.Clone(group.Report.Findings), func(f evidence.Finding) bool {
		return slices.ContainsFunc(own.Report.Findings, func(ours evidence.Finding) bool { return ours.ID == f.ID })
	})
	for _, number := range group.Ahead {
		theirs, err := decidedFindings(ctx, from, group.Repository, number)
		if err != nil {
			return nil, err
		}
		for _, f := range foreign {
			if i := slices.IndexFunc(theirs, func(t evidence.Finding) bool {
				return t.Approval != nil && t.ID == f.ID && t.Message == f.Message && t.Expected == f.Expected && t.Seen == f.Seen
			}); i >= 0 {
				approval := *theirs[i].Approval
				approval.Digest = f.Digest
				borrowed = append(borrowed, approval)
			}
		}
	}
	return borrowed, nil
}

// decidedFindings returns those of a pull request's last published run.
func decidedFindings(ctx context.Context, from store.Queries, repository int64, number int) ([]evidence.Finding, error) {
	pull, err := from.Pull(ctx, repository, number)
	if err != nil {
		return nil, err
	}
	shown, err := from.ShownRun(ctx, pull, time.Now())
	if err != nil || shown.Report == nil {
		return nil, err
	}
	err = decide(ctx, from, pull, shown.Report)
	return shown.Report.Findings, err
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
