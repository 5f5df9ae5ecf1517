package author

import (
	"context"
	"errors"
	"time"

	"lattice/judge/checkpoint"
	"lattice/judge/claim"
)

// ClaimRequest names a task to claim or release.
type ClaimRequest struct {
	Spec string        `json:"spec,omitempty"`
	Task string        `json:"task"`
	TTL  time.Duration `json:"-"`
	// Force renews the holder's own claim, or releases anyone's.
	Force bool `json:"force,omitempty"`
}

// Claimed is the answer to a ClaimRequest.
type Claimed struct {
	Header
	TaskID string `json:"task_id"`
	Outcome
	Claim *claim.Claim `json:"claim,omitempty"`
}

// Claim takes a task. Of several processes, even with one name, only one gets it.
func (d *Desk) Claim(ctx context.Context, r ClaimRequest) (Claimed, error) {
	w, t, err := d.loadTask(r.Spec, r.Task)
	if err != nil {
		return Claimed{}, err
	}
	take := d.board.Take
	if r.Force {
		take = d.board.Renew
	}
	held, err := d.take(ctx, w, t, r.TTL, take)
	result := Claimed{Header: header("task-claim", w.ID), TaskID: t.ID, Claim: &held}
	result.Outcome = Outcome{Status: Completed, Message: t.ID + " is yours until " + held.Expires.Format(time.RFC3339) + ".", NextCommand: command("task brief", w.name, t.ID)}
	return result.unlessHeld(err, command("task next --claim", w.name))
}

// Release frees a task.
func (d *Desk) Release(ctx context.Context, r ClaimRequest) (Claimed, error) {
	w, t, err := d.loadTask(r.Spec, r.Task)
	if err != nil {
		return Claimed{}, err
	}
	if r.Force {
		err = d.board.Break(w.ID, t.ID, d.Now())
	} else {
		err = d.board.Release(w.ID, t.ID, d.Holder, d.Now())
	}
	result := Claimed{Header: header("task-release", w.ID), TaskID: t.ID}
	result.Outcome = Outcome{Status: Completed, Message: t.ID + " is free.", NextCommand: command("task next", w.name)}
	if err == nil {
		result.warn("its starting point is still noted", checkpoint.Abandon(ctx, d.Root, w.ID, t.ID))
	}
	return result.unlessHeld(err, command("task list", w.name))
}

func (c Claimed) unlessHeld(err error, next string) (Claimed, error) {
	if held, ok := errors.AsType[claim.HeldError](err); ok {
		c.Outcome, c.Claim = *refuseHeld(held.Claim, next), &held.Claim
		return c, nil
	}
	return c, err
}

func refuseHeld(held claim.Claim, next string) *Outcome {
	return refuse("The "+claim.HeldError{Claim: held}.Error()+".", next)
}
