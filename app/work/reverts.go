package work

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"
	"github.com/riverqueue/river"

	"lattice/app/history"
	"lattice/app/hub"
	"lattice/judge"
	"lattice/judge/evidence"
	"lattice/webhook"
)

var (
	// revertsPull is the description that GitHub's Revert button writes.
	revertsPull = regexp.MustCompile(`(?im)^Reverts ([\w.-]+/[\w.-]+)?#(\d{1,9})\b`)
	// revertsCommit is the line that git revert writes.
	revertsCommit = regexp.MustCompile(`(?m)^This reverts commit ([0-9a-f]{7,64})\b`)
	// reapplies is the subject of a revert of a revert, which finds no fault with anything.
	reapplies = regexp.MustCompile(`^(Reapply "|Revert "Revert ")`)
)

// revertJob looks for reverts in a merged pull request's description, or else
// in the messages of a push to the default branch.
type revertJob struct {
	target
	Push *webhook.Push `json:"push,omitempty"`
}

func (revertJob) Kind() string { return "revert" }
func (revertJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: queueFetch, Priority: background, MaxAttempts: 30}
}

func (w *Workers) linkReverts(ctx context.Context, job *river.Job[revertJob]) error {
	repo := w.GitHub.Repo(job.Args.Repository)
	if job.Args.Push != nil {
		return w.linkRevertedCommits(ctx, repo, job.Args.Push)
	}
	revert, err := repo.Pull(ctx, job.Args.Number)
	if err != nil || reapplies.MatchString(revert.GetTitle()) {
		return err
	}
	for _, match := range revertsPull.FindAllStringSubmatch(revert.GetBody(), -1) {
		if match[1] != "" && !strings.EqualFold(match[1], repo.Owner+"/"+repo.Name) {
			continue
		}
		number, _ := strconv.Atoi(match[2])
		original, err := repo.Pull(ctx, number)
		if hub.Refused(err) {
			continue
		} else if err != nil {
			return err
		}
		// A revert that is merged into some other branch has undone nothing yet.
		if into := revert.GetBase(); into.GetRef() != original.GetBase().GetRef() && into.GetRef() != into.GetRepo().GetDefaultBranch() {
			continue
		}
		if err := w.linkRevert(ctx, repo.ID, original, fmt.Sprintf("#%d", revert.GetNumber())); err != nil {
			return err
		}
	}
	return nil
}

func (w *Workers) linkRevertedCommits(ctx context.Context, repo *hub.Repo, push *webhook.Push) error {
	if runs, err := w.Store.History.Runs(ctx, runsOf(repo.ID, 0), history.Page{Size: 1}); err != nil || len(runs.Runs) == 0 {
		return err
	}
	details, err := repo.Details(ctx)
	if err != nil {
		return err
	}
	var reverted map[string]string
	err = w.withCommits(ctx, repo.Repository, details.GetCloneURL(), judge.Input{BaseRef: push.Branch, Head: push.After}, func(input judge.Input) (err error) {
		reverted, err = revertedBy(ctx, input, push)
		return err
	})
	if err != nil && !errors.Is(err, errNoManifest) {
		return err
	}
	for commit, subject := range reverted {
		originals, err := repo.PullsWith(ctx, commit)
		if err := bestEffort(ctx, "to name a commit's pull requests", err); err != nil {
			return err
		}
		for _, original := range originals {
			if err := w.linkRevert(ctx, repo.ID, original, "the commit "+subject); err != nil {
				return err
			}
		}
	}
	return nil
}

// revertedBy maps the commits that a push reverts to the subjects of their reverts.
func revertedBy(ctx context.Context, input judge.Input, push *webhook.Push) (map[string]string, error) {
	if _, err := input.Repo.Resolve(ctx, push.Before); err != nil {
		return nil, ctx.Err() // A forced push took it away.
	}
	messages, err := input.Repo.Messages(ctx, push.Before, push.After)
	reverted := map[string]string{}
	for _, message := range messages {
		subject, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
		if reapplies.MatchString(subject) {
			continue
		}
		for _, match := range revertsCommit.FindAllStringSubmatch(message, -1) {
			// A commit that came and went within the push was never on the branch.
			if commit, err := input.Repo.Resolve(ctx, match[1]); err == nil {
				if shared, err := input.Repo.MergeBase(ctx, commit, push.Before); err == nil && shared == commit {
					reverted[commit] = fmt.Sprintf("%.200s", subject)
				}
			}
		}
	}
	return reverted, errors.Join(err, ctx.Err())
}

func runsOf(repository int64, pull int) history.RunFilter {
	return history.RunFilter{Filter: history.Filter{Repositories: []int64{repository}}, PullRequest: pull}
}

// linkRevert blames the last run of the commit that was merged, if it passed. A
// pull request that was merged against its verdict did not escape the judge.
func (w *Workers) linkRevert(ctx context.Context, repository int64, original *github.PullRequest, by string) error {
	if original.MergedAt == nil {
		return nil
	}
	list, err := w.Store.History.Runs(ctx, runsOf(repository, original.GetNumber()), history.Page{})
	i := slices.IndexFunc(list.Runs, func(run history.Summary) bool {
		return run.Head == original.GetHead().GetSHA() && run.Source == history.FromService
	})
	if err != nil || i < 0 || list.Runs[i].Verdict != evidence.VerdictPass {
		return err
	}
	run, err := w.Store.History.Run(ctx, []int64{repository}, list.Runs[i].ID)
	if err != nil {
		return err
	}
	event := history.Event{Type: history.EscapedDefect, Severity: "medium", Source: "revert", Summary: fmt.Sprintf("#%d was reverted by %s", original.GetNumber(), by)}
	// One id for each run, since a revert can be seen as a pull request and as a commit.
	return w.Store.History.Link(ctx, history.NewOutcome("revert-"+run.Report.RunID, time.Now(), run, event))
}
