package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Local is a user's own repository. Nothing is ever written to it: new objects
// go to a temporary folder.
type Local struct {
	*Repo
	// Root is the top of the working tree.
	Root  string
	index string
}

// OpenLocal opens the repository that holds dir.
func OpenLocal(ctx context.Context, dir string) (*Local, error) {
	output, err := userGit(dir).run(ctx, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-path", "objects", "--git-path", "index")
	if err != nil {
		return nil, fmt.Errorf("%s is not inside a git working tree: %w", dir, err)
	}
	paths := strings.Split(output, "\n")
	root, objects, index := paths[0], paths[1], paths[2]
	temporary, err := os.MkdirTemp("", "lattice-objects-")
	if err != nil {
		return nil, err
	}
	repo := &Repo{
		git:       userGit(root).with("GIT_OBJECT_DIRECTORY="+temporary, alternates([]string{objects})),
		objects:   []string{objects, temporary},
		temporary: temporary,
	}
	return &Local{Repo: repo, Root: root, index: index}, nil
}

// DefaultBranch names the branch that pull requests go to, preferring the
// remote's, which is what the App would use.
func (l *Local) DefaultBranch(ctx context.Context) (string, error) {
	if name, err := l.git.run(ctx, "symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD"); err == nil {
		return name, nil
	}
	configured, _ := l.git.run(ctx, "config", "--default=main", "init.defaultBranch")
	for _, prefix := range []string{"origin/", ""} {
		for _, name := range []string{configured, "main", "master", "trunk"} {
			if _, err := l.Resolve(ctx, prefix+name); err == nil {
				return prefix + name, nil
			}
		}
	}
	return "", errors.New("cannot tell the default branch: name it with --base")
}

// Branches lists the local and remote branches.
func (l *Local) Branches(ctx context.Context) ([]string, error) {
	output, err := l.git.run(ctx, "for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes")
	return strings.Fields(output), err
}

// Relative turns the name of an existing file into its path in a commit.
func (l *Local) Relative(file string) string {
	absolute, _ := filepath.Abs(file)
	resolved, _ := filepath.EvalSymlinks(absolute)
	if relative, err := filepath.Rel(l.Root, resolved); err == nil {
		return filepath.ToSlash(relative)
	}
	return file
}

// Snapshot returns HEAD, and a commit of the working tree with all that git
// does not ignore. The two are equal when nothing is uncommitted.
func (l *Local) Snapshot(ctx context.Context) (head, snapshot string, err error) {
	ids, err := l.git.run(ctx, "rev-parse", "HEAD", "HEAD^{tree}")
	if err != nil {
		return "", "", errors.New("this branch has no commit yet: commit once, then judge")
	}
	head, headTree, _ := strings.Cut(ids, "\n")

	tree, err := l.writeTree(ctx)
	if err != nil || tree == headTree {
		return head, head, err
	}
	parents := []string{head}
	// In the middle of a merge, the other side's work is not this author's.
	if merging, err := l.Resolve(ctx, "MERGE_HEAD"); err == nil {
		parents = append(parents, merging)
	}
	snapshot, err = l.commitTree(ctx, tree, "Uncommitted work", parents...)
	return head, snapshot, err
}

func (l *Local) commitTree(ctx context.Context, tree, message string, parents ...string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign"}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	author := l.git.with("GIT_AUTHOR_NAME=Lattice", "GIT_AUTHOR_EMAIL=lattice@localhost", "GIT_COMMITTER_NAME=Lattice", "GIT_COMMITTER_EMAIL=lattice@localhost")
	return author.feed(ctx, message+"\n", append(args, tree)...)
}

// WorkingTree lists all that git does not ignore. It needs no commit.
func (l *Local) WorkingTree(ctx context.Context) (*Tree, error) {
	tree, err := l.writeTree(ctx)
	if err != nil {
		return nil, err
	}
	return l.Tree(ctx, tree)
}

func (l *Local) indexCopy() string { return filepath.Join(l.temporary, "index") }

// staging runs git on the copy of the user's index.
func (l *Local) staging() git { return l.git.with("GIT_INDEX_FILE=" + l.indexCopy()) }

func (l *Local) writeTree(ctx context.Context) (string, error) {
	if err := copyIndex(l.index, l.indexCopy()); err != nil {
		return "", err
	}
	staging := l.staging()
	// A split index would put its shared part in the user's git folder.
	if _, err := staging.run(ctx, "-c", "core.splitIndex=false", "-c", "core.safecrlf=false", "add", "--all"); err != nil {
		return "", err
	}
	return staging.run(ctx, "-c", "core.splitIndex=false", "write-tree")
}

// copyIndex keeps the index's time, by which git notices a file that changed
// in the instant after it was staged.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, content, 0o600); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}
