package judge

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"lattice/judge/evidence"
	"lattice/judge/loop"
	"lattice/judge/memo"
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
	// CacheDir holds the checkouts, what makes the next run quicker, and the counts of retries.
	CacheDir string
	Retries  loop.Overrides
	// Amend has files to judge in place of the working tree's, by path: a step that is not yet taken.
	Amend map[string][]byte
	Preview
}

// RunLocal judges a working tree as the App would judge it once committed and
// pushed. The user's files and index stay as they are.
func RunLocal(ctx context.Context, local Local) (report evidence.Report, err error) {
	in := Input{
		RunID: localRunID(),
		Repo:  local.Repo.Repo, BaseRef: local.Base, Description: local.Description, Agent: local.Agent, Sandbox: local.Sandbox,
		CacheKey: fmt.Sprintf("%.8x", sha256.Sum256([]byte(local.Repo.Root))), Preview: &local.Preview,
	}
	in.Preview.Root = local.Repo.Root
	head, err := local.findCommits(ctx, &in)
	if err != nil {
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
	// A job that gates a merge may share its machine with other people's code.
	if !local.Final {
		kept := keptFor(filepath.Join(local.CacheDir, "kept"), in.CacheKey)
		in.Repo.Memo = memo.Store(filepath.Join(kept, "memo"))
		if filepath.Base(lock.Path()) == "0" {
			in.Preview.spare = workspace.Spare(filepath.Join(kept, "checkout"))
		}
	}

	var judged workspace.Summary
	var beside errgroup.Group
	beside.Go(func() (err error) {
		judged, err = local.Repo.Summary(ctx, in.Head)
		return err
	})
	report = Run(ctx, in)
	report.HeadSHA, report.Uncommitted = head, head != in.Head
	if err := beside.Wait(); err != nil {
		return report, err
	}
	return report, local.countRetries(in, judged, &report)
}

// localRuns counts the runs of this process, which may start several in a second.
var localRuns atomic.Int64

func localRunID() string {
	id := fmt.Sprintf("%s-%d", time.Now().UTC().Format("20060102T150405Z"), os.Getpid())
	if n := localRuns.Add(1); n > 1 {
		id += fmt.Sprint("-", n)
	}
	return id
}

// findCommits fills in what is judged against what, and returns the last real commit of it.
func (local Local) findCommits(ctx context.Context, in *Input) (head string, err error) {
	revision := cmp.Or(local.Head, "HEAD")
	var commit workspace.Summary
	var user string
	var lookups errgroup.Group
	var baseErr error
	lookups.Go(func() error {
		if in.BaseRef == "" {
			in.BaseRef, baseErr = local.Repo.DefaultBranch(ctx)
		}
		if baseErr == nil {
			in.Base, baseErr = local.Repo.Resolve(ctx, in.BaseRef)
		}
		return nil
	})
	lookups.Go(func() (err error) {
		in.Origin.Branch = local.Repo.Branch(ctx, revision)
		commit, err = local.Repo.Summary(ctx, revision)
		return err
	})
	if local.Head != "" || local.Final {
		head, err = local.Repo.Resolve(ctx, revision)
		in.Head = head
	} else if head, in.Head, err = local.Repo.Snapshot(ctx); head != in.Head {
		user = local.Repo.User(ctx)
	}
	if err == nil && local.Amend != nil {
		in.Head, err = local.Repo.Amend(ctx, in.Head, local.Amend)
	}
	lookupErr := lookups.Wait()
	in.Origin.Author = cmp.Or(user, commit.Author)
	return head, cmp.Or(err, lookupErr, baseErr)
}

// countRetries keeps a count only for the work in hand: a CI job, or a look at
// some other commit, is no attempt at it.
func (local Local) countRetries(in Input, judged workspace.Summary, report *evidence.Report) error {
	counter := loop.Local{Overrides: local.Retries, Partial: local.partial()}
	if !local.Final && local.Head == "" && local.Amend == nil {
		counter.File = filepath.Join(local.CacheDir, "retries", in.CacheKey, fmt.Sprintf("%.8x.json", sha256.Sum256([]byte(in.Origin.Branch))))
	}
	return counter.Settle(report, loop.Push{Content: judged.Tree, Subject: judged.Subject})
}
