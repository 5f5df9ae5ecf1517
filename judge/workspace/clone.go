package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
)

// Clone is a temporary copy of the tips of another repository's branches.
type Clone struct {
	*Repo
	// Default is the files of its default branch.
	Default *Tree
	// user runs git in the user's own repository.
	user git
}

// OpenClone copies a repository with the user's own access. A relative path starts at the folder root.
func OpenClone(ctx context.Context, root, url string) (*Clone, error) {
	user := userGit(root)
	for _, entry := range os.Environ() {
		for _, prefix := range []string{"GIT_SSH", "GIT_ASKPASS=", "GIT_AUTHOR_", "GIT_ALLOW_PROTOCOL="} {
			if strings.HasPrefix(entry, prefix) {
				user = user.with(entry)
			}
		}
	}
	dir, err := os.MkdirTemp("", "lattice-clone-")
	if err != nil {
		return nil, err
	}
	c := &Clone{Repo: &Repo{git: user.with("GIT_DIR=" + dir), temporary: dir}, user: user}
	if _, err := user.run(ctx, "clone", "--quiet", "--bare", "--template=", "--no-local", "--depth=1", "--no-single-branch", "--no-tags", "--", url, dir); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	tip, err := c.Resolve(ctx, "HEAD")
	if err != nil {
		return nil, errors.Join(errors.New("it has no commit on its default branch"), c.Close())
	}
	if c.Default, err = c.Tree(ctx, tip); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// Propose pushes a new branch, with one commit by the user that adds a file to
// the default branch. It leaves a branch that exists alone, and reports false.
func (c *Clone) Propose(ctx context.Context, branch, file, content, message string) (pushed bool, _ error) {
	ref := "refs/heads/" + branch
	if _, err := c.Resolve(ctx, ref); err == nil {
		return false, nil
	}
	author, err := c.user.run(ctx, "var", "GIT_AUTHOR_IDENT")
	if err != nil {
		return false, err
	}
	script := fmt.Sprintf("commit %s\ncommitter %s\ndata %d\n%s\nfrom %s\nM 100644 inline %q\ndata %d\n%s\n",
		ref, author, len(message), message, c.Default.Commit, file, len(content), content)
	if _, err := c.git.feed(ctx, script, "fast-import", "--quiet"); err != nil {
		return false, err
	}
	remote, err := c.git.run(ctx, "remote")
	if err == nil {
		_, err = c.git.run(ctx, "push", "--quiet", "--", remote, ref+":"+ref)
	}
	return err == nil, err
}
