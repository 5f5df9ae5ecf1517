// Package work does what events ask for. Every job reads the present state and
// acts on that, so jobs may run late, twice or in any order.
package work

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
	"github.com/rs/zerolog"

	"lattice/app/attest"
	"lattice/app/database"
	"lattice/app/history"
	"lattice/app/hub"
	"lattice/app/logs"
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
	Member    *store.Member
	GitHub    *hub.App
	Sandbox   sandbox.Sandbox
	Log       zerolog.Logger
	Signer    *attest.Signer
	Retention history.Retention
	Upkeep
	// Workspaces is a folder.
	Workspaces string
	// RunsPerAuthor is how many runs one author can have going on, or 0 for a share of the judges.
	RunsPerAuthor int
	// Grace is how long Stop lets the jobs under way go on.
	Grace time.Duration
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
	// used wakes followWarmUps.
	used      chan int64
	warming   sync.Mutex
	loops     sync.WaitGroup
	stopLoops context.CancelFunc
}

// New returns workers that accept events at once, and act on them after Start.
// A member without judges only ever accepts.
func New(options Options) (*Workers, error) {
	w := &Workers{
		Options: options, locks: locks{member: options.Member, held: map[lockKey]chan struct{}{}},
		used: make(chan int64, 64),
	}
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
	add(w, all, w.erase)
	add(w, all, w.linkReverts)
	add(w, all, w.reconcile)
	add(w, all, w.redeliver)
	add(w, all, w.discover)
	add(w, all, w.catchUp)
	add(w, all, w.obeyUnheard)
	add(w, all, w.followRules)
	add(w, all, w.judgeGroup)
	add(w, all, w.failOverdue)

	config := &river.Config{
		ID: w.Member.ID, Workers: all, SoftStopTimeout: options.Grace,
		// During an upgrade, a new kind of job is left to the processes that know it.
		FetchOnlyKnownKinds: true,
		Middleware:          []rivertype.Middleware{&logs.Tracer{Log: options.Log}},
		Queues: map[string]river.QueueConfig{
			// Jobs that only talk to GitHub never wait for a run.
			river.QueueDefault: {MaxWorkers: 16},
			queueJudge:         {MaxWorkers: w.Member.Judges},
			queueFetch:         {MaxWorkers: 16, FetchPollInterval: time.Second},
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
		), river.NewPeriodicJob(
			river.PeriodicInterval(reconcileInterval),
			func() (river.JobArgs, *river.InsertOpts) { return reconcileJob{}, nil },
			nil,
		)},
	}
	if w.Member.Judges == 0 {
		config.Queues, config.PeriodicJobs = nil, nil
	}
	var err error
	w.queue, err = options.Store.NewQueue(config)
	return w, err
}

// Start begins work.
func (w *Workers) Start(ctx context.Context) error {
	// Events may have been missed while this process was down, whoever leads.
	if err := w.enqueue(ctx, reconcileJob{round: round{Start: true}}); err != nil || w.Member.Judges == 0 {
		return err
	}
	var working context.Context
	working, w.stopLoops = context.WithCancel(ctx)
	if err := w.Member.Rescue(working, &w.loops); err != nil {
		return err
	}
	w.loops.Go(func() { w.giveTurns(working) })
	w.loops.Go(func() { w.tidy(working) })
	w.loops.Go(func() { w.followWarmUps(working) })
	return w.queue.Start(ctx)
}

// Stop starts no further job, and waits for those under way. Any that outlast
// the grace are interrupted and stay queued, with no attempt spent.
func (w *Workers) Stop(ctx context.Context) error {
	if w.stopLoops == nil {
		return nil
	}
	w.stopLoops()
	defer w.loops.Wait()
	return w.queue.Stop(ctx)
}

// add registers work, with the rules for retrying that all jobs share.
func add[T river.JobArgs](w *Workers, all *river.Workers, work func(context.Context, *river.Job[T]) error) {
	river.AddWorker(all, river.WorkFunc(func(ctx context.Context, job *river.Job[T]) error {
		log := zerolog.Ctx(ctx)
		defer w.Member.Working(job.JobRow)()
		bound, release := w.Member.Bind(ctx)
		defer release()
		err := work(bound, job)
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			// River knows an interrupted job by this error, and spends no attempt on it.
			return ctx.Err()
		}
		if bound.Err() != nil || errors.Is(err, store.ErrLapsed) {
			log.Warn().Err(store.ErrLapsed).Msg("handing the job on")
			return river.JobSnooze(w.Member.Term / 5)
		}
		err = storableError{err}
		if wait, limited := hub.RateLimited(err); limited {
			log.Warn().Err(err).Msg("waiting for the rate limit")
			return river.JobSnooze(jittered(wait))
		}
		if job.Attempt >= maxRefusals && (hub.Refused(err) || hub.Gone(err)) {
			log.Error().Err(err).Msg("giving up")
			return river.JobCancel(err)
		}
		level := zerolog.WarnLevel
		if errors.Is(err, errFetching) {
			level = zerolog.InfoLevel
		}
		log.WithLevel(level).Err(err).Msg("will try again")
		return err
	}))
}

// storableError has a text that Postgres takes. River stores the ends of many
// jobs in one statement, which a single NUL would fail.
type storableError struct{ error }

func (e storableError) Error() string { return database.Text(e.error.Error()) }
func (e storableError) Unwrap() error { return e.error }

type backoff time.Duration

func (b backoff) NextRetry(job *rivertype.JobRow) time.Time {
	const maxDoublings = 20
	return time.Now().Add(jittered(min(time.Duration(b)<<min(job.Attempt-1, maxDoublings), longestWait)))
}

// jittered adds up to a quarter, and at most a minute, so that jobs that failed together do not return together.
func jittered(wait time.Duration) time.Duration { return wait + rand.N(min(wait/4, time.Minute)+1) }

// bestEffort drops a refusal, which would only be repeated, and keeps an outage.
func bestEffort(ctx context.Context, what string, err error) error {
	if !hub.Refused(err) {
		return err
	}
	zerolog.Ctx(ctx).Warn().Err(err).Msg("GitHub refused " + what)
	return nil
}
