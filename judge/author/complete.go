package author

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"lattice/judge/checkpoint"
	"lattice/judge/evidence"
	"lattice/judge/plan"
	"lattice/judge/spec"
)

// CompleteRequest asks the judge whether some tasks are done. They pass or fail together.
type CompleteRequest struct {
	Spec  string   `json:"spec,omitempty"`
	Tasks []string `json:"tasks"`
	Judging
}

// Completion is the answer to a CompleteRequest.
type Completion struct {
	Header
	// TaskID is the first of TaskIDs.
	TaskID   string   `json:"task_id"`
	TaskIDs  []string `json:"task_ids"`
	PlanFile string   `json:"plan_file"`
	Outcome
}

// Complete ticks the tasks if the judge passes their criteria, and those of the
// tasks before them. A box that is ticked already is judged like any other.
func (d *Desk) Complete(ctx context.Context, r CompleteRequest) (Completion, error) {
	w, err := d.loadPlanned(r.Spec)
	if err != nil {
		return Completion{}, err
	}
	tasks, err := w.tasksOfOneKind(r.Tasks)
	if err != nil {
		return Completion{}, err
	}
	result := Completion{Header: header("task-complete", w.ID), TaskID: tasks[0].ID, TaskIDs: taskIDs(tasks), PlanFile: w.planFile}
	refusal, err := d.mayComplete(ctx, w, tasks)
	if refusal != nil {
		result.Outcome = *refusal
	} else if err == nil {
		result.Outcome, err = d.complete(ctx, w, tasks, r.Judging)
	}
	return result, err
}

func (w *work) tasksOfOneKind(ids []string) ([]plan.Task, error) {
	var tasks []plan.Task
	for _, id := range ids {
		t, err := w.task(id)
		if err != nil {
			return nil, err
		} else if len(tasks) > 0 && t.Kind != tasks[0].Kind {
			return nil, errors.New("a test cannot fail and pass in one run: complete the RED tasks first")
		} else if !slices.Contains(taskIDs(tasks), t.ID) {
			tasks = append(tasks, t)
		}
	}
	if len(tasks) == 0 {
		return nil, errors.New("name the task to complete")
	}
	return tasks, nil
}

func (d *Desk) mayComplete(ctx context.Context, w *work, tasks []plan.Task) (*Outcome, error) {
	if refusal := w.checkPlan(); refusal != nil {
		return refusal, nil
	}
	if refusal, err := d.checkHolders(w, tasks); refusal != nil || err != nil {
		return refusal, err
	}
	for _, t := range tasks {
		if red := w.Plan.Sharing(w.cites, t, plan.Red); t.Kind != plan.Red && len(red) > 0 {
			return refuse(red[0].ID+" comes first: the judge has not seen its test fail.", w.completeCommand(red[:1])), nil
		}
		if parts := slices.DeleteFunc(t.OpenParts(), func(part plan.Task) bool { return slices.Contains(taskIDs(tasks), part.ID) }); len(parts) > 0 {
			return refuse(t.ID+" has parts that are open: "+strings.Join(taskIDs(parts), ", ")+".", command("task next", w.name)), nil
		}
		if slices.ContainsFunc(w.memory.FailedReviews, func(r failedReview) bool { return r.Task == t.ID }) {
			if digest, err := d.digest(ctx, w); err != nil {
				return nil, err
			} else if w.memory.failed(t.ID, digest) {
				return refuse("The review of "+t.ID+" failed, and the work has not changed since. Mend what it found.", w.completeCommand(tasks)), nil
			}
		}
	}
	return nil, nil
}

func (d *Desk) checkHolders(w *work, tasks []plan.Task) (*Outcome, error) {
	claims, err := d.claims(w)
	for _, t := range tasks {
		if held, ok := claims[t.ID]; ok && !t.Done && (held.Done || held.Holder != d.Holder) {
			return refuseHeld(held, command("task next", w.name)), nil
		}
	}
	return nil, err
}

func (w *work) completeCommand(tasks []plan.Task) string {
	return command("task complete", append([]string{w.name}, taskIDs(tasks)...)...)
}

func tickAll(content []byte, tasks []plan.Task) (_ []byte, err error) {
	for _, t := range tasks {
		if content, err = plan.Tick(content, t.ID); err != nil {
			return nil, err
		}
	}
	return content, nil
}

