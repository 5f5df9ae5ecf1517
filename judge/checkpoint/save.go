package checkpoint

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lattice/judge/workspace"
)

// Begin notes the working tree as a task starts, so that earlier work is not
// taken for the task's. A second call keeps the first note.
func Begin(ctx context.Context, root, spec, task string) error {
	return with(ctx, root, func(s *store) error {
		ref := refOf(begun, spec, task)
		if start, ok := s.here(ref); ok && s.leadsHere(ctx, start) {
			return nil
		}
		return s.note(ctx, Checkpoint{Ref: ref, Spec: spec, Task: task})
	})
}

// Mark notes the working tree as work on a spec starts, for a first task that has no Begin.
func Mark(ctx context.Context, root, spec string) error {
	return with(ctx, root, func(s *store) error { return s.note(ctx, Checkpoint{Ref: refOf(begun, spec, "plan"), Spec: spec}) })
}

func (s *store) note(ctx context.Context, start Checkpoint) error {
	tree, err := s.Capture(ctx)
	if err == nil {
		_, err = s.keep(ctx, begun, start, tree)
	}
	return err
}

// Abandon forgets Begin, for a task that is given up.
func Abandon(ctx context.Context, root, spec, task string) error {
	return with(ctx, root, func(s *store) error { return s.SetRefs(ctx, workspace.Ref{Name: refOf(begun, spec, task)}) })
}

// Save keeps what a completed task changed, or several that were completed together.
func Save(ctx context.Context, root, spec, task string, others ...string) (saved Checkpoint, err error) {
	saved = Checkpoint{Ref: refOf(completed, spec, task), Spec: spec, Task: task, With: others}
	err = with(ctx, root, func(s *store) error {
		after, err := s.Capture(ctx)
		if err != nil {
			return err
		}
		before, err := s.treeWithout(ctx, saved, after)
		if err != nil {
			return err
		}
		parent, err := s.Commit(ctx, before, "Without the task")
		if err != nil {
			return err
		}
		if saved, err = s.keep(ctx, completed, saved, after, parent); err != nil {
			return err
		}
		var starts []workspace.Ref
		for _, task := range saved.tasks() {
			starts = append(starts, workspace.Ref{Name: refOf(begun, spec, task)})
		}
		return s.SetRefs(ctx, starts...)
	})
	return saved, err
}

// treeWithout works out what the working tree would be had the task not been done.
func (s *store) treeWithout(ctx context.Context, work Checkpoint, after string) (string, error) {
	start, ok := s.start(ctx, work)
	if !ok {
		head, err := s.Resolve(ctx, "HEAD")
		if err != nil {
			return "", err
		}
		start = Checkpoint{Head: head, commit: head}
	}
	// A change that does not merge cleanly is entangled with the task's, and counts as part of it.
	before := start.tree()
	for _, change := range s.othersSince(ctx, start, work.Ref, after) {
		merged, conflicts, err := s.Replay(ctx, change.from, change.to, before)
		if err != nil {
			return "", err
		} else if conflicts == nil {
			before = merged
		}
	}
	// A file that is still on disk was not deleted, only ignored, and no checkpoint may hold it.
	edits, err := s.Edits(ctx, after, before)
	if err != nil {
		return "", err
	}
	return s.Without(ctx, before, slices.DeleteFunc(edits, func(edit workspace.Edit) bool {
		info, err := os.Lstat(filepath.Join(s.Root, edit.Path))
		return !edit.Added || err != nil || info.IsDir()
	}))
}

// start is the work's first Begin, or else the last state known on this branch.
func (s *store) start(ctx context.Context, work Checkpoint) (Checkpoint, bool) {
	for _, start := range s.all(begun) {
		if start.Spec == work.Spec && slices.Contains(work.tasks(), start.Task) && start.Worktree == s.Root && s.leadsHere(ctx, start) {
			return start, true
		}
	}
	for _, state := range slices.Backward(s.states) {
		isOthersMark := state.is(begun) && state.Task == "" && state.Spec != work.Spec
		if state.Worktree == s.Root && !isOthersMark && s.leadsHere(ctx, state) {
			return state, true
		}
	}
	return Checkpoint{}, false
}

// leadsHere is false for a state from another branch, or from before a rebase.
func (s *store) leadsHere(ctx context.Context, state Checkpoint) bool {
	ancestor, err := s.MergeBase(ctx, state.Head, "HEAD")
	return state.Head == "" || err == nil && ancestor == state.Head
}

type change struct{ from, to string }

// othersSince lists what happened to the working tree between start and after, and is not the task's doing.
func (s *store) othersSince(ctx context.Context, start Checkpoint, ref, after string) []change {
	changes := s.upstreamSince(ctx, start)
	for _, state := range s.states {
		if start.At.IsZero() || state.Ref == ref || state.is(begun) {
			continue
		}
		if state.Worktree == s.Root && state.At.After(start.At) || state.Worktree != s.Root && s.wasMerged(ctx, state, start, after) {
			changes = append(changes, change{state.treeBefore(), state.tree()})
		}
	}
	// A task that is completed again still owns its first round.
	if first, ok := s.here(ref); ok && s.leadsHere(ctx, first) {
		changes = append(changes, change{first.tree(), first.treeBefore()})
	}
	return changes
}

// wasMerged reports whether another worktree's task has reached this one since start.
func (s *store) wasMerged(ctx context.Context, task, start Checkpoint, after string) bool {
	if head, _ := s.Resolve(ctx, "HEAD"); head == start.Head || !task.is(completed) {
		return false
	}
	// Work that is here changes nothing when it is applied again.
	merged, _, err := s.Replay(ctx, task.treeBefore(), task.tree(), after)
	return err == nil && merged == after
}

// upstreamSince is what was merged in from the default branch.
func (s *store) upstreamSince(ctx context.Context, start Checkpoint) (changes []change) {
	base, err := s.DefaultBranch(ctx)
	if err != nil {
		return nil
	}
	// On the default branch itself, only the author tells a pulled commit from the task's own.
	if s.Branch(ctx, "HEAD") == strings.TrimPrefix(base, "origin/") {
		pulled, _ := s.ByOthers(ctx, start.Head)
		for _, stretch := range pulled {
			changes = append(changes, change{stretch.From + "^{tree}", stretch.To + "^{tree}"})
		}
		return changes
	}
	then, errThen := s.MergeBase(ctx, base, start.Head)
	now, errNow := s.MergeBase(ctx, base, "HEAD")
	if errThen != nil || errNow != nil || then == now {
		return nil
	}
	return []change{{then + "^{tree}", now + "^{tree}"}}
}
