package work

import (
	"context"
	"time"

	"github.com/riverqueue/river"

	"lattice/app/disk"
	"lattice/app/metrics"
)

const (
	tidyInterval = time.Minute
	// logsInterval is longer, because adding the logs up reads a row of every run.
	logsInterval = time.Hour
	// logsShare divides the budget. Logs cannot be fetched again, so mirrors never push them out.
	logsShare = 4
)

// Upkeep is what a process needs to look after its own disk, and to report on itself.
type Upkeep struct {
	Disk    *disk.Disk
	Metrics *metrics.Metrics
	budget  int64
	due     chan struct{}
}

// NewUpkeep takes the budget in bytes.
func NewUpkeep(folders *disk.Disk, budget int64, measures *metrics.Metrics) Upkeep {
	return Upkeep{Disk: folders, Metrics: measures, budget: budget, due: make(chan struct{}, 1)}
}

func (u Upkeep) tidySoon() {
	select {
	case u.due <- struct{}{}:
	default:
	}
}

// tidy keeps mirrors, caches and logs within the budget until ctx ends. It is no
// job, because each worker has a disk of its own. A worker that was down during
// an uninstall finds here that the store no longer knows the repository.
func (w *Workers) tidy(ctx context.Context) {
	var logs int64
	var logsFitted time.Time
	for ctx.Err() == nil {
		if time.Since(logsFitted) > logsInterval {
			size, err := w.fitLogs(ctx)
			if w.warn(ctx, err, "could not fit the logs into the disk budget"); err == nil {
				logs, logsFitted = size, time.Now()
			}
		}
		usage, err := w.fitFolders(ctx, w.budget-min(logs, w.budget/logsShare))
		w.warn(ctx, err, "could not tidy the data folder")
		w.Metrics.SetDisk(w.budget, usage.Mirrors, usage.Caches, logs)
		select {
		case <-ctx.Done():
		case <-w.due:
		case <-time.After(tidyInterval):
		}
	}
}

func (w *Workers) warn(ctx context.Context, err error, message string) {
	if err != nil && ctx.Err() == nil {
		w.Log.Warn().Err(err).Msg(message)
	}
}

func (w *Workers) fitLogs(ctx context.Context) (int64, error) {
	open, err := w.Store.AllOpenPulls(ctx)
	if err != nil {
		return 0, err
	}
	return w.Store.History.FitLogs(ctx, w.budget/logsShare, open)
}

func (w *Workers) fitFolders(ctx context.Context, room int64) (disk.Usage, error) {
	repositories, err := w.Store.Repositories(ctx)
	if err != nil {
		return disk.Usage{}, err
	}
	ids := make([]int64, len(repositories))
	for i, repository := range repositories {
		ids[i] = repository.ID
	}
	return w.Disk.Tidy(ctx, ids, room)
}

// WatchQueues adds the backlog to the metrics.
func (w *Workers) WatchQueues() {
	w.Metrics.WatchQueues(w.Store.Backlogs, river.QueueDefault, queueJudge, queueWarm, queueFetch)
}
