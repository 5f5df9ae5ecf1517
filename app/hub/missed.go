package hub

import (
	"context"
	"errors"
	"iter"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/google/go-github/v62/github"

	"lattice/webhook"
)

const (
	// redeliveryWindow is github.com's. Enterprise Server's is longer.
	redeliveryWindow = 3 * 24 * time.Hour
	maxDeliveryPages = 20
)

func (a *App) itself() *github.Client { return a.Repo(webhook.Repository{}).asApp }

// Installations lists where the App is installed.
func (a *App) Installations(ctx context.Context) iter.Seq2[*github.Installation, error] {
	return pages(func(page github.ListOptions) ([]*github.Installation, *github.Response, error) {
		return a.itself().Apps.ListInstallations(ctx, &page)
	})
}

// Repositories lists those of one installation.
func (a *App) Repositories(ctx context.Context, installation int64) iter.Seq2[*github.Repository, error] {
	return repositories(func(page *github.ListOptions) (*github.ListRepositories, *github.Response, error) {
		return a.Repo(webhook.Repository{Installation: installation}).api.Apps.ListRepos(ctx, page)
	})
}

// FailedDeliveries lists the failed attempts that can be made again, newest first.
func (a *App) FailedDeliveries(ctx context.Context) ([]*github.HookDelivery, error) {
	var failed []*github.HookDelivery
	query := url.Values{"per_page": {"100"}, "status": {"failure"}}
	for range maxDeliveryPages {
		page, response, err := getJSON[[]*github.HookDelivery](ctx, a.itself(), "app/hook/deliveries?"+query.Encode())
		if err != nil {
			return nil, err
		}
		for _, attempt := range page {
			if time.Since(attempt.GetDeliveredAt().Time) > redeliveryWindow {
				return failed, nil
			}
			// An older Enterprise Server has no such filter.
			if attempt.GetStatusCode()/100 != http.StatusOK/100 {
				failed = append(failed, attempt)
			}
		}
		if response.Cursor == "" {
			break
		}
		query.Set("cursor", response.Cursor)
	}
	return failed, nil
}

// Redeliver asks GitHub to make a failed attempt again.
func (a *App) Redeliver(ctx context.Context, attempt int64) error {
	_, _, err := a.itself().Apps.RedeliverHookDelivery(ctx, attempt)
	if _, accepted := errors.AsType[*github.AcceptedError](err); accepted {
		return nil
	}
	return err
}

// Requests lists, oldest first, what a pull request's comments and perhaps its
// reviews have asked for since a time.
func (r *Repo) Requests(ctx context.Context, number int, since time.Time, withReviews bool) ([]*webhook.Request, error) {
	var requests []*webhook.Request
	add := func(request *webhook.Request, written github.Timestamp) {
		if request != nil && written.After(since) {
			requests = append(requests, request)
		}
	}
	for comment, err := range pages(func(page github.ListOptions) ([]*github.IssueComment, *github.Response, error) {
		return r.api.Issues.ListComments(ctx, r.Owner, r.Name, number, &github.IssueListCommentsOptions{Since: new(since.UTC()), ListOptions: page})
	}) {
		if err != nil {
			return nil, err
		}
		// Anyone with write access can edit a command into someone else's comment.
		if comment.GetUpdatedAt().Equal(comment.GetCreatedAt()) {
			add(webhook.Commented(number, comment, time.Now()), comment.GetCreatedAt())
		}
	}
	if !withReviews {
		return requests, nil
	}
	for review, err := range pages(func(page github.ListOptions) ([]*github.PullRequestReview, *github.Response, error) {
		return r.api.PullRequests.ListReviews(ctx, r.Owner, r.Name, number, &page)
	}) {
		if err != nil {
			return nil, err
		}
		add(webhook.Reviewed(number, review, time.Now()), review.GetSubmittedAt())
	}
	slices.SortStableFunc(requests, func(a, b *webhook.Request) int { return a.At.Compare(b.At) })
	return requests, nil
}
