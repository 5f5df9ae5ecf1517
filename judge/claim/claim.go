// Package claim keeps several agents off one task. Claims live in the git folder
// that all worktrees of a repository share, and are never committed.
package claim

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"lattice/judge/durable"
)

const (
	// DefaultTTL is how long a claim lasts unless its holder says otherwise.
	DefaultTTL = 2 * time.Hour
	// doneTTL gives a finished task's tick time to reach the other worktrees.
	doneTTL = 7 * 24 * time.Hour
)

// Claim says who works on a task.
type Claim struct {
	Spec string `json:"spec_id"`
	Task string `json:"task_id"`
	// Holder must differ between agents, so a default should name the worktree.
	Holder  string    `json:"holder"`
	Since   time.Time `json:"claimed_at"`
	Expires time.Time `json:"expires_at"`
	// Done means that the holder completed the task, which other worktrees may still show as open.
	Done bool `json:"done,omitempty"`
}

// HeldError is the answer to whoever comes second.
type HeldError struct{ Claim }

func (e HeldError) Error() string {
	if e.Done {
		return fmt.Sprintf("task %s of %s was completed by %s", e.Task, e.Spec, e.Holder)
	}
	return fmt.Sprintf("task %s of %s is claimed by %s until %s", e.Task, e.Spec, e.Holder, e.Expires.Format(time.RFC3339))
}

// Board is the claims of one repository.
type Board struct{ file string }

// Open returns the board of the repository with this `git rev-parse --git-common-dir`.
func Open(gitCommonDir string) Board {
	return Board{filepath.Join(gitCommonDir, "lattice", "claims.json")}
}

// List returns the claims that have not expired, oldest first. It waits for nobody.
func (b Board) List(now time.Time) ([]Claim, error) {
	var claims []Claim
	if err := durable.Load(b.file, &claims); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(claims, func(c Claim) bool { return !c.Expires.After(now) }), nil
}

// Take claims a free task. Any live claim is a HeldError, the holder's own too:
// two processes can go by one name, and only one may get the task.
func (b Board) Take(spec, task, holder string, ttl time.Duration, now time.Time) (Claim, error) {
	return b.put(Claim{Spec: spec, Task: task, Holder: holder, Since: now.UTC(), Expires: now.UTC().Add(ttl)}, func(Claim) bool { return false })
}

// Renew is Take, but it also restarts the holder's own claim.
func (b Board) Renew(spec, task, holder string, ttl time.Duration, now time.Time) (Claim, error) {
	return b.put(Claim{Spec: spec, Task: task, Holder: holder, Since: now.UTC(), Expires: now.UTC().Add(ttl)}, heldBy(holder))
}

// Finish marks a free task, or the holder's own, as done. Unlike Release, it
// keeps worktrees that lack the tick from doing the task again.
func (b Board) Finish(spec, task, holder string, now time.Time) error {
	_, err := b.put(Claim{Spec: spec, Task: task, Holder: holder, Since: now.UTC(), Expires: now.UTC().Add(doneTTL), Done: true}, heldBy(holder))
	return err
}

// Release frees the holder's task. A task that is free already is no error.
func (b Board) Release(spec, task, holder string, now time.Time) error {
	return b.replace(spec, task, now, heldBy(holder))
}

// Break frees a task whoever holds it.
func (b Board) Break(spec, task string, now time.Time) error {
	return b.replace(spec, task, now, func(Claim) bool { return true })
}

func heldBy(holder string) func(Claim) bool {
	return func(c Claim) bool { return c.Holder == holder }
}

func (b Board) put(claim Claim, yields func(Claim) bool) (Claim, error) {
	if !claim.Expires.After(claim.Since) {
		return Claim{}, errors.New("a claim must last longer than no time")
	}
	if err := b.replace(claim.Spec, claim.Task, claim.Since, yields, claim); err != nil {
		return Claim{}, err
	}
	return claim, nil
}

// replace swaps a task's claim for others, if it has none or that one yields.
func (b Board) replace(spec, task string, now time.Time, yields func(Claim) bool, with ...Claim) error {
	// Nobody holds this lock for longer than one write.
	return durable.Locked(context.Background(), b.file+".lock", func() error {
		claims, err := b.List(now)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(claims, func(c Claim) bool { return c.Spec == spec && c.Task == task }); i >= 0 {
			if !yields(claims[i]) {
				return HeldError{claims[i]}
			}
			claims = slices.Delete(claims, i, i+1)
		}
		return durable.Save(b.file, append(claims, with...))
	})
}
