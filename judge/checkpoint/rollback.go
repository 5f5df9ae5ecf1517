package checkpoint

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lattice/judge/workspace"
)

// Request names what to undo.
type Request struct {
	Spec string
	// Task is empty for all the tasks of the spec.
	Task string
	// Spared lists folders that stay as they are, such as the specs themselves.
	Spared []string
	DryRun bool
}

// Undone is what a rollback did, or would do.
type Undone struct {
	// Tasks are newest first.
	Tasks []string `json:"tasks"`
	Files []string `json:"files"`
	// Saved names the commit that holds the working tree as it was.
	Saved string `json:"saved,omitempty"`
}

// ConflictError means that nothing was changed, because other work stands on the task's.
type ConflictError struct {
	Task  string
	Files []string
}

func (e ConflictError) Error() string {
	return fmt.Sprintf("undoing %s conflicts with other work in %s, so nothing was changed", e.Task, strings.Join(e.Files, ", "))
}

// Rollback takes the change of a task, or of all a spec's tasks, out of the working tree.
func Rollback(ctx context.Context, root string, request Request) (undone Undone, err error) {
	err = with(ctx, root, func(s *store) error {
		undone, err = s.rollback(ctx, request)
		return err
	})
	return undone, err
}

func (s *store) rollback(ctx context.Context, request Request) (Undone, error) {
	undone := Undone{Tasks: []string{}, Files: []string{}}
	current, err := s.Capture(ctx)
	if err != nil {
		return undone, err
	}
	result := current
	var spent []workspace.Ref
	for _, checkpoint := range slices.Backward(s.all(completed)) {
		if checkpoint.Spec != request.Spec || request.Task != "" && !slices.Contains(checkpoint.tasks(), request.Task) {
			continue
		}
		reverted, present, err := s.revert(ctx, checkpoint, request.Spared, result)
		if err != nil {
			return Undone{}, err
		} else if present {
			result, undone.Tasks, spent = reverted, append(undone.Tasks, checkpoint.tasks()...), append(spent, workspace.Ref{Name: checkpoint.Ref})
		}
	}
	edits, err := s.Edits(ctx, current, result)
	if err != nil {
		return Undone{}, err
	}
	for _, edit := range edits {
		undone.Files = append(undone.Files, edit.Path)
	}
	if ignored := s.ignoredInTheWay(edits); len(ignored) > 0 {
		return Undone{}, ConflictError{strings.Join(undone.Tasks, ", "), ignored}
	}
	if request.DryRun || len(spent) == 0 {
		return undone, nil
	}
	parent, err := s.Commit(ctx, current, "Before the rollback")
	if err != nil {
		return Undone{}, err
	}
	ref := replaced + time.Now().UTC().Format("20060102T150405.000Z")
	if _, err := s.keep(ctx, replaced, Checkpoint{Ref: ref, Spec: request.Spec, Task: request.Task}, result, parent); err != nil {
		return Undone{}, err
	}
	undone.Saved = ref + "~1"
	// An interrupt must not leave half the files written.
	ctx = context.WithoutCancel(ctx)
	if err := s.Switch(ctx, current, result); err != nil {
		return Undone{}, fmt.Errorf("%w; your files as they were are in %s", err, undone.Saved)
	}
	return undone, s.SetRefs(ctx, spent...)
}

// revert reports false when the task's work is not in the tree, as on another branch.
func (s *store) revert(ctx context.Context, checkpoint Checkpoint, spared []string, tree string) (reverted string, present bool, err error) {
	edits, err := s.Edits(ctx, checkpoint.tree(), checkpoint.treeBefore())
	if err != nil {
		return "", false, err
	}
	all := len(edits)
	left := slices.DeleteFunc(edits, func(edit workspace.Edit) bool {
		return !slices.ContainsFunc(spared, func(dir string) bool { return strings.HasPrefix(edit.Path+"/", dir+"/") })
	})
	if len(left) == all {
		return tree, true, nil
	}
	before, err := s.Without(ctx, checkpoint.treeBefore(), left)
	if err != nil {
		return "", false, err
	}
	reverted, conflicts, err := s.Replay(ctx, checkpoint.tree(), before, tree)
	if conflicts != nil {
		err = ConflictError{checkpoint.Task, conflicts}
	}
	return reverted, reverted != tree, err
}

// ignoredInTheWay lists files that git would overwrite without a word, and that no ref holds.
func (s *store) ignoredInTheWay(edits []workspace.Edit) (ignored []string) {
	removed := map[string]bool{}
	for _, edit := range edits {
		removed[edit.Path] = edit.Removed
	}
	for _, edit := range edits {
		if !edit.Added {
			continue
		}
		for dir := path.Dir(edit.Path); dir != "."; dir = path.Dir(dir) {
			if info, err := os.Lstat(filepath.Join(s.Root, dir)); err == nil && !info.IsDir() && !removed[dir] {
				ignored = append(ignored, dir)
			}
		}
		_ = filepath.WalkDir(filepath.Join(s.Root, edit.Path), func(file string, entry os.DirEntry, _ error) error {
			if name := strings.TrimPrefix(file, s.Root+"/"); entry != nil && !entry.IsDir() && !removed[name] {
				ignored = append(ignored, name)
			}
			return nil
		})
	}
	return slices.Compact(ignored)
}
