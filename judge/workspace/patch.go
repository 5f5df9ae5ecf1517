package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
)

// Patch returns the unified diff between two commits, or ErrTooLarge past limit bytes.
func (r *Repo) Patch(ctx context.Context, from, to string, limit int64) (string, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	args := []string{"-c", "core.quotePath=false", "diff-tree", "--patch", "--find-renames", "--no-color", "--no-ext-diff", "--no-textconv", "--end-of-options", from, to}
	var stderr bytes.Buffer
	cmd := r.git.command(ctx, args...)
	cmd.Stderr = &stderr
	output, err := cmd.StdoutPipe()
	if err != nil {
		return "", err
	}
	if err := cmd.Start(); err != nil {
		return "", gitError(args, &stderr, err)
	}
	patch, err := io.ReadAll(io.LimitReader(output, limit+1))
	if int64(len(patch)) > limit {
		cancel()
		_ = cmd.Wait()
		return "", fmt.Errorf("the diff is %w: the limit is %s", ErrTooLarge, humanize.IBytes(uint64(limit)))
	}
	if err := errors.Join(err, cmd.Wait()); err != nil {
		return "", gitError(args, &stderr, err)
	}
	return string(patch), nil
}
