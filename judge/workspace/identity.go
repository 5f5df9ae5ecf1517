package workspace

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
)

// Summary is what a commit says of itself.
type Summary struct{ Tree, Author, Subject string }

// Summary reads one commit.
func (r *Repo) Summary(ctx context.Context, commit string) (Summary, error) {
	output, err := r.git.run(ctx, "rev-list", "--max-count=1", "--no-commit-header", "--format=%T%n%an%n%s", "--end-of-options", commit, "--")
	var summary Summary
	summary.Tree, output, _ = strings.Cut(output, "\n")
	summary.Author, summary.Subject, _ = strings.Cut(output, "\n")
	return summary, err
}

// Commits lists the newest commits that head has and base lacks.
func (r *Repo) Commits(ctx context.Context, base, head string, limit int) ([]string, error) {
	output, err := r.git.run(ctx, "rev-list", "--max-count="+strconv.Itoa(limit), "--end-of-options", base+".."+head, "--")
	return strings.Fields(output), err
}

// ChangeID identifies the difference between two commits, and so survives a
// squash, and a rebase over other files. It is empty when they do not differ.
func (r *Repo) ChangeID(ctx context.Context, from, to string) (string, error) {
	output, err := r.git.run(ctx, "diff-tree", "-r", "-z", "--no-renames", "--end-of-options", from, to)
	if output == "" {
		return "", err
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(output))), err
}

// Branch returns the branch that a revision names, or nothing for a bare commit.
func (l *Local) Branch(ctx context.Context, revision string) string {
	name, _ := l.git.run(ctx, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", revision)
	if branch, ok := strings.CutPrefix(name, "refs/heads/"); ok {
		return branch
	}
	return ""
}

// User is the name that the user commits under, if git has been told it.
func (l *Local) User(ctx context.Context) string {
	name, _ := l.git.run(ctx, "config", "user.name")
	return name
}
