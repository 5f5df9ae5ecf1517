// Package checkpoint keeps what each completed task changed, under private git
// refs, and takes it back.
package checkpoint

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"lattice/judge/durable"
	"lattice/judge/workspace"
)

// Kept is how many checkpoints a repository keeps.
const Kept = 20

// The kinds of state, as folders of refs. Git neither fetches nor pushes them by default.
const (
	allRefs   = "refs/lattice/"
	completed = allRefs + "checkpoints/"
	begun     = allRefs + "begun/"
	replaced  = allRefs + "replaced/"
)

// Checkpoint is a state of a working tree. For a completed task, the parent of
// its commit is the state without the task, so `git show` prints the task's change.
type Checkpoint struct {
	Ref  string `json:"ref,omitempty"`
	Spec string `json:"spec_id"`
	Task string `json:"task_id"`
	// With are the tasks that were completed in the same run, and share the change.
	With     []string  `json:"with,omitempty"`
	At       time.Time `json:"created_at"`
	Worktree string    `json:"worktree"`
	Head     string    `json:"head"`

	commit string
}

func (c Checkpoint) tasks() []string     { return append([]string{c.Task}, c.With...) }
func (c Checkpoint) is(kind string) bool { return strings.HasPrefix(c.Ref, kind) }
func (c Checkpoint) tree() string        { return c.commit + "^{tree}" }
func (c Checkpoint) treeBefore() string  { return c.commit + "^^{tree}" }

// store is a repository whose checkpoints no other process is changing.
type store struct {
	*workspace.Editable
	// states are those of every worktree, oldest first.
	states []Checkpoint
}

func with(ctx context.Context, root string, use func(*store) error) (err error) {
	repo, err := workspace.OpenEditable(ctx, root)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, repo.Close()) }()
	return durable.Locked(ctx, filepath.Join(repo.CommonDir, "lattice", "checkpoints.lock"), func() error {
		s, err := load(ctx, repo)
		if err != nil {
			return err
		}
		return use(s)
	})
}

func load(ctx context.Context, repo *workspace.Editable) (*store, error) {
	refs, err := repo.Refs(ctx, allRefs)
	if err != nil {
		return nil, err
	}
	s := &store{Editable: repo}
	for _, ref := range refs {
		var state Checkpoint
		// A ref that someone else put there is none of ours.
		if _, body, _ := strings.Cut(ref.Message, "\n\n"); json.Unmarshal([]byte(body), &state) == nil {
			state.Ref, state.commit = ref.Name, ref.Commit
			s.states = append(s.states, state)
		}
	}
	slices.SortFunc(s.states, func(a, b Checkpoint) int { return a.At.Compare(b.At) })
	return s, nil
}

// List returns the checkpoints of completed tasks, oldest first.
func List(ctx context.Context, root string) (checkpoints []Checkpoint, err error) {
	err = with(ctx, root, func(s *store) error {
		checkpoints = s.all(completed)
		return nil
	})
	return checkpoints, err
}

func (s *store) all(kind string) []Checkpoint {
	return slices.DeleteFunc(slices.Clone(s.states), func(c Checkpoint) bool { return !c.is(kind) })
}

// here returns the state under a ref, if it was made in this worktree.
func (s *store) here(ref string) (Checkpoint, bool) {
	i := slices.IndexFunc(s.states, func(c Checkpoint) bool { return c.Ref == ref && c.Worktree == s.Root })
	if i < 0 {
		return Checkpoint{}, false
	}
	return s.states[i], true
}

// keep stores a tree under a ref, and drops the oldest of its kind past Kept.
func (s *store) keep(ctx context.Context, kind string, state Checkpoint, tree string, parents ...string) (Checkpoint, error) {
	ref := state.Ref
	state.Ref, state.At, state.Worktree = "", time.Now().UTC(), s.Root
	// A branch with no commit yet has no head.
	state.Head, _ = s.Resolve(ctx, "HEAD")
	body, err := json.Marshal(state)
	if err != nil {
		return state, err
	}
	if state.commit, err = s.Commit(ctx, tree, ref+"\n\n"+string(body), parents...); err != nil {
		return state, err
	}
	state.Ref = ref
	updates := []workspace.Ref{{Name: ref, Commit: state.commit}}
	// What a rollback replaced may be the only copy of someone's work.
	if others := slices.DeleteFunc(s.all(kind), func(c Checkpoint) bool { return c.Ref == ref }); kind != replaced {
		for _, old := range others[:max(0, len(others)-Kept+1)] {
			updates = append(updates, workspace.Ref{Name: old.Ref})
		}
	}
	return state, s.SetRefs(ctx, updates...)
}

// refOf escapes whatever git does not allow in a ref's name.
func refOf(kind, spec, task string) string {
	escape := func(name string) string {
		var escaped strings.Builder
		for _, r := range name {
			if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '_' {
				escaped.WriteRune(r)
			} else {
				fmt.Fprintf(&escaped, "%%%X", string(r))
			}
		}
		return escaped.String()
	}
	return kind + escape(spec) + "/" + escape(task)
}
