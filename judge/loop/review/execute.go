package review

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"

	"lattice/judge/gate"
	"lattice/judge/sandbox"
	"lattice/judge/workspace"
)

const (
	packageFile = "review-package.json"
	logFile     = "review.log"
)

// execute runs the reviewer in a session of its own, on a checkout of the base:
// the change reaches it as text alone. The answer comes back through the
// session's pipe, and never lies in a file.
func (r Request) execute(ctx context.Context, pack []byte) (execution gate.Execution, answer []byte, err error) {
	defer func() { err = errors.Join(err, workspace.RemoveAll(r.Dir)) }()
	dirs := sandbox.Workspace{Checkout: filepath.Join(r.Dir, "repo"), Scratch: filepath.Join(r.Dir, "scratch"), CacheKey: r.CacheKey, Image: r.Image}
	if err := os.MkdirAll(dirs.Scratch, 0o755); err != nil {
		return execution, nil, err
	}
	base := r.Change.Base.Commit
	if err := errors.Join(
		os.WriteFile(filepath.Join(dirs.Scratch, packageFile), pack, 0o644),
		r.Repo.Checkout(ctx, workspace.Checkout{Dir: dirs.Checkout, Tree: r.Change.Base, MergeBase: base, SelfContained: r.Sandbox.Isolated()}),
	); err != nil {
		return execution, nil, err
	}
	session, err := r.Sandbox.Open(ctx, dirs)
	if err != nil {
		return execution, nil, err
	}
	defer func() { err = errors.Join(err, session.Close()) }()

	view, output := session.View(), new(capped)
	env := []string{
		"PROJECT_ROOT=" + view.Checkout,
		"LATTICE_REVIEW_PACKAGE=" + path.Join(view.Scratch, packageFile), "LATTICE_REVIEW_LOG=" + path.Join(view.Scratch, logFile),
	}
	execution.Exit, err = session.Run(ctx, sandbox.Command{
		Script: `exec <"$LATTICE_REVIEW_PACKAGE" 2>"$LATTICE_REVIEW_LOG"; ` + r.Command.Run, Env: env, Timeout: r.Command.Timeout, Output: output,
	})
	if err != nil {
		return execution, nil, err
	}
	// Reading it from inside keeps a link in its place from reaching the host's files.
	var log strings.Builder
	_, err = session.Run(ctx, sandbox.Command{Script: `tail -c 8192 "$LATTICE_REVIEW_LOG"`, Env: env, Timeout: r.Command.Timeout, Output: &log})
	execution.Output = log.String()
	return execution, output.kept, err
}

// capped keeps enough of an answer to tell that it is too long.
type capped struct{ kept []byte }

func (c *capped) Write(p []byte) (int, error) {
	c.kept = append(c.kept, p[:min(len(p), maxAnswerBytes+1-len(c.kept))]...)
	return len(p), nil
}
