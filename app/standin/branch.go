package standin

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/google/go-github/v62/github"
)

// Branch is a branch of a repository or of one of its forks.
type Branch struct {
	Name string

	repo *Repo
	// fork is nil for the repository's own branches.
	fork *Fork
	tip  string
}

// Fork is a user's copy of a repository. The App is not installed on it, so it
// sends no webhooks and cannot be fetched: its commits are served by the base.
type Fork struct {
	repo    *Repo
	id      int64
	owner   string
	deleted bool
}

// Branch returns the named branch, which starts at the default branch's tip if it is new.
func (r *Repo) Branch(name string) *Branch {
	return r.Main().Branch(name)
}

// Main returns the default branch.
func (r *Repo) Main() *Branch {
	return read(r.server, func() *Branch { return r.branchOf(nil, DefaultBranch) })
}

// Fork returns the user's fork, and makes it if need be.
func (r *Repo) Fork(user string) *Fork {
	return read(r.server, func() *Fork {
		fork := find(r.forks, func(f *Fork) bool { return f.owner == user && !f.deleted })
		if fork == nil {
			fork = &Fork{repo: r, id: r.server.nextID(), owner: user}
			r.forks = append(r.forks, fork)
		}
		return fork
	})
}

// Branch returns the fork's named branch, which starts at the tip of the base
// repository's default branch if it is new.
func (f *Fork) Branch(name string) *Branch {
	return f.repo.Main().startBranch(f, name)
}

// Delete removes the fork. Its pull requests stay open, with a null head.repo.
func (f *Fork) Delete() {
	f.repo.server.change(func() { f.deleted = true })
}

// Branch returns the named branch beside b, which starts at b's tip if it is new.
func (b *Branch) Branch(name string) *Branch {
	return b.startBranch(b.fork, name)
}

// Tip is the SHA of the branch's latest commit.
func (b *Branch) Tip() string {
	return read(b.repo.server, func() string { return b.tip })
}

// Commit pushes one commit that adds, replaces or removes files, and returns its SHA.
func (b *Branch) Commit(user, message string, files Files) (sha string) {
	b.repo.server.step("commit to "+b.Name, func() error {
		err := b.commit(user, message, b.tip, files)
		sha = b.tip
		return err
	})
	return sha
}

// Amend force-pushes a replacement for the latest commit, and returns its SHA.
func (b *Branch) Amend(user, message string, files Files) (sha string) {
	b.repo.server.step("amend "+b.Name, func() error {
		err := b.commit(user, message, b.repo.resolve(b.tip+"^"), files)
		sha = b.tip
		return err
	})
	return sha
}

// ForcePush moves the branch to any commit of the repository or its forks.
func (b *Branch) ForcePush(user, sha string) {
	b.repo.server.step("force-push "+b.Name, func() error { return b.push(user, sha) })
}

func (r *Repo) branchOf(fork *Fork, name string) *Branch {
	branch := find(r.branches, func(b *Branch) bool { return b.fork == fork && b.Name == name })
	if branch == nil {
		branch = &Branch{Name: name, repo: r, fork: fork}
		r.branches = append(r.branches, branch)
	}
	return branch
}

func (r *Repo) existingBranch(name string) *Branch {
	return find(r.branches, func(b *Branch) bool { return b.fork == nil && b.Name == name && b.tip != "" })
}

func (b *Branch) startBranch(fork *Fork, name string) (branch *Branch) {
	b.repo.server.step("start branch "+name, func() error {
		if branch = b.repo.branchOf(fork, name); branch.tip != "" {
			return nil
		}
		return branch.push(branch.owner(), b.tip)
	})
	return branch
}

func (b *Branch) owner() string {
	if b.fork != nil {
		return b.fork.owner
	}
	return b.repo.Owner
}

func (b *Branch) label() string { return b.owner() + ":" + b.Name }

func (b *Branch) commit(user, message, parent string, files Files) error {
	sha, err := b.repo.writeCommit(user, message, b.tip, parent, files)
	if err != nil {
		return err
	}
	return b.push(user, sha)
}

func (b *Branch) push(user, target string) error {
	r, before, after := b.repo, b.tip, b.repo.resolve(target)
	ref := "refs/heads/" + b.Name
	switch {
	case after == "":
		return fmt.Errorf("there is no commit %q", target)
	case b.fork != nil && b.fork.deleted:
		return fmt.Errorf("the fork of %s was deleted", b.fork.owner)
	case after == before:
		return nil
	case b.fork != nil:
		ref = fmt.Sprintf("refs/hidden/%d/%s", b.fork.id, b.Name)
	}
	if _, err := r.git(nil, "update-ref", ref, after); err != nil {
		return err
	}
	b.tip, r.pushedAt = after, now()
	forced := before != "" && !r.isAncestor(before, after)
	if b.fork == nil {
		r.emit("push", "", github.PushEvent{
			Ref: &ref, Before: new(cmp.Or(before, strings.Repeat("0", len(after)))), After: &after,
			Created: new(before == ""), Deleted: new(false), Forced: &forced, HeadCommit: &github.HeadCommit{ID: &after},
			Repo: r.pushJSON(), Pusher: &github.CommitAuthor{Name: &user}, Sender: r.server.userJSON(user), Installation: r.installationRef(),
		})
		if r.suites[after] == 0 {
			r.emitSuite("requested", user, after)
		}
	}
	for _, pull := range r.pulls {
		if pull.head == b && !pull.closed {
			if err := pull.synchronize(user, forced); err != nil {
				return err
			}
		}
	}
	return nil
}
