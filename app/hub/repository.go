package hub

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-github/v62/github"

	"lattice/judge/manifest"
)

// Details returns the repository's default branch and clone URL, among others.
func (r *Repo) Details(ctx context.Context) (*github.Repository, error) {
	repository, _, err := r.api.Repositories.Get(ctx, r.Owner, r.Name)
	return repository, err
}

// ManifestID returns the blob id of the manifest at a branch or commit, or
// nothing when there is none. A ref that GitHub does not know yet is an error.
func (r *Repo) ManifestID(ctx context.Context, ref string) (string, error) {
	file, _, _, err := r.api.Repositories.GetContents(ctx, r.Owner, r.Name, manifest.Path, &github.RepositoryContentGetOptions{Ref: ref})
	// Both are 404, and only the message tells them apart.
	var refusal *github.ErrorResponse
	if errors.As(err, &refusal) && notFound(err) && refusal.Message == "Not Found" {
		return "", nil
	}
	return file.GetSHA(), err
}

// CanWrite reports whether a user has write access. A refusal to say is a no.
func (r *Repo) CanWrite(ctx context.Context, login string) (bool, error) {
	level, _, err := r.api.Repositories.GetPermissionLevel(ctx, r.Owner, r.Name, login)
	if Refused(err) {
		return false, nil
	}
	return level.GetPermission() == "write" || level.GetPermission() == "admin", err
}

// Pull reads a pull request.
func (r *Repo) Pull(ctx context.Context, number int) (*github.PullRequest, error) {
	pull, _, err := r.api.PullRequests.Get(ctx, r.Owner, r.Name, number)
	return pull, err
}

// OpenPulls lists the open pull requests into a branch, or into any if base is empty.
func (r *Repo) OpenPulls(ctx context.Context, base string) ([]*github.PullRequest, error) {
	var pulls []*github.PullRequest
	for pull, err := range pages(func(page github.ListOptions) ([]*github.PullRequest, *github.Response, error) {
		return r.api.PullRequests.List(ctx, r.Owner, r.Name, &github.PullRequestListOptions{State: "open", Base: base, ListOptions: page})
	}) {
		if err != nil {
			return nil, err
		}
		pulls = append(pulls, pull)
	}
	return pulls, nil
}

// SetLabel adds a label to a pull request, or takes it off, unless that is already so.
func (r *Repo) SetLabel(ctx context.Context, number int, label string, present bool) error {
	pull, err := r.Pull(ctx, number)
	if err != nil || present == slices.ContainsFunc(pull.Labels, func(l *github.Label) bool { return strings.EqualFold(l.GetName(), label) }) {
		return err
	}
	if present {
		return r.addLabel(ctx, number, label)
	}
	if _, err := r.api.Issues.RemoveLabelForIssue(ctx, r.Owner, r.Name, number, label); !notFound(err) {
		return err
	}
	return nil
}

// addLabel sends an object, as GitHub's description asks. go-github sends a bare list.
func (r *Repo) addLabel(ctx context.Context, number int, label string) error {
	path := fmt.Sprintf("repos/%s/%s/issues/%d/labels", r.Owner, r.Name, number)
	request, err := r.api.NewRequest(http.MethodPost, path, github.IssueRequest{Labels: &[]string{label}})
	if err != nil {
		return err
	}
	_, err = r.api.Do(ctx, request, nil)
	return err
}

// RequestReview asks a user, or an organisation/team, to review a pull request, unless they have been asked.
func (r *Repo) RequestReview(ctx context.Context, pull *github.PullRequest, reviewer string) error {
	request := github.ReviewersRequest{Reviewers: []string{reviewer}}
	asked := slices.ContainsFunc(pull.RequestedReviewers, func(u *github.User) bool { return strings.EqualFold(u.GetLogin(), reviewer) })
	if _, team, isTeam := strings.Cut(reviewer, "/"); isTeam {
		request = github.ReviewersRequest{TeamReviewers: []string{team}}
		asked = slices.ContainsFunc(pull.RequestedTeams, func(t *github.Team) bool { return strings.EqualFold(t.GetSlug(), team) })
	}
	if asked {
		return nil
	}
	_, _, err := r.api.PullRequests.RequestReviewers(ctx, r.Owner, r.Name, pull.GetNumber(), request)
	return err
}
