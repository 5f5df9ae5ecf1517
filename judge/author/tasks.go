package author

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"lattice/judge/checkpoint"
	"lattice/judge/claim"
	"lattice/judge/plan"
)

// TaskState is where a task stands. Only Done is in the repository: the rest is this clone's knowledge.
type TaskState string

// The states of a task.
const (
	Pending    TaskState = "pending"
	InProgress TaskState = "in_progress"
	Done       TaskState = "done"
	Failed     TaskState = "failed"
	InReview   TaskState = "needs_review"
)

// Task is one task of a plan, and where it stands.
type Task struct {
	ID           string    `json:"task_id"`
	TaskKind     plan.Kind `json:"task_kind"`
	Title        string    `json:"title"`
	Line         int       `json:"line"`
	Mode         string    `json:"mode"`
	Scope        string    `json:"scope"`
	Criteria     []string  `json:"ac_refs"`
	Verification string    `json:"verification"`
	EvidenceRoot string    `json:"evidence_root"`
	State        TaskState `json:"state"`
	// Reason says why it failed, or needs review.
	Reason    string    `json:"reason,omitempty"`
	Holder    string    `json:"holder,omitempty"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// TaskList is all the tasks of a spec.
type TaskList struct {
	Header
	PlanFile string `json:"plan_file"`
	Tasks    []Task `json:"tasks"`
}

// Tasks lists a spec's tasks. An empty name, here and in every request, means the spec under way.
func (d *Desk) Tasks(specName string) (TaskList, error) {
	w, claims, err := d.loadClaimed(specName)
	if err != nil {
		return TaskList{}, err
	}
	list := TaskList{Header: header("task-list", w.ID), PlanFile: w.planFile, Tasks: []Task{}}
	for _, t := range w.Plan.Tasks {
		list.Tasks = append(list.Tasks, w.describe(t, claims[t.ID]))
	}
	return list, nil
}

func (d *Desk) loadClaimed(specName string) (*work, map[string]claim.Claim, error) {
	w, err := d.loadPlanned(specName)
	if err != nil {
		return nil, nil, err
	}
	claims, err := d.claims(w)
	return w, claims, err
}

// claims leaves out what this holder finished: if its box is open here, it was undone.
func (d *Desk) claims(w *work) (map[string]claim.Claim, error) {
	all, err := d.board.List(d.Now())
	claims := map[string]claim.Claim{}
	for _, c := range all {
		if c.Spec == w.ID && (!c.Done || c.Holder != d.finisher()) {
			claims[c.Task] = c
		}
	}
	return claims, err
}

// finisher holds a finished task for the worktree that has its tick, whichever agent finished it.
func (d *Desk) finisher() string { return d.Root }

func (w *work) describe(t plan.Task, held claim.Claim) Task {
	task := Task{
		ID: t.ID, TaskKind: t.Kind, Title: t.Title, Line: t.Line, Mode: cmp.Or(t.Mode, w.mode()), Scope: t.Fields[plan.Scope].Text,
		Criteria: append([]string{}, w.cites.Of(t)...), Verification: t.Fields[plan.Verification].Text, EvidenceRoot: evidenceRoot(w.ID, t.ID), State: Done,
	}
	if t.Done {
		return task
	}
	last := w.memory.attemptAt(t)
	task.State, task.Reason, task.Holder, task.ExpiresAt = cmp.Or(last.State, Pending), last.Message, held.Holder, held.Expires
	if held.Done {
		task.State, task.Reason = InProgress, "Completed in "+held.Holder+", and not yet merged here."
	} else if held.Holder != "" && task.State == Pending {
		task.State = InProgress
	}
	return task
}

// ready lists the open tasks that nobody else holds and nothing holds up, the most urgent first.
func (d *Desk) ready(w *work, claims map[string]claim.Claim) []plan.Task {
	untested, tested := map[string]bool{}, map[string]bool{}
	for _, t := range w.Plan.Tasks {
		for _, id := range w.cites.Of(t) {
			if t.Kind == plan.Red {
				tested[id], untested[id] = tested[id] || t.Done, untested[id] || !t.Done
			}
		}
	}
	names := func(t plan.Task, ids map[string]bool) bool {
		return t.Kind == plan.Implementation && slices.ContainsFunc(w.cites.Of(t), func(id string) bool { return ids[id] })
	}
	open := slices.DeleteFunc(w.Plan.Open(), func(t plan.Task) bool {
		held := claims[t.ID]
		return held.Holder != "" && (held.Done || held.Holder != d.Holder) || w.memory.attemptAt(t).State == InReview || names(t, untested) || len(t.OpenParts()) > 0
	})
	// A failing test fails every run, so its code comes before the next red test.
	urgency := func(t plan.Task) int {
		return slices.Index([]bool{claims[t.ID].Holder != "", names(t, tested), true}, true)
	}
	slices.SortStableFunc(open, func(a, b plan.Task) int { return cmp.Compare(urgency(a), urgency(b)) })
	return open
}

// NextRequest asks for a task.
type NextRequest struct {
	Spec string `json:"spec,omitempty"`
	// Claim takes a task that nobody holds, the asker included, for TTL or else claim.DefaultTTL.
	Claim bool          `json:"claim,omitempty"`
	TTL   time.Duration `json:"-"`
}

// The statuses of a Next. Waiting means that each open task is held, in need of review, or behind one that is.
const (
	HasNext     = "next"
	AllComplete = "complete"
	Waiting     = "waiting"
)

// Next is the task to work on, if there is one.
type Next struct {
	Header
	Status   string `json:"status"`
	PlanFile string `json:"plan_file"`
	*Task
	// NextTask is null when the status is complete, and otherwise absent.
	NextTask    json.RawMessage `json:"next_task,omitempty"`
	NextCommand string          `json:"next_command"`
}

// Next reads files alone, unless it claims.
func (d *Desk) Next(ctx context.Context, r NextRequest) (Next, error) {
	w, claims, err := d.loadClaimed(r.Spec)
	if err != nil {
		return Next{}, err
	} else if len(w.Plan.Tasks) == 0 {
		return Next{}, fmt.Errorf("%s has no task", w.planFile)
	}
	next := Next{Header: header("task-next", w.ID), Status: Waiting, PlanFile: w.planFile, NextCommand: command("task list", w.name)}
	if len(w.Plan.Open()) == 0 {
		next.Status, next.NextTask, next.NextCommand = AllComplete, json.RawMessage("null"), command("guide", w.name)
	}
	for _, t := range d.ready(w, claims) {
		held := claims[t.ID]
		if r.Claim {
			held, err = d.take(ctx, w, t, r.TTL, d.board.Take)
			if _, taken := errors.AsType[claim.HeldError](err); taken {
				continue
			} else if err != nil {
				return Next{}, err
			}
		}
		next.Status, next.Task, next.NextCommand = HasNext, new(w.describe(t, held)), command("task brief", w.name, t.ID)
		break
	}
	return next, nil
}

type taking func(spec, task, holder string, ttl time.Duration, now time.Time) (claim.Claim, error)

func (d *Desk) take(ctx context.Context, w *work, t plan.Task, ttl time.Duration, take taking) (held claim.Claim, err error) {
	err = d.locked(ctx, func() error {
		// The task may have been completed since the plan was read.
		if content, err := d.read(w.planFile); err != nil {
			return err
		} else if now, _ := plan.Parse(content).Task(t.ID); now.Done {
			return claim.HeldError{Claim: claim.Claim{Spec: w.ID, Task: t.ID, Holder: d.finisher(), Done: true}}
		}
		if err := d.forgetUndone(w, t); err != nil {
			return err
		}
		held, err = take(w.ID, t.ID, d.Holder, cmp.Or(ttl, claim.DefaultTTL), d.Now())
		return err
	})
	if err != nil {
		return held, err
	}
	if err := checkpoint.Begin(ctx, d.Root, w.ID, t.ID); err != nil {
		return held, errors.Join(err, d.board.Release(w.ID, t.ID, d.Holder, d.Now()))
	}
	return held, nil
}

// forgetUndone frees a task that was finished in this worktree, and is open again.
func (d *Desk) forgetUndone(w *work, t plan.Task) error {
	all, err := d.board.List(d.Now())
	if slices.ContainsFunc(all, func(c claim.Claim) bool {
		return c.Spec == w.ID && c.Task == t.ID && c.Done && c.Holder == d.finisher()
	}) {
		return d.board.Break(w.ID, t.ID, d.Now())
	}
	return err
}
