package hub

import (
	"context"
	"strings"

	"github.com/google/go-github/v62/github"
)

// PutComment makes the App's comment that holds marker read body, and returns
// its id. It tries the known id, then searches, and only then creates one.
func (r *Repo) PutComment(ctx context.Context, number int, known int64, marker, body string) (int64, error) {
	existing, err := r.ownComment(ctx, number, known, marker)
	if err != nil {
		return 0, err
	}
	switch {
	case existing == nil:
		existing, _, err = r.api.Issues.CreateComment(ctx, r.Owner, r.Name, number, &github.IssueComment{Body: &body})
	case strings.TrimSpace(existing.GetBody()) != strings.TrimSpace(body):
		_, _, err = r.api.Issues.EditComment(ctx, r.Owner, r.Name, existing.GetID(), &github.IssueComment{Body: &body})
		if notFound(err) && known != 0 {
			return r.PutComment(ctx, number, 0, marker, body)
		}
	}
	return existing.GetID(), err
}

func (r *Repo) ownComment(ctx context.Context, number int, known int64, marker string) (*github.IssueComment, error) {
	if known != 0 {
		if comment, _, err := r.api.Issues.GetComment(ctx, r.Owner, r.Name, known); !notFound(err) {
			return comment, err
		}
	}
	for comment, err := range pages(func(page github.ListOptions) ([]*github.IssueComment, *github.Response, error) {
		return r.api.Issues.ListComments(ctx, r.Owner, r.Name, number, &github.IssueListCommentsOptions{ListOptions: page})
	}) {
		if err != nil {
			return nil, err
		}
		if comment.GetUser().GetType() != "Bot" || !strings.Contains(comment.GetBody(), marker) {
			continue
		}
		login, err := r.ownLogin(ctx)
		if err != nil || comment.GetUser().GetLogin() == login {
			return comment, err
		}
	}
	return nil, nil
}

// React puts a reaction on a comment.
func (r *Repo) React(ctx context.Context, comment int64, reaction string) error {
	_, _, err := r.api.Reactions.CreateIssueCommentReaction(ctx, r.Owner, r.Name, comment, reaction)
	return err
}
