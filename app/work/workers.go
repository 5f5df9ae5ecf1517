// Package work does what events ask for. Every job reads the present state and
// acts on that, so jobs may run late, twice or in any order.
package work

import (
	"context"
	"database/sql"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
	"github.com/rs/zerolog"

	"lattice/app/attest"
	"lattice/app/history"
	"lattice/app/hub"
	"lattice/app/store"
	"lattice/judge/sandbox"
)

const (
	longestWait = 5 * time.Minute
	// maxAttempts outlasts an outage of three days.
	maxAttempts = 1000
	// maxRefusals is where a job ends when GitHub keeps saying no.
	maxRefusals = 12
)

// Options are what the workers work with.
type Options struct {
	Store     *store.Store
	GitHub    *hub.App
	Sandbox   sandbox.Sandbox
	Log       zerolog.Logger
	Signer    *attest.Signer
	Retention history.Retention
	// Mirrors and Workspaces are folders.
	Mirrors, Workspaces string
	// Judges is how many runs go on at once.
	Judges int
	// FirstRetry is the wait after a job's first failure. It doubles with each further one.
	FirstRetry time.Duration
	// RunURL is the address of a run's page, or empty while the dashboard is closed.
	RunURL func(id string) string
}

// Workers work the queue.
type Workers struct {
	Options
	queue *river.Client[*sql.Tx]
	locks locks
}

// New returns workers that accept events at once, and act on them after Start.
func New(options Options) (*Workers, error) {
	w := &Workers{Options: options}
	all := river.NewWorkers()
	add(w, all, w.handleEvent)
	add(w, all, w.refreshPull)
	add(w, all, w.judge)
	add(w, all, w.warm)
	add(w, all, w.publish)
	add(w, all, w.reply)
	add(w, all, w.announceEscalation)
	add(w, all, w.learn)
	add(w, all, w.sweep)
	add(w, all, w.archive)
	add(w, all, w.linkReverts)
	add(w, all, w.catchUp)

	var err error
	w.queue, err = options.Store.NewQueue(&river.Config{
		Workers: all,
		Queues: map[string]river.QueueConfig{
			// Jobs that only talk to GitHub never wait for a run.
			river.QueueDefault: {MaxWorkers: 16},
			queueJudge:         {MaxWorkers: options.Judges},
			queueWarm:          {MaxWorkers: 1, FetchPollInterval: time.Second},
		},
		// New jobs announce themselves; the poll finds retries.
		FetchCooldown: time.Millisecond, FetchPollInterval: 200 * time.Millisecond,
		JobTimeout: runLimit + time.Hour, MaxAttempts: maxAttempts, RetryPolicy: backoff(options.FirstRetry),
		Logger: slog.New(zerolog.NewSlogHandler(options.Log.Level(max(options.Log.GetLevel(), zerolog.WarnLevel)))),
		PeriodicJobs: []*river.PeriodicJob{river.NewPeriodicJob(
			river.PeriodicInterval(sweepInterval),
			func() (river.JobArgs, *river.InsertOpts) { return sweepJob{}, nil },
			&river.PeriodicJobOpts{RunOnStart: true},
		)},
	})
	return w, err
}

// Start begins work.
func (w *Workers) Start(ctx context.Context) error { return w.queue.Start(ctx) }

// Stop interrupts the jobs under way, which stay queued, and waits for them.
func (w *Workers) Stop(ctx context.Context) error { return w.queue.StopAndCancel(ctx) }

// add registers work, with the rules for retrying that all jobs share.
func add[T river.JobArgs](w *Workers, all *river.Workers, work func(context.Context, *river.Job[T]) error) {
	river.AddWorker(all, river.WorkFunc(func(ctx context.Context, job *river.Job[T]) error {
		log := w.Log.With().Str("job", job.Kind).Int64("job_id", job.ID).Int("attempt", job.Attempt).Logger()
		err := work(log.WithContext(ctx), job)
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			// River knows an interrupted job by this error, and spends no attempt on it.
			return ctx.Err()
		}
		if wait, limited := hub.RateLimited(err); limited {
			log.Warn().Err(err).Msg("waiting for the rate limit")
			return river.JobSnooze(wait)
		}
		if job.Attempt >= maxRefusals && (hub.Refused(err) || hub.Gone(err)) {
			log.Error().Err(err).Msg("giving up")
			return river.JobCancel(err)
		}
		log.Warn().Err(err).Msg("will try again")
		return err
	}))
}

type backoff time.Duration

func (b backoff) NextRetry(job *rivertype.JobRow) time.Time {
	const maxDoublings = 20
	return time.Now().Add(min(time.Duration(b)<<min(job.Attempt-1, maxDoublings), longestWait))
}

// bestEffort drops a refusal, which would only be repeated, and keeps an outage.
func bestEffort(ctx context.Context, what string, err error) error {
	if !hub.Refused(err) {
		return err
	}
	zerolog.Ctx(ctx).Warn().Err(err).Msg("GitHub refused " + what)
	return nil
}
