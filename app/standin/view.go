package standin

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// PullView is what a reviewer sees of a pull request at one moment.
type PullView struct {
	Number  int
	Author  string
	Title   string
	Body    string
	Base    string
	HeadSHA string
	Draft   bool
	Closed  bool
	Merged  bool
	// Checks has the newest run of each name on the head commit.
	Checks   []CheckRun
	Comments []Comment
	Reviews  []Review
	Labels   []string
	// Reviewers and TeamReviewers have been asked for a review.
	Reviewers     []string
	TeamReviewers []string
}

// View takes a snapshot.
func (p *Pull) View() PullView { return read(p.repo.server, p.view) }

func (p *Pull) view() PullView {
	return PullView{
		Number: p.Number, Author: p.author, Title: p.title, Body: p.body, Base: p.base, HeadSHA: p.headSHA,
		Draft: p.draft, Closed: p.closed, Merged: p.mergeSHA != "",
		Checks: values(latest(p.repo.runsOn(p.headSHA))), Comments: values(p.comments), Reviews: slices.Clone(p.reviews),
		Labels: slices.Clone(p.labels), Reviewers: slices.Clone(p.reviewers), TeamReviewers: slices.Clone(p.teams),
	}
}

// Wait returns the first snapshot for which condition holds. Its error
// describes the last snapshot.
func (p *Pull) Wait(ctx context.Context, condition func(PullView) bool) (view PullView, err error) {
	err = p.repo.server.Wait(ctx, func() bool {
		view = p.View()
		return condition(view)
	})
	if err != nil {
		err = fmt.Errorf("waiting on %s: %w", p.View(), err)
	}
	return view, err
}

// WaitCheck returns the newest run of that name on the head, once it is completed.
func (p *Pull) WaitCheck(ctx context.Context, name string) (CheckRun, error) {
	return p.WaitCheckAfter(ctx, name, 0)
}

// WaitCheckAfter is WaitCheck for a run created after the one with that id, as by a re-run.
func (p *Pull) WaitCheckAfter(ctx context.Context, name string, runID int64) (CheckRun, error) {
	view, err := p.Wait(ctx, func(v PullView) bool { return v.Check(name).ID > runID && v.Check(name).Completed() })
	return view.Check(name), err
}

// Check returns the named check, or the zero value when there is none.
func (v PullView) Check(name string) CheckRun {
	return find(v.Checks, func(run CheckRun) bool { return run.Name == name })
}

// Comment returns the comment with that id, or the zero value when there is none.
func (v PullView) Comment(id int64) Comment {
	return find(v.Comments, func(c Comment) bool { return c.ID == id })
}

// AppComments lists the comments that the App wrote, oldest first.
func (v PullView) AppComments() []Comment {
	return filter(v.Comments, func(c Comment) bool { return c.Author == BotLogin })
}

// String sums up the snapshot in one line.
func (v PullView) String() string {
	checks := each(v.Checks, func(run CheckRun) string { return fmt.Sprintf("%s: %s %q", run.Name, run.State(), run.Title) })
	return fmt.Sprintf("#%d at %.7s (checks [%s], %d comments by the App, labels %v)",
		v.Number, v.HeadSHA, strings.Join(checks, "; "), len(v.AppComments()), v.Labels)
}
