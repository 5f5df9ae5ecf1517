package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Checkout describes a working copy to make.
type Checkout struct {
	Dir  string
	Tree *Tree
	// MergeBase is where its history ends. It is also origin/<BaseRef>, so that
	// commands can diff against the base.
	MergeBase string
	BaseRef   string
	// SelfContained copies the objects, for commands that must not see the repository.
	SelfContained bool
	// Spare, if set, may hold an earlier checkout to start from.
	Spare Spare
}

// Checkout makes a working copy with a git folder of its own. Once commands
// have run there, git must never be run in it from outside the sandbox.
func (r *Repo) Checkout(ctx context.Context, c Checkout) error {
	if c.Spare == "" {
		return r.checkout(ctx, c)
	}
	if !c.Spare.take(c.Dir, c.Tree) || r.checkout(ctx, c) != nil {
		if err := errors.Join(RemoveAll(c.Dir), r.checkout(ctx, c)); err != nil {
			return err
		}
	}
	return c.Spare.note(c.Dir, c.Tree)
}

func (r *Repo) checkout(ctx context.Context, c Checkout) error {
	if err := os.MkdirAll(c.Dir, 0o755); err != nil {
		return err
	}
	format := "sha1"
	if len(c.Tree.Commit) == 2*sha256.Size {
		format = "sha256"
	}
	inside := plainGit(c.Dir)
	if _, err := inside.run(ctx, "init", "--quiet", "--template=", "--object-format="+format); err != nil {
		return err
	}
	inside = inside.with(alternates(r.objects))

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		_, err := inside.run(ctx, "-c", "checkout.workers=0", "read-tree", "--reset", "-u", c.Tree.Commit)
		return err
	})
	group.Go(func() error { return r.giveHistory(ctx, inside, c) })
	return group.Wait()
}

func (r *Repo) giveHistory(ctx context.Context, inside git, c Checkout) error {
	walked, err := r.git.run(ctx, "rev-list", "--boundary", c.MergeBase+".."+c.Tree.Commit)
	if err != nil {
		return err
	}
	shallow := c.MergeBase + "\n"
	for line := range strings.Lines(walked + "\n") {
		if boundary, ok := strings.CutPrefix(line, "-"); ok {
			shallow += boundary
		}
	}
	files := map[string]string{"shallow": shallow, "HEAD": c.Tree.Commit + "\n"}
	if ref := "refs/remotes/origin/" + strings.TrimPrefix(c.BaseRef, "origin/"); c.BaseRef != "" {
		if _, err := r.git.run(ctx, "check-ref-format", ref); err == nil {
			files["packed-refs"] = c.MergeBase + " " + ref + "\n"
		}
	}
	if !c.SelfContained {
		files["objects/info/alternates"] = strings.Join(r.objects, "\n") + "\n"
	}
	for name, content := range files {
		// The checkout is running beside us, and must never see half a file.
		path := filepath.Join(c.Dir, ".git", name)
		if err := os.WriteFile(path+".new", []byte(content), 0o644); err != nil {
			return err
		}
		if err := os.Rename(path+".new", path); err != nil {
			return err
		}
	}
	if c.SelfContained {
		_, err = inside.feed(ctx, c.Tree.Commit+"\n"+c.MergeBase+"\n", "-c", "core.fsync=none",
			"pack-objects", "--quiet", "--revs", "--window=0", "--compression=1", "--no-use-bitmap-index", ".git/objects/pack/pack")
	}
	return err
}

func alternates(dirs []string) string {
	quoted := make([]string, len(dirs))
	for i, dir := range dirs {
		// Git reads C-style quotes here, which let a path hold the separator.
		quoted[i] = dir
		if strings.ContainsRune(dir, filepath.ListSeparator) {
			quoted[i] = strconv.Quote(dir)
		}
	}
	return "GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strings.Join(quoted, string(filepath.ListSeparator))
}
