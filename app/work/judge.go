package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/riverqueue/river"
	"github.com/rs/zerolog"

	"lattice/app/database"
	"lattice/app/disk"
	"lattice/app/history"
	"lattice/app/hub"
	"lattice/app/store"
	"lattice/judge"
	"lattice/judge/evidence"
	"lattice/judge/manifest"
	"lattice/judge/workspace"
	"lattice/webhook"
)

const (
	// fetchAttempts span about a minute, for a commit that GitHub cannot serve yet.
	fetchAttempts = 8
	// runAttempts are fewer, because each one may have run the tests.
	runAttempts = 3
	runLimit    = 2 * time.Hour
)

var errNoManifest = errors.New("neither the base nor the head has a manifest")

// outcome is what judging a run has found.
type outcome struct {
	report *evidence.Report
	lineage
}

// judge takes a run to its end: a stored report, even if only of our own failure.
func (w *Workers) judge(ctx context.Context, job *river.Job[judgeJob]) error {
	on := job.Args.target
	w.Store.Reconsider()
	defer w.Store.Reconsider()
	defer w.noteUse(on.Repository.ID)
	// The run that this one has replaced may still be winding down.
	ctx, unlock, err := w.locks.lock(ctx, on.runKey())
	if err != nil {
		return err
	}
	defer unlock()
	run, err := w.Store.Run(ctx, job.Args.Run)
	if err != nil || !run.State.Pending() {
		return err
	}
	pull, err := w.Store.Pull(ctx, on.Repository.ID, on.Number)
	if err != nil {
		return err
	}
	if job.Attempt > fetchAttempts {
		// No attempt lived to say why, so the run itself may be what ends the process.
		return w.conclude(ctx, on, run, outcome{report: failure(on, pull, run, fmt.Errorf("the run was interrupted %d times", fetchAttempts))})
	}
	if err := w.advance(ctx, on, run, store.Running); err != nil {
		return err
	}

	limited, cancel := context.WithTimeout(ctx, runLimit)
	defer cancel()
	result, err := w.execute(limited, on, pull, run)
	report := result.report
	switch trouble := passingTrouble(job.Attempt, report, err); {
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		report = failure(on, pull, run, fmt.Errorf("the run did not end within %s", runLimit))
	case errors.Is(err, errNoManifest):
		return w.advance(ctx, on, run, store.Cancelled)
	case trouble != nil:
		return trouble
	case hub.Gone(err):
		// Nothing can be published now. A survey starts the run anew once the App has access again.
		return river.JobCancel(err)
	case err != nil:
		report = failure(on, pull, run, err)
	}
	zerolog.Ctx(ctx).Info().Str("head", run.Head).Str("verdict", string(report.Verdict)).Msg("judged")
	w.Metrics.RunEnded(report)
	return w.conclude(ctx, on, run, outcome{report, result.lineage})
}

// passingTrouble returns what went wrong with an attempt at a run, if another is worth making.
func passingTrouble(attempt int, report *evidence.Report, err error) error {
	switch _, limited := hub.RateLimited(err); {
	case err != nil && (limited || attempt < fetchAttempts):
		return err
	case err == nil && report.Error != nil && report.Error.Fault == evidence.FaultJudge && attempt < runAttempts:
		return errors.New(report.Error.Message)
	}
	return nil
}

// advance moves a run on and has that published, unless it was cancelled meanwhile.
func (w *Workers) advance(ctx context.Context, on target, run store.Run, state store.RunState) error {
	return w.Store.Update(ctx, func(tx *store.Tx) error {
		if moved, err := tx.AdvanceRun(ctx, run.ID, state, nil); err != nil || !moved {
			return err
		}
		return tx.Enqueue(ctx, publishJob{on, run.Head})
	})
}

// conclude is advance for a run's end. The report and the count of retries are
// stored together, so a job that runs twice counts once.
func (w *Workers) conclude(ctx context.Context, on target, run store.Run, result outcome) error {
	*result.report = history.Conceal(*result.report, nil)
	ctx, unlock, err := w.locks.lock(ctx, on.lockKey())
	if err != nil {
		return err
	}
	defer unlock()
	return w.Store.Update(ctx, func(tx *store.Tx) error {
		if now, err := tx.Run(ctx, run.ID); err != nil || !now.State.Pending() {
			return err
		}
		if err := countRetries(ctx, tx, on, run, result); err != nil {
			return err
		}
		if _, err := tx.AdvanceRun(ctx, run.ID, store.Judged, result.report); err != nil {
			return err
		}
		if err := tx.Enqueue(ctx, publishJob{on, run.Head}); err != nil {
			return err
		}
		// The first warm-up follows the first run, so as not to slow it down.
		if repository, err := tx.Repository(ctx, on.Repository.ID); err != nil || repository.WarmCommit != "" {
			return err
		}
		return queueWarmUp(ctx, tx, on.Repository.ID)
	})
}

func failure(on target, pull store.Pull, run store.Run, cause error) *evidence.Report {
	now := time.Now().UTC()
	report := &evidence.Report{
		RunID: run.ID, StartedAt: now, EndedAt: now, BaseRef: run.BaseRef, HeadSHA: run.Head,
		Origin: originOf(on, pull), Agent: agentOf(pull, run.Description), Retries: evidence.Retries{Max: manifest.DefaultMaxRetries},
		Error: &evidence.Error{Fault: evidence.FaultJudge, Message: database.Public(cause)},
	}
	report.Decide(evidence.Decisions{})
	return report
}

func (w *Workers) execute(ctx context.Context, on target, pull store.Pull, run store.Run) (outcome, error) {
	input := judge.Input{RunID: run.ID, BaseRef: run.BaseRef, Head: run.Head, Description: run.Description, Origin: originOf(on, pull)}
	result := outcome{report: new(evidence.Report)}
	err := w.withCommits(ctx, on.Repository, pull.CloneURL, input, func(input judge.Input) error {
		if err := w.Store.SetRulesAt(ctx, on.Repository.ID, run.ID, input.Base); err != nil {
			return err
		}
		input.Agent = agentIn(ctx, pull, input)
		result.lineage = readLineage(ctx, input)
		*result.report = judge.Run(ctx, input)
		return nil
	})
	return result, err
}

// withCommits fetches input's base branch and its head, if it has one, and
// completes it for use.
func (w *Workers) withCommits(ctx context.Context, repository webhook.Repository, cloneURL string, input judge.Input, use func(judge.Input) error) error {
	mirror, release, err := w.Disk.OpenMirror(ctx, repository.ID)
	if err != nil {
		return fmt.Errorf("open the mirror: %w", err)
	}
	defer release()
	var commits []string
	if input.Head != "" {
		commits = append(commits, input.Head)
	}
	err = w.GitHub.Repo(repository).WithReadToken(ctx, func(token string) (err error) {
		input.Base, err = mirror.Fetch(ctx, workspace.Remote{URL: cloneURL, Token: token}, input.BaseRef, commits...)
		return err
	})
	if err != nil {
		return fmt.Errorf("could not fetch the commits: %w", err)
	}
	input.Head = cmp.Or(input.Head, input.Base)
	input.Repo, input.Sandbox, input.CacheKey, input.WorkDir = mirror, w.Sandbox, disk.CacheKey(repository.ID), filepath.Join(w.Workspaces, newID())
	// A manifest that cannot be read is the judge's to report.
	if governed, err := judge.Governed(ctx, input); err == nil && !governed {
		return errNoManifest
	}
	return use(input)
}
