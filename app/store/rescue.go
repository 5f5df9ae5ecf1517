package store

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
	"github.com/rs/zerolog"

	"lattice/app/database"
)

// completionTime is far longer than River takes to store that a job has ended.
const completionTime = 10 * time.Second

type attempt struct {
	job    int64
	number int
}

// working is what the process knows of the jobs that the queue says it has.
type working struct {
	active sync.Map
	// missing has, for those that are not active, when that was first seen.
	missing map[attempt]time.Time
}

// Working notes that a job is under way here, until done is called.
func (m *Member) Working(job *rivertype.JobRow) (done func()) {
	key := attempt{job.ID, job.Attempt}
	m.jobs.active.Store(key, true)
	return func() { m.jobs.active.Delete(key) }
}

// Rescue queues the jobs of dead processes again: now, and from now on until ctx
// ends. River alone goes by a job's age, so would leave them for longer than any run.
func (m *Member) Rescue(ctx context.Context, group *sync.WaitGroup) error {
	if err := m.rescue(ctx); err != nil {
		return err
	}
	group.Go(func() { m.repeat(ctx, "could not look for abandoned jobs", m.rescue) })
	return nil
}

func (m *Member) rescue(ctx context.Context) error {
	s, direct := m.store, Queries{m.store.db.Writer}
	if m.Shared() {
		// One that is locked has a transaction under way, which is waited out.
		if err := direct.exec(ctx, `DELETE FROM leases WHERE id IN (SELECT id FROM leases WHERE expires_at < `+s.now()+` FOR UPDATE SKIP LOCKED)`); err != nil {
			return err
		}
	}
	// The jobs are read first, so that a process that has just started is not taken for dead.
	running, err := s.queue.JobList(ctx, river.NewJobListParams().States(rivertype.JobStateRunning).First(10_000))
	if err != nil {
		return err
	}
	alive, err := database.Column[string](ctx, s.db, `SELECT process FROM leases`)
	if err != nil {
		return err
	}
	missing := map[attempt]time.Time{}
	for _, job := range running.Jobs {
		holder := holderOf(job)
		if slices.Contains(alive, holder) && (holder != m.ID || !m.jobs.lost(job, missing)) {
			continue
		}
		moved, err := direct.changed(ctx, `UPDATE river_job SET state = 'available' WHERE id = $1 AND state = 'running' AND attempt = $2`, job.ID, job.Attempt)
		if err != nil {
			return err
		} else if moved {
			zerolog.Ctx(ctx).Warn().Str("job", job.Kind).Int64("job_id", job.ID).Msg("queued an abandoned job again")
		}
	}
	m.jobs.missing = missing
	return nil
}

func holderOf(job *rivertype.JobRow) string {
	if len(job.AttemptedBy) == 0 {
		return ""
	}
	return job.AttemptedBy[len(job.AttemptedBy)-1]
}

// lost reports whether one of our own jobs has long been running in the queue
// only, as when a connection broke while it was being fetched or completed.
func (w *working) lost(job *rivertype.JobRow, missing map[attempt]time.Time) bool {
	key := attempt{job.ID, job.Attempt}
	if _, active := w.active.Load(key); active {
		return false
	}
	since, seen := w.missing[key]
	if !seen {
		since = time.Now()
	}
	missing[key] = since
	return time.Since(since) > completionTime
}
