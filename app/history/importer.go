package history

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Importer adds records, outcomes and exports to a history. Importing them again changes nothing.
type Importer struct {
	History *History
	// Into takes what names no repository, and an export of one repository. It may be zero.
	Into Repository
	Imported

	pending []entry
}

// Imported is what an Importer has done so far.
type Imported struct {
	Runs     int `json:"runs"`
	Outcomes int `json:"outcomes"`
	// Known counts those that the history had already.
	Known      int          `json:"known"`
	Unreadable []Unreadable `json:"unreadable"`
}

// Unreadable is a file, or a line of one, that was left out.
type Unreadable struct {
	Path    string `json:"path"`
	Problem string `json:"problem"`
}

// entry is a run, or an outcome, on its way in.
type entry struct {
	path       string
	repository Repository
	run        Run
	outcome    *Outcome
}

// errConflict keeps one record from silently standing in for another.
var errConflict = errors.New("the history has another one with this id")

func (im *Importer) leaveOut(path string, problem error) {
	im.Unreadable = append(im.Unreadable, Unreadable{path, problem.Error()})
}

func (im *Importer) add(ctx context.Context, e entry, problem error) error {
	if problem == nil && e.repository.ID == 0 {
		problem = errors.New("it names no repository, and none was chosen")
	}
	if problem != nil {
		im.leaveOut(e.path, problem)
		return nil
	}
	if im.pending = append(im.pending, e); len(im.pending) < batchSize {
		return nil
	}
	started := time.Now()
	err := im.flush(ctx)
	if time.Since(started) > 50*time.Millisecond {
		yield()
	}
	return err
}

func (im *Importer) flush(ctx context.Context) error {
	entries := im.pending
	if im.pending = nil; len(entries) == 0 {
		return nil
	}
	return im.History.write(ctx, func(w *writer) error {
		for _, e := range entries {
			err := w.exec(ctx, `INSERT INTO history_repositories (id, name) VALUES ($1, $2) ON CONFLICT DO NOTHING`, e.repository.ID, e.repository.Name)
			if err != nil {
				return err
			}
			store, added := w.importRun, &im.Runs
			if e.outcome != nil {
				store, added = w.importOutcome, &im.Outcomes
			}
			switch fresh, err := store(ctx, e); {
			case errors.Is(err, errConflict):
				im.leaveOut(e.path, err)
			case err != nil:
				return err
			case fresh:
				*added++
			default:
				im.Known++
			}
		}
		return nil
	})
}

// importRun replaces only an imported run, and only with a later revision of it.
func (w *writer) importRun(ctx context.Context, e entry) (fresh bool, _ error) {
	run := e.run
	run.Repository = e.repository
	known, err := readRun(ctx, w, []int64{run.Repository.ID}, run.Report.RunID)
	if err == nil {
		same := known.Report.HeadSHA == run.Report.HeadSHA && known.Report.StartedAt.Equal(run.Report.StartedAt)
		switch later := len(run.Revisions) - len(known.Revisions); {
		case !same, known.Source == FromImport && later == 0 && !bytes.Equal(known.Record, run.Record):
			return false, fmt.Errorf("%s: %w", run.Report.RunID, errConflict)
		case known.Source != FromImport, later < 0:
			return false, nil
		case later == 0:
			return false, w.completeLogs(ctx, run)
		}
	} else if !errors.Is(err, ErrNotFound) {
		return false, err
	}
	if err := w.put(ctx, run); err != nil || !run.LogsPruned {
		return true, err
	}
	return true, w.exec(ctx, `INSERT INTO history_logs (run, repository, ended_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
		run.Report.RunID, run.Repository.ID, run.Report.EndedAt.UnixMicro())
}

// completeLogs is for an export of a run that first came as a bare record.
func (w *writer) completeLogs(ctx context.Context, run Run) error {
	if logs, _, err := readLogs(ctx, w, run.Repository.ID, run.Report.RunID); err != nil || len(logs) > 0 || len(run.Logs) == 0 {
		return err
	}
	return w.put(ctx, run)
}

func (w *writer) importOutcome(ctx context.Context, e entry) (fresh bool, _ error) {
	outcome := *e.outcome
	outcome.Repository = e.repository
	known, err := readOutcomes(ctx, w, `o.id = $1 AND o.repository = $2`, outcome.ID, e.repository.ID)
	switch {
	case err != nil:
		return false, err
	case len(known) == 0:
		return true, w.link(ctx, outcome)
	case known[0].Event != outcome.Event || known[0].Run != outcome.Run || !slices.Equal(known[0].ContextRefs, outcome.ContextRefs):
		return false, fmt.Errorf("%s: %w", outcome.ID, errConflict)
	}
	return false, nil
}
