package history

import (
	"context"
	"encoding/json"
	"time"

	"lattice/app/database"
	"lattice/judge/evidence"
)

// Source is how a run came into the history.
type Source string

// The sources. Only the service's own runs are signed.
const (
	FromService Source = "service"
	FromLocal   Source = "local"
	FromImport  Source = "imported"
)

// Run is one run, whole.
type Run struct {
	Repository Repository
	Source     Source
	// Report is the record as it stands, with the decisions of people.
	Report evidence.Report
	// Record is the JSON that Report was read from.
	Record json.RawMessage
	// Envelope is the signed record. It is empty unless Source is FromService.
	Envelope json.RawMessage
	// Revisions are the verdict as first given, and each change to it since.
	Revisions []Revision
	// Logs are in the order of the steps. A step that ran no command has none.
	Logs []Log
	// LogsPruned means that the run had logs, and has outlived them.
	LogsPruned bool
	// Outcomes are oldest first.
	Outcomes []Outcome

	claim claim
}

// claim is what an imported run said of itself. Nothing vouches for it, so it
// is only handed on in an export.
type claim struct {
	Source   Source          `json:"source,omitempty"`
	Envelope json.RawMessage `json:"envelope,omitempty"`
}

// Revision is a verdict that a run has had.
type Revision struct {
	At        time.Time        `json:"at"`
	Verdict   evidence.Verdict `json:"verdict"`
	Headline  string           `json:"headline"`
	Escalated bool             `json:"escalated,omitempty"`
	Blocks    []Block          `json:"blocks,omitempty"`
}

// Block is a gate, and a category of the findings with which it stopped a run.
type Block struct {
	Gate     string `json:"gate"`
	Category string `json:"category"`
}

// Run returns a run of one of the repositories, or ErrNotFound.
func (h *History) Run(ctx context.Context, repositories []int64, id string) (Run, error) {
	run, err := h.RunWithoutLogs(ctx, repositories, id)
	if err == nil {
		run.Logs, run.LogsPruned, err = readLogs(ctx, h.db, run.Repository.ID, id)
	}
	return run, err
}

// RunWithoutLogs is Run for a caller that shows none.
func (h *History) RunWithoutLogs(ctx context.Context, repositories []int64, id string) (Run, error) {
	run, err := readRun(ctx, h.db, repositories, id)
	if err != nil {
		return Run{}, err
	}
	run.Outcomes, err = readOutcomes(ctx, h.db, `o.run = $1 AND o.repository = $2 ORDER BY o.created_at, o.id`, id, run.Repository.ID)
	return run, err
}

// readRun leaves out logs and outcomes. Where repositories share an id, the service's run wins.
func readRun(ctx context.Context, conn database.Conn, repositories []int64, id string) (Run, error) {
	fields := func(r *Run) []any {
		return []any{
			&r.Repository.ID, &r.Repository.Name, &r.Source, database.JSON(&r.Revisions), database.JSON(&r.claim),
			(*[]byte)(&r.Record), (*[]byte)(&r.Envelope),
		}
	}
	runs, err := database.List(ctx, conn, fields, `
		SELECT repository, name, source, revisions, claim, record, envelope
		FROM history_records JOIN history_repositories ON id = repository
		WHERE run = $1 AND `+among("repository", repositories)+` ORDER BY source DESC, repository LIMIT 1`, id)
	if err != nil {
		return Run{}, err
	} else if len(runs) == 0 {
		return Run{}, ErrNotFound
	}
	run := runs[0]
	run.Report, err = readReport(run.Record, run.Revisions[0].At)
	return run, err
}
