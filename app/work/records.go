package work

import (
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"lattice/app/history"
	"lattice/app/store"
	"lattice/judge/evidence"
)

// archiveJob records the runs that no publishing has, and prunes the history.
type archiveJob struct{}

func (archiveJob) Kind() string { return "archive" }

// InsertOpts allows few attempts, since the next sweep brings another job.
func (archiveJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Priority: background, MaxAttempts: 5}
}

func (w *Workers) archive(ctx context.Context, _ *river.Job[archiveJob]) error {
	pulls, err := w.Store.PullsToRecord(ctx)
	if err != nil {
		return err
	}
	var failures []error
	for _, pull := range pulls {
		repository, err := w.Store.Repository(ctx, pull.Repository)
		if err != nil {
			return err
		}
		on := target{repository.Repository, pull.Number}
		held, unlock, err := w.locks.lock(ctx, on.lockKey())
		if err != nil {
			return err
		}
		failures = append(failures, w.keepRecords(held, on))
		unlock()
	}
	return errors.Join(append(failures, w.prune(ctx))...)
}

func (w *Workers) prune(ctx context.Context) error {
	open, err := w.Store.AllOpenPulls(ctx)
	if err != nil {
		return err
	}
	pruned, err := w.Store.History.Prune(ctx, w.Retention, time.Now(), open)
	for _, key := range pruned {
		if err := w.Store.DropRun(context.WithoutCancel(ctx), key); err != nil {
			return err
		}
	}
	return err
}

// keepRecords brings the history of a pull request up to date. The caller holds the lock.
func (w *Workers) keepRecords(ctx context.Context, on target) error {
	pull, err := w.Store.Pull(ctx, on.Repository.ID, on.Number)
	if err != nil {
		return err
	}
	runs, err := w.Store.RunsToRecord(ctx, pull)
	if err != nil {
		return err
	}
	approvals, err := w.Store.Approvals(ctx, pull)
	if err != nil {
		return err
	}
	for i, run := range runs {
		report := run.Report
		if report.Origin.PullRequest == 0 {
			// Such a report has the author for its agent.
			report.Origin, report.Agent = originOf(on, pull), agentOf(pull, "")
		}
		// The ledger has moved on, or been refilled. A record keeps the count that its run had.
		if report.Decide(decisionsOn(pull, approvals, &report)); len(report.Blocking()) == 0 {
			report.SpecAdvice = ""
		}
		if i+1 < len(runs) {
			report = asOf(report, runs[i+1].Report.StartedAt)
		}
		versions := []evidence.Report{report}
		if !run.Recorded {
			versions = []evidence.Report{asOf(report, report.EndedAt), report}
		}
		if err := w.saveVersions(ctx, on, versions); err != nil {
			return err
		}
		if !run.Recorded {
			if err := w.Store.MarkRecorded(ctx, report.RunID); err != nil {
				return err
			}
		}
	}
	return nil
}

// keepGroupRecords is keepRecords for the pull request's entries among some commits.
func (w *Workers) keepGroupRecords(ctx context.Context, on target, heads []string) error {
	for _, head := range heads {
		group, err := w.Store.Group(ctx, on.Repository.ID, head)
		if err != nil {
			return err
		} else if group.State != store.Judged || group.Number != on.Number {
			continue
		}
		pull, err := w.Store.Pull(ctx, on.Repository.ID, on.Number)
		if err != nil {
			return err
		}
		if err := decideGroup(ctx, w.Store.Queries, pull, group); err != nil {
			return err
		}
		group.Report.Origin.MergeQueue = true
		if err := w.saveVersions(ctx, on, []evidence.Report{*group.Report}); err != nil {
			return err
		}
	}
	return nil
}

func (w *Workers) saveVersions(ctx context.Context, on target, versions []evidence.Report) error {
	repository := history.Repository{ID: on.Repository.ID, Name: on.Repository.Owner + "/" + on.Repository.Name}
	var runs []history.Run
	for _, report := range versions {
		// An earlier release stored its reports as they came.
		report = history.Conceal(report, nil)
		envelope, err := w.Signer.Sign(ctx, report)
		if err != nil {
			return err
		}
		runs = append(runs, history.Run{Repository: repository, Source: history.FromService, Report: report, Envelope: envelope})
	}
	return w.Store.History.Save(ctx, runs...)
}

// asOf takes back the decisions that were made after a time.
func asOf(report evidence.Report, at time.Time) evidence.Report {
	var decisions evidence.Decisions
	for _, finding := range report.Findings {
		if finding.Approval != nil && !finding.Approval.At.After(at) {
			decisions.Approvals = append(decisions.Approvals, *finding.Approval)
		}
	}
	if report.Escalation != nil && !report.Escalation.At.After(at) {
		decisions.Escalation = report.Escalation
	}
	report.Decide(decisions)
	return report
}