func (d *Desk) complete(ctx context.Context, w *work, tasks []plan.Task, how Judging) (Outcome, error) {
	ticked, err := tickAll(w.planText, tasks)
	if err != nil {
		return Outcome{}, err
	}
	claimed, isRed := plan.Parse(ticked).Claimed(w.Spec), tasks[0].Kind == plan.Red
	owed := slices.AppendSeq([]string{}, maps.Keys(claimed))
	if isRed {
		owed = append(owed, criterionIDs(w.criteriaOf(tasks...))...)
	}
	report, err := d.try(ctx, w, how, map[string][]byte{w.planFile: ticked}, owed)
	if err != nil {
		return Outcome{}, err
	}
	var outcome Outcome
	if isRed {
		outcome = weighRed(report, w, tasks, claimed, how)
	} else {
		own := slices.DeleteFunc(slices.Clone(w.Criteria), func(c spec.Criterion) bool { return claimed[c.ID] == nil })
		if outcome = weigh(report, w, own, how); outcome.Status == Completed {
			if err := d.checkWasRed(ctx, report, w, tasks, &outcome); err != nil {
				return outcome, err
			}
		}
	}
	if outcome.Status != Completed {
		w.adviseOn(report, tasks, &outcome)
		return outcome, d.locked(ctx, func() error { return d.remember(w.ID, func(m *memory) { m.note(tasks, outcome) }) })
	}
	if err := d.locked(ctx, func() error { return d.tick(ctx, w, tasks, &outcome) }); err != nil || outcome.Status == Refused {
		return outcome, err
	}
	outcome.warn("the TDD evidence was not written", d.keepTDD(ctx, report, w, tasks))
	return outcome, nil
}

func (m *memory) note(tasks []plan.Task, outcome Outcome) {
	state := Failed
	if outcome.Status == NeedsReview {
		state = InReview
	}
	for _, t := range tasks {
		m.Attempts[t.ID] = attempt{Title: t.Title, State: state, Message: outcome.Message, Command: outcome.NextCommand}
	}
}

// adviseOn names the open tasks that stand in the way: their tests fail already, or they share an unmet criterion.
func (w *work) adviseOn(report evidence.Report, tasks []plan.Task, outcome *Outcome) {
	outcome.NextCommand = w.completeCommand(tasks)
	if outcome.Status == NeedsReview {
		outcome.Message += " The box stays open. A person who has checked this may add --accepted-by NAME; meanwhile, go on with other tasks."
		outcome.NextCommand = command("guide", w.name)
	}
	own := criterionIDs(w.criteriaOf(tasks...))
	partners := slices.DeleteFunc(w.Plan.Open(), func(t plan.Task) bool {
		return tasks[0].Kind == plan.Red || t.Kind == plan.Red || slices.Contains(taskIDs(tasks), t.ID) || len(t.OpenParts()) > 0 || !slices.ContainsFunc(w.cites.Of(t), func(id string) bool {
			row, _ := rowOf(report, w, id)
			_, fails := testThat(row, failed)
			return fails || slices.Contains(own, id) && row.State == evidence.StateMissing
		})
	})
	if len(partners) > 0 {
		outcome.Message += " Part of this is the work of " + strings.Join(taskIDs(partners), ", ") + ": if it cannot pass without that, finish them together."
		outcome.NextCommand = w.completeCommand(slices.Concat(tasks, partners))
	}
}

// tick reads the plan afresh, since others may have ticked theirs while the judge ran.
func (d *Desk) tick(ctx context.Context, judged *work, tasks []plan.Task, outcome *Outcome) error {
	w, err := d.loadPlanned(judged.Path)
	if err != nil {
		return err
	}
	var open []plan.Task
	for _, t := range tasks {
		now, ok := w.Plan.Task(t.ID)
		if !ok || now.Title != t.Title || !slices.Equal(w.cites.Of(now), judged.cites.Of(t)) || !bytes.Equal(plan.Body(w.Spec), plan.Body(judged.Spec)) {
			*outcome = *refuse("The spec or "+t.ID+" was edited while the judge ran.", w.completeCommand(tasks))
			return nil
		} else if !now.Done {
			open = append(open, now)
		}
	}
	if refusal, err := d.checkHolders(w, open); err != nil {
		return err
	} else if refusal != nil {
		*outcome = *refusal
		return nil
	}
	outcome.NextCommand = command("guide", w.name)
	if len(open) == 0 {
		outcome.Status, outcome.Message = Unchanged, "Ticked already. "+outcome.Message
		return nil
	}
	ticked, err := tickAll(w.planText, open)
	if err == nil {
		err = d.write(w.planFile, ticked)
	}
	if err != nil {
		return err
	}
	outcome.Message = "Ticked " + strings.Join(taskIDs(open), ", ") + ". " + outcome.Message
	for _, t := range open {
		outcome.warn("the last attempt is still noted", d.remember(w.ID, func(m *memory) { delete(m.Attempts, t.ID) }))
		outcome.warn("the claim was not closed", errors.Join(d.board.Break(w.ID, t.ID, d.Now()), d.board.Finish(w.ID, t.ID, d.finisher(), d.Now())))
	}
	_, err = checkpoint.Save(ctx, d.Root, w.ID, open[0].ID, taskIDs(open[1:])...)
	outcome.warn("no checkpoint was saved", err)
	return nil
}
