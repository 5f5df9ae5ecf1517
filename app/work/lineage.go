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

const (
	// maxCommits is how far back a pull request is searched for another's heads.
	maxCommits = 2000
	// maxFiles is how many of its changed files a branch is known by.
	maxFiles = 200
)

// lineage tells whose work a pull request carries on. It is empty when the
// commits could not be read.
type lineage struct {
	subject string
	// change survives a squash or a rebase, which commits do not.
	change         string
	commits, files []string
}

// readLineage leaves a history that cannot be read for the run to report.
func readLineage(ctx context.Context, input judge.Input) (l lineage) {
	head, _ := input.Repo.Summary(ctx, input.Head)
	l.subject = head.Subject
	l.commits, _ = input.Repo.Commits(ctx, input.Base, input.Head, maxCommits)
	if mergeBase, err := input.Repo.MergeBase(ctx, input.Base, input.Head); err == nil {
		l.change, _ = input.Repo.ChangeID(ctx, mergeBase, input.Head)
		files, _ := input.Repo.Diff(ctx, mergeBase, input.Head)
		for _, file := range files[:min(maxFiles, len(files))] {
			l.files = append(l.files, file.Path)
		}
	}
	return l
}

// marks are what a pull request is known by. Its earlier commits are not among
// them, since those may be the work of an honest one that it is stacked on.
func (l lineage) marks(pull store.Pull) []string {
	marks := []string{"commit " + pull.Head}
	// A name such as patch-1 is used again and again, so alone it tells nothing.
	for _, file := range l.files {
		marks = append(marks, fmt.Sprintf("branch %q %q %q", pull.HeadLabel, strings.ToLower(pull.Author), file))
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
		escalation, err := passedOn(ctx, tx, other, pull)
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
func passedOn(ctx context.Context, tx *store.Tx, from, to store.Pull) (*evidence.Escalation, error) {
	if from.Escalation == nil || settledByMerge(from) {
		return nil, nil
	}
	escalation := *from.Escalation
	escalation.ID, escalation.From, escalation.At = escalationID(from), cmp.Or(escalation.From, from.Number), time.Now().UTC()
	for _, id := range []string{escalation.ID, liftedOn(escalation.ID, to)} {
		if lifted, err := tx.Lifted(ctx, from.Repository, id); err != nil || lifted {
			return nil, err
		}
	}
	return &escalation, nil
}

// settledByMerge holds for a merge into the base that an escalation was raised
// under: whoever merged it there has decided. Any other merge decides nothing.
func settledByMerge(pull store.Pull) bool {
	return pull.Escalation != nil && pull.Merged && pull.BaseRef == pull.Escalation.BaseRef
}

// liftedOn names an escalation as one pull request is freed from it.
func liftedOn(id string, pull store.Pull) string { return fmt.Sprintf("%s on %d", id, pull.Number) }

// lift records that a person has ended a pull request's escalation. That frees
// no other while the one that it was raised on still waits for a person.
func lift(ctx context.Context, tx *store.Tx, pull store.Pull) error {
	open, err := tx.OpenPulls(ctx, pull.Repository)
	if err != nil {
		return err
	}
	id := escalationID(pull)
	if slices.ContainsFunc(open, func(other store.Pull) bool {
		return other.Number != pull.Number && other.Escalation != nil && other.Escalation.From == 0 && escalationID(other) == id
	}) {
		id = liftedOn(id, pull)
	}
	return tx.Lift(ctx, pull.Repository, id)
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
	ctx, unlock, err := w.locks.lock(ctx, to.lockKey())
	if err != nil {
		return err
	}
	defer unlock()
	return w.Store.Update(ctx, func(tx *store.Tx) error {
		pull, err := tx.Pull(ctx, to.Repository.ID, to.Number)
		if err != nil || pull.Escalation != nil || pull.Run == "" {
			return err
		}
		escalation, err := passedOn(ctx, tx, from, pull)
		if err != nil || escalation == nil {
			return err
		}
		return setEscalation(ctx, tx, to, &pull, escalation)
	})
}

// releaseHeirs frees the open pull requests that inherited an escalation which has since ended.
func (w *Workers) releaseHeirs(ctx context.Context, on target) error {
	open, err := w.Store.OpenPulls(ctx, on.Repository.ID)
	for _, other := range open {
		if err == nil && other.Escalation != nil {
			err = w.release(ctx, on.Number, target{on.Repository, other.Number})
		}
	}
	return err
}

func (w *Workers) release(ctx context.Context, from int, heir target) error {
	ctx, unlock, err := w.locks.lock(ctx, heir.lockKey())
	if err != nil {
		return err
	}
	defer unlock()
	return w.Store.Update(ctx, func(tx *store.Tx) error {
		pull, err := tx.Pull(ctx, heir.Repository.ID, heir.Number)
		// What was decided for one base says nothing for another.
		if err != nil || pull.Escalation == nil || pull.Escalation.From != from || pull.Escalation.BaseRef != pull.BaseRef {
			return err
		}
		if lifted, err := tx.Lifted(ctx, pull.Repository, escalationID(pull)); err != nil || !lifted {
			return err
		}
		if err := setEscalation(ctx, tx, heir, &pull, nil); err != nil {
			return err
		}
		return refill(ctx, tx, pull)
	})
}
