package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"lattice/judge/memo"
)

// ErrUnrelated means that two commits share no history.
var ErrUnrelated = errors.New("the branches share no history")

// Repo is a store of commits. It is safe for concurrent use.
type Repo struct {
	// Memo remembers what was worked out from its objects.
	Memo memo.Store

	git git
	// objects lists the folders that hold its objects.
	objects []string
	blobs   blobReader
	// temporary is removed on Close.
	temporary string
}

// Close ends the repository's background reader and removes its temporary files.
func (r *Repo) Close() error {
	r.blobs.stop()
	return os.RemoveAll(r.temporary)
}

// ReadFailed reports whether git has ever failed to give a file that is within the limits.
func (r *Repo) ReadFailed() bool { return r.blobs.failed.Load() }

// Resolve returns the id of the commit that a revision names.
func (r *Repo) Resolve(ctx context.Context, revision string) (string, error) {
	id, err := r.git.run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if answeredNo(err) {
		return "", fmt.Errorf("%q is not a branch or commit of this repository", revision)
	}
	return id, err
}

// MergeBase returns the best common ancestor of two commits.
func (r *Repo) MergeBase(ctx context.Context, base, head string) (string, error) {
	id, err := r.git.run(ctx, "merge-base", "--end-of-options", base, head)
	if answeredNo(err) {
		return "", ErrUnrelated
	}
	return id, err
}

// answeredNo tells git's exit 1, a negative answer, from its failures.
func answeredNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}
