package work

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"lattice/app/store"
	"lattice/judge"
	"lattice/judge/evidence"
	"lattice/judge/loop"
)

// maxCommits is how far back a pull request is searched for another's heads.
const maxCommits = 2000

// lineage tells whose work a pull request carries on. It is empty when the
// commits could not be read.
type lineage struct {
	subject string
	// change survives a squash or a rebase, which commits do not.
	change  string
	commits []string
}

// readLineage leaves a history that cannot be read for the run to report.
func readLineage(ctx context.Context, input judge.Input) (l lineage) {
	head, _ := input.Repo.Summary(ctx, input.Head)
	l.subject = head.Subject
	l.commits, _ = input.Repo.Commits(ctx, input.Base, input.Head, maxCommits)
	if mergeBase, err := input.Repo.MergeBase(ctx, input.Base, input.Head); err == nil {
		l.change, _ = input.Repo.ChangeID(ctx, mergeBase, input.Head)
	}
	return l
}

// marks are what a pull request is known by. Its earlier commits are not among
// them, since those may be the work of an honest one that it is stacked on.
func (l lineage) marks(pull store.Pull) []string {
	marks := []string{"commit " + pull.Head}
	if pull.HeadLabel != "" {
		marks = append(marks, "branch "+pull.HeadLabel)
	}
	if l.change != "" {
		marks = append(marks, "change "+l.change)
	}
	return marks
}

// inherit carries over what another pull request with the same branch, commits
// or change has come to: its escalation, and when it was closed, its retries.
func inherit(ctx context.Context, tx *store.Tx, pull store.Pull, ledger *loop.Ledger, l lineage) (*evidence.Escalation, error) {
	if pull.Escalation != nil {
		return nil, nil
	}
	marks := l.marks(pull)
	for _, commit := range l.commits {
		marks = append(marks, "commit "+commit)
	}
	kin, err := tx.Kin(ctx, pull, marks)
	if err != nil {
		return nil, err
	}
	isNew := ledger.Blank()
	for _, other := range slices.Backward(kin) {
		// Or a stranger could copy a pull request, and escalate it through the copy.
		if !isNew && !strings.EqualFold(other.Author, pull.Author) {
			continue
		}
		escalation, err := passedOn(ctx, tx, other)
		if err != nil {
			return nil, err
		}
		if abandoned := ledger.Blank() && !other.Open && other.Escalation == nil; escalation != nil || abandoned {
			if *ledger, err = tx.Ledger(ctx, other); err != nil || escalation != nil {
				return escalation, err
			}
		}
	}
	return nil, nil
}

// passedOn is a pull request's escalation as another inherits it, or nil.
func passedOn(ctx context.Context, tx *store.Tx, from store.Pull) (*evidence.Escalation, error) {
	// Whoever merged it there has decided. A merge into any other branch decides nothing.
	if from.Escalation == nil || from.Merged && from.BaseRef == from.Escalation.BaseRef {
		return nil, nil
	}
	escalation := *from.Escalation
	escalation.ID, escalation.From, escalation.At = escalationID(from), cmp.Or(escalation.From, from.Number), time.Now().UTC()
	if lifted, err := tx.Lifted(ctx, from.Repository, escalation.ID); err != nil || lifted {
		return nil, err
	}
	return &escalation, nil
}

// escalationID names an escalation, even one that was stored without an id.
func escalationID(pull store.Pull) string {
	return cmp.Or(pull.Escalation.ID, fmt.Sprintf("pull-%d", pull.Number))
}

// spread passes an escalation to its author's other open pull requests with the
// same work, which may have passed already and would not be judged again.
func (w *Workers) spread(ctx context.Context, on target, pull store.Pull) error {
	marks, err := w.Store.Marks(ctx, pull)
	if err != nil {
		return err
	}
	kin, err := w.Store.Kin(ctx, pull, marks)
	for _, other := range kin {
		if err == nil && other.Open && strings.EqualFold(other.Author, pull.Author) {
			err = w.passOn(ctx, pull, target{on.Repository, other.Number})
		}
	}
	return err
}

func (w *Workers) passOn(ctx context.Context, from store.Pull, to target) error {
	defer w.locks.lock(to.lockKey())()
	return w.Store.Update(ctx, func(tx *store.Tx) error {
		pull, err := tx.Pull(ctx, to.Repository.ID, to.Number)
		if err != nil || pull.Escalation != nil || pull.Run == "" {
			return err
		}
		escalation, err := passedOn(ctx, tx, from)
		if err != nil || escalation == nil {
			return err
		}
		return setEscalation(ctx, tx, to, &pull, escalation)
	})
}
