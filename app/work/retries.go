package work

import (
	"context"
	"errors"

	"lattice/app/store"
	"lattice/judge/evidence"
	"lattice/judge/loop"
)

// countRetries enters a run's report in its pull request's ledger, and
// escalates when that is due. The caller holds the pull request's lock.
func countRetries(ctx context.Context, tx *store.Tx, on target, run store.Run, result outcome) error {
	pull, err := tx.Pull(ctx, on.Repository.ID, on.Number)
	if err != nil {
		return err
	}
	ledger, err := tx.Ledger(ctx, pull)
	if err != nil {
		return err
	}
	escalation, err := inherit(ctx, tx, pull, &ledger, result.lineage)
	if err != nil {
		return err
	}
	// What a maintainer has waived is no failure.
	decided := *result.report
	if err := decide(ctx, tx.Queries, pull, &decided); err != nil {
		return err
	}
	held := pull.Escalation != nil || escalation != nil
	if !held && len(ledger.Attempts) == 0 {
		// Work that was in no trouble may honestly go on in another pull request.
		if err := tx.Unmark(ctx, pull); err != nil {
			return err
		}
	}
	if raised := ledger.Count(&decided, loop.Push{Content: run.Head, Subject: result.subject, Draft: pull.Draft, Held: held}); raised != nil {
		escalation = raised
	}
	if err := errors.Join(tx.SaveLedger(ctx, pull, ledger), tx.Mark(ctx, pull, result.marks(pull))); err != nil {
		return err
	}
	// An escalation is on the record of the run that brought it.
	ledger.Show(result.report)
	result.report.Decide(evidence.Decisions{Escalation: escalation})
	if escalation == nil {
		return nil
	}
	return setEscalation(ctx, tx, on, &pull, escalation)
}

// refill gives a pull request its retries back, unless it is still escalated.
func refill(ctx context.Context, tx *store.Tx, pull store.Pull) error {
	ledger, err := tx.Ledger(ctx, pull)
	if err != nil || pull.Escalation != nil {
		return err
	}
	ledger.Refill()
	return tx.SaveLedger(ctx, pull, ledger)
}

// refillIfPassed follows a waiver, which can turn the current result into a pass.
func (o *order) refillIfPassed(ctx context.Context) error {
	run, err := o.tx.Run(ctx, o.pull.Run)
	if err != nil || run.Report == nil {
		return err
	}
	if err := decide(ctx, o.tx.Queries, o.pull, run.Report); err != nil || run.Report.Verdict != evidence.VerdictPass {
		return err
	}
	return refill(ctx, o.tx, o.pull)
}
