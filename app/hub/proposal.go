package hub

import (
	"context"
	"errors"

	"github.com/google/go-github/v62/github"

	"lattice/judge/manifest"
)

// ErrReadOnly means that the installation was not granted write access to contents.
var ErrReadOnly = errors.New("the App has no write access to contents")

// Proposal is a pull request that adds one file. Its branch identifies it.
type Proposal struct {
	Base, Branch  string
	File, Content string
	Title, Body   string
}

// Manifest returns a branch's manifest.
func (r *Repo) Manifest(ctx context.Context, branch string) ([]byte, error) {
	file, _, _, err := r.api.Repositories.GetContents(ctx, r.Owner, r.Name, manifest.Path, &github.RepositoryContentGetOptions{Ref: "refs/heads/" + branch})
	if err != nil || file == nil {
		return nil, err
	}
	content, err := file.GetContent()
	return []byte(content), err
}

// Propose opens a pull request, unless its branch has had one. Each step finds
// what an earlier attempt has done.
func (r *Repo) Propose(ctx context.Context, p Proposal) (*github.PullRequest, error) {
	earlier, _, err := r.api.PullRequests.List(ctx, r.Owner, r.Name, &github.PullRequestListOptions{State: "all", Head: r.Owner + ":" + p.Branch})
	if err != nil {
		return nil, err
	} else if len(earlier) > 0 {
		return earlier[0], nil
	}
	// A new token knows of a permission that was granted a moment ago.
	writer := r.narrowLease("write")
	_, err = writer.current(ctx)
	if refusal, refused := errors.AsType[tokenError](err); refused && Invalid(refusal.cause) {
		return nil, ErrReadOnly
	} else if err != nil {
		return nil, err
	}
	client := r.app.client(tokenTransport{r.app, r.installed.gate, writer})
	err = r.commit(ctx, client, p)
	_, revokeErr := client.Apps.RevokeInstallationToken(context.WithoutCancel(ctx))
	if err := errors.Join(err, revokeErr); err != nil {
		return nil, err
	}
	pull, _, err := r.api.PullRequests.Create(ctx, r.Owner, r.Name, &github.NewPullRequest{Title: &p.Title, Body: &p.Body, Base: &p.Base, Head: &p.Branch})
	return pull, err
}

func (r *Repo) commit(ctx context.Context, writer *github.Client, p Proposal) error {
	ref := "refs/heads/" + p.Branch
	_, _, err := writer.Git.GetRef(ctx, r.Owner, r.Name, ref)
	if notFound(err) {
		var base *github.Reference
		if base, _, err = writer.Git.GetRef(ctx, r.Owner, r.Name, "refs/heads/"+p.Base); err == nil {
			_, _, err = writer.Git.CreateRef(ctx, r.Owner, r.Name, &github.Reference{Ref: &ref, Object: base.GetObject()})
		}
	}
	if err != nil {
		return err
	}
	if _, _, _, err := writer.Repositories.GetContents(ctx, r.Owner, r.Name, p.File, &github.RepositoryContentGetOptions{Ref: ref}); !notFound(err) {
		return err
	}
	// Unlike GetContents, CreateFile does not escape the path.
	_, _, err = writer.Repositories.CreateFile(ctx, r.Owner, r.Name, escaped(p.File), &github.RepositoryContentFileOptions{Message: &p.Title, Content: []byte(p.Content), Branch: &p.Branch})
	return err
}
