package workspace

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Place is where a working tree and its git folder are.
type Place struct {
	Root string
	// CommonDir is the git folder that all the repository's worktrees share.
	CommonDir string
	// Branch is empty on a detached HEAD.
	Branch string
}

// Locate finds the working tree that holds dir, with one git process.
func Locate(ctx context.Context, dir string) (Place, error) {
	output, err := userGit(dir).run(ctx, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir", "--git-dir")
	if err != nil {
		return Place{}, fmt.Errorf("%s is not inside a git working tree: %w", dir, err)
	}
	paths := strings.Split(output, "\n")
	head, err := os.ReadFile(filepath.Join(paths[2], "HEAD"))
	_, branch, _ := strings.Cut(strings.TrimSpace(string(head)), "ref: refs/heads/")
	return Place{Root: paths[0], CommonDir: paths[1], Branch: branch}, err
}

// Amend returns a commit on top of another, in which some files have new content.
func (l *Local) Amend(ctx context.Context, commit string, files map[string][]byte) (string, error) {
	staging := l.git.with("GIT_INDEX_FILE=" + filepath.Join(l.temporary, "amended"))
	if _, err := staging.run(ctx, "-c", "core.splitIndex=false", "read-tree", commit); err != nil {
		return "", err
	}
	for file, content := range files {
		blob, err := l.git.feed(ctx, string(content), "-c", "core.safecrlf=false", "hash-object", "-w", "--stdin", "--path", file)
		if err != nil {
			return "", err
		}
		entry, err := staging.run(ctx, "ls-files", "--stage", "--", file)
		if err != nil {
			return "", err
		}
		mode, _, _ := strings.Cut(entry, " ")
		if _, err := staging.run(ctx, "-c", "core.splitIndex=false", "update-index", "--add", "--cacheinfo", cmp.Or(mode, "100644"), blob, file); err != nil {
			return "", err
		}
	}
	tree, err := staging.run(ctx, "-c", "core.splitIndex=false", "write-tree")
	if err != nil {
		return "", err
	}
	return l.commitTree(ctx, tree, "Uncommitted work", commit)
}

// Versions returns every content that a file has had, in all the history of a commit.
func (r *Repo) Versions(ctx context.Context, commit, file string) ([][]byte, error) {
	output, err := r.git.run(ctx, "rev-list", "--objects", "--full-history", "--end-of-options", commit, "--", file)
	if err != nil {
		return nil, err
	}
	var versions [][]byte
	for line := range strings.SplitSeq(output, "\n") {
		if blob, name, _ := strings.Cut(line, " "); name == file {
			content, err := r.blobs.read(r.git, blob)
			if err != nil {
				return nil, err
			}
			versions = append(versions, content)
		}
	}
	return versions, nil
}
