package author

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"lattice/judge/checkpoint"
	"lattice/judge/plan"
	"lattice/judge/spec"
)

// RollbackRequest names a task to undo or, with none, all of a spec's.
type RollbackRequest struct {
	Spec, Task string
	DryRun     bool
}

// RolledBack is the answer to a RollbackRequest.
type RolledBack struct {
	Header
	checkpoint.Undone
	Conflicts []string `json:"conflicts,omitempty"`
	Outcome
}

// Checkpoints is what can be rolled back, oldest first.
type Checkpoints struct {
	Header
	Checkpoints []checkpoint.Checkpoint `json:"checkpoints"`
}

// Checkpoints lists those of every spec.
func (d *Desk) Checkpoints(ctx context.Context) (Checkpoints, error) {
	all, err := checkpoint.List(ctx, d.Root)
	return Checkpoints{header("checkpoints", ""), append([]checkpoint.Checkpoint{}, all...)}, err
}

// Rollback takes completed work out of the working tree, and opens its tasks
// again. Specs, plans and reviews stay, as do the index and the commits.
func (d *Desk) Rollback(ctx context.Context, r RollbackRequest) (result RolledBack, err error) {
	err = d.locked(ctx, func() error {
		w, err := d.loadPlanned(r.Spec)
		if err != nil {
			return err
		}
		tasks := w.Plan.Tasks
		if r.Task != "" {
			task, err := w.task(r.Task)
			if err != nil {
				return err
			}
			r.Task, tasks = task.ID, []plan.Task{task}
		}
		// A plan that cannot be edited must stop it before any file changes.
		if _, err := untickAll(w.planText, taskIDs(tasks)); err != nil {
			return fmt.Errorf("%s: %w", w.planFile, err)
		}
		result.Header = header("rollback", w.ID)
		result.Undone, err = checkpoint.Rollback(ctx, d.Root, checkpoint.Request{Spec: w.ID, Task: r.Task, Spared: d.specFiles(w), DryRun: r.DryRun})
		if conflict, ok := errors.AsType[checkpoint.ConflictError](err); ok {
			result.Conflicts = conflict.Files
			result.Outcome = *refuse("Nothing was changed: other work in "+strings.Join(conflict.Files, ", ")+" rests on "+conflict.Task+". Roll that back first, or undo this by hand.", command("checkpoints"))
			return nil
		} else if err != nil {
			return err
		}
		if result.Outcome = w.describeRollback(result.Undone, tasks, r.DryRun); r.DryRun || len(result.Tasks) == 0 {
			return nil
		}
		return d.reopen(w, w.Plan.WithWholes(result.Tasks))
	})
	return result, err
}

// specFiles lists the places that say what to build or record it, which undoing the building leaves alone.
func (d *Desk) specFiles(w *work) []string {
	places := []string{plan.StateDir, w.Path, w.planFile, w.beside(plan.ReviewFile), w.beside(plan.VerificationFile)}
	for _, file := range d.listSpecs() {
		places = append(places, path.Dir(file))
		if proposal := spec.Locate(file).Proposal; proposal != "" {
			places = append(places, proposal)
		}
	}
	return places
}

func (w *work) describeRollback(undone checkpoint.Undone, asked []plan.Task, dryRun bool) Outcome {
	kept := taskIDs(slices.DeleteFunc(slices.Clone(asked), func(t plan.Task) bool { return !t.Done || slices.Contains(undone.Tasks, t.ID) }))
	why := fmt.Sprintf("no checkpoint holds work that is in this working tree (the last %d that task complete made in this clone are kept)", checkpoint.Kept)
	if len(undone.Tasks) == 0 {
		return *refuse("There is nothing to undo: "+why+".", command("checkpoints"))
	}
	outcome := Outcome{Status: Completed, Message: "Undid " + strings.Join(undone.Tasks, ", ") + ".", NextCommand: command("guide", w.name)}
	if dryRun {
		outcome = Outcome{Status: Unchanged, Message: "Would undo " + strings.Join(undone.Tasks, ", ") + "."}
	}
	if len(undone.Files) == 0 {
		outcome.Warnings = []string{"The checkpoint changes no file. If the work was committed before its task was claimed or briefed, revert those commits."}
	}
	if len(kept) > 0 {
		outcome.Warnings = append(outcome.Warnings, "Left as done: "+strings.Join(kept, ", ")+", for which "+why+".")
	}
	return outcome
}

func untickAll(content []byte, ids []string) (_ []byte, err error) {
	for _, id := range ids {
		if content, err = plan.Untick(content, id); err != nil {
			return nil, err
		}
	}
	return content, nil
}

// reopen makes the plan, the status and the claims say that some tasks are to be done.
func (d *Desk) reopen(w *work, ids []string) error {
	opened, err := untickAll(w.planText, ids)
	if err == nil {
		err = d.write(w.planFile, opened)
	}
	for _, id := range ids {
		err = errors.Join(err, d.board.Break(w.ID, id, d.Now()))
	}
	if err != nil || !w.keepsStatus() || !w.Status.Built() {
		return err
	}
	planned, err := plan.SetField(w.specText, "status", string(spec.Planned))
	if err == nil {
		_, err = d.audit(&move{StatusRequest: StatusRequest{To: spec.Planned, Force: true}, work: w})
	}
	if err != nil {
		return err
	}
	return d.write(w.Path, planned)
}
