package history

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"lattice/app/database"
)

const exportVersion = "lattice.export.v1"

// exportHeader is the first line of an export.
type exportHeader struct {
	SchemaVersion string       `json:"schema_version"`
	Repositories  []Repository `json:"repositories"`
}

// exportLine is each further line: a run or an outcome.
type exportLine struct {
	Repository int64 `json:"repository"`
	claim
	Record     json.RawMessage `json:"record,omitempty"`
	Revisions  []Revision      `json:"revisions,omitempty"`
	Logs       []Log           `json:"logs,omitempty"`
	LogsPruned bool            `json:"logs_pruned,omitempty"`
	Outcome    *Outcome        `json:"outcome,omitempty"`
}

// Export writes the selected runs and outcomes whole, oldest first, as lines of JSON.
func (h *History) Export(ctx context.Context, filter Filter, out io.Writer) error {
	choices, err := h.Choices(ctx, filter.Repositories)
	if err != nil {
		return err
	}
	lines := json.NewEncoder(out)
	if err := lines.Encode(exportHeader{exportVersion, choices.Repositories}); err != nil {
		return err
	}
	where := filter.runs()
	keys, err := database.List(ctx, h.db, func(k *Key) []any { return []any{&k.Repository, &k.ID} },
		`SELECT repository, id FROM history_runs WHERE `+where.String()+` ORDER BY ended_at, id, repository`, where.args...)
	if err != nil {
		return err
	}
	for _, key := range keys {
		run, err := h.Run(ctx, []int64{key.Repository}, key.ID)
		if errors.Is(err, ErrNotFound) {
			continue // pruned meanwhile
		} else if err != nil {
			return err
		}
		line := exportLine{Repository: key.Repository, claim: run.claim, Record: run.Record, Revisions: run.Revisions, Logs: run.Logs, LogsPruned: run.LogsPruned}
		if run.Source != FromImport {
			line.claim = claim{run.Source, run.Envelope}
		}
		if err := lines.Encode(line); err != nil {
			return err
		}
	}
	outcomes, err := h.Outcomes(ctx, filter)
	for _, outcome := range slices.Backward(outcomes) {
		if err := lines.Encode(exportLine{Repository: outcome.Repository.ID, Outcome: &outcome}); err != nil {
			return err
		}
	}
	return err
}
