package judge

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"lattice/judge/evidence"
	"lattice/judge/loop"
	"lattice/judge/sandbox"
	"lattice/judge/workspace"
)

// Local is a request to judge the work in a user's own repository.
type Local struct {
	Repo *workspace.Local
	// Base is a branch or commit. It defaults to the default branch.
	Base string
	// Head is a commit to judge in place of the working tree. A Final run defaults to HEAD.
	Head        string
	Description string
	Agent       string
	Sandbox     sandbox.Sandbox
	// CacheDir holds the checkouts while they are in use, and the counts of retries.
	CacheDir string
	Retries  loop.Overrides
	Preview
}

// RunLocal judges a working tree as the App would judge it once committed and
// pushed. The user's files and index stay as they are.
func RunLocal(ctx context.Context, local Local) (report evidence.Report, err error) {
	in := Input{
		RunID: fmt.Sprintf("%s-%d", time.Now().UTC().Format("20060102T150405Z"), os.Getpid()),
		Repo:  local.Repo.Repo, BaseRef: local.Base, Description: local.Description, Agent: local.Agent, Sandbox: local.Sandbox,
		CacheKey: fmt.Sprintf("%.8x", sha256.Sum256([]byte(local.Repo.Root))), Preview: &local.Preview,
	}
	in.Preview.Root = local.Repo.Root
	var head string
	if local.Head != "" || local.Final {
		head, err = local.Repo.Resolve(ctx, cmp.Or(local.Head, "HEAD"))
		in.Head = head
	} else {
		head, in.Head, err = local.Repo.Snapshot(ctx)
	}
	if err != nil {
		return report, err
	}
	commit, err := local.Repo.Summary(ctx, head)
	if err != nil {
		return report, err
	}
	in.Origin = evidence.Origin{Branch: local.Repo.Branch(ctx, cmp.Or(local.Head, "HEAD")), Author: commit.Author}
	if head != in.Head {
		in.Origin.Author = cmp.Or(local.Repo.User(ctx), commit.Author)
	}
	if in.BaseRef == "" {
		if in.BaseRef, err = local.Repo.DefaultBranch(ctx); err != nil {
			return report, err
		}
	}
	if in.Base, err = local.Repo.Resolve(ctx, in.BaseRef); err != nil {
		return report, err
	}
	lock, err := claimWorkDir(filepath.Join(local.CacheDir, "checkouts", in.CacheKey))
	if err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	in.WorkDir = lock.Path() + ".run"
	// A run that was killed leaves its checkout behind.
	if err := workspace.RemoveAll(in.WorkDir); err != nil {
		return report, err
	}

	report = Run(ctx, in)
	report.HeadSHA, report.Uncommitted = head, head != in.Head
	return report, local.countRetries(ctx, in, &report)
}

// countRetries keeps a count only for the work in hand: a CI job, or a look at
// some other commit, is no attempt at it.
func (local Local) countRetries(ctx context.Context, in Input, report *evidence.Report) error {
	judged, err := local.Repo.Summary(ctx, in.Head)
	if err != nil {
		return err
	}
	counter := loop.Local{Overrides: local.Retries, Partial: local.partial()}
	if !local.Final && local.Head == "" {
		counter.File = filepath.Join(local.CacheDir, "retries", in.CacheKey, fmt.Sprintf("%.8x.json", sha256.Sum256([]byte(in.Origin.Branch))))
	}
	return counter.Settle(report, loop.Push{Content: judged.Tree, Subject: judged.Subject})
}

// claimWorkDir takes the first free slot. Runs of one repository thus share a
// path, which Go's build cache is keyed on, unless they overlap.
func claimWorkDir(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	// Test runners report real paths, which must match the checkout's.
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	for slot := 0; ; slot++ {
		lock := flock.New(filepath.Join(dir, strconv.Itoa(slot)))
		if locked, err := lock.TryLock(); err != nil || locked {
			return lock, err
		}
	}
}
