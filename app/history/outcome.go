package history

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"lattice/app/database"
)

// OutcomeType is what came of a run.
type OutcomeType string

// The types of outcome.
const (
	ReviewFinding OutcomeType = "review_finding"
	Rework        OutcomeType = "rework"
	EscapedDefect OutcomeType = "escaped_defect"
	Incident      OutcomeType = "incident"
	Success       OutcomeType = "success"
)

// OutcomeTypes lists them.
func OutcomeTypes() []OutcomeType {
	return []OutcomeType{ReviewFinding, Rework, EscapedDefect, Incident, Success}
}

// Severities lists those of an outcome, least first.
func Severities() []string { return []string{"none", "low", "medium", "high", "critical"} }

// Outcome is something that happened after a run. Its JSON is the shell Lattice's outcome link.
type Outcome struct {
	SchemaVersion string    `json:"schema_version"`
	Kind          string    `json:"kind"`
	ID            string    `json:"outcome_id"`
	CreatedAt     time.Time `json:"created_at"`
	Run           LinkedRun `json:"eval_run"`
	Event         `json:"outcome"`
	ContextRefs   []string `json:"context_refs"`
	Reviews       Reviews  `json:"eval_metrics"`

	Repository Repository `json:"-"`
}

// LinkedRun is the run that an outcome is of.
type LinkedRun struct {
	ID       string `json:"run_id"`
	Path     string `json:"path"`
	SpecFile string `json:"spec_file"`
	GitSHA   string `json:"git_sha"`
	Status   string `json:"pipeline_status"`
}

// Event is what happened. Its text is plain and untrusted.
type Event struct {
	Type     OutcomeType `json:"type"`
	Severity string      `json:"severity"`
	Source   string      `json:"source"`
	Summary  string      `json:"summary"`
	Owner    string      `json:"owner"`
}

// Reviews counts the review summaries of a run.
type Reviews struct {
	Total        int `json:"review_total"`
	Failed       int `json:"review_failed"`
	CannotVerify int `json:"review_cannot_verify"`
}

// NewOutcome links an event to a run.
func NewOutcome(id string, at time.Time, run Run, event Event, contextRefs ...string) Outcome {
	report := &run.Report
	return Outcome{
		SchemaVersion: "lattice.outcome-link.v1", Kind: "outcome-link", ID: id, CreatedAt: at.UTC(), Repository: run.Repository,
		Run:   LinkedRun{ID: report.RunID, SpecFile: report.SpecFile, GitSHA: report.GitSHA, Status: report.Pipeline.Status},
		Event: event, ContextRefs: append([]string{}, contextRefs...),
		Reviews: Reviews{report.Metrics.ReviewTotal, report.Metrics.ReviewFailed, report.Metrics.ReviewCannotVerify},
	}
}

// Check says why an outcome cannot be stored.
func (o Outcome) Check() error {
	switch {
	case o.ID == "" || o.Run.ID == "":
		return errors.New("an outcome needs an outcome_id and an eval_run.run_id")
	case !slices.Contains(OutcomeTypes(), o.Type):
		return fmt.Errorf("the type %q is none of %v", o.Type, OutcomeTypes())
	case !slices.Contains(Severities(), o.Severity):
		return fmt.Errorf("the severity %q is none of %v", o.Severity, Severities())
	}
	return nil
}

// Link stores outcomes. One whose id is there already changes nothing.
func (h *History) Link(ctx context.Context, outcomes ...Outcome) error {
	return h.write(ctx, func(w *writer) error {
		for _, outcome := range outcomes {
			if err := w.link(ctx, outcome); err != nil {
				return err
			}
		}
		return nil
	})
}

func (w *writer) link(ctx context.Context, o Outcome) error {
	if err := o.Check(); err != nil {
		return err
	}
	if _, err := w.touch(ctx, o.Repository.ID, o.Run.ID); err != nil {
		return err
	}
	return w.exec(ctx, `
		INSERT INTO history_outcomes (id, repository, run, created_at, type, document) VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING`,
		o.ID, o.Repository.ID, o.Run.ID, o.CreatedAt.UnixMicro(), o.Type, database.JSON(&o))
}

// Outcomes lists them newest first. The filter's times apply to the outcome,
// and its author and agent to the run.
func (h *History) Outcomes(ctx context.Context, filter Filter) ([]Outcome, error) {
	where := filter.during(filter.whose("o.repository"), "o.created_at")
	return readOutcomes(ctx, h.db, where.String()+` ORDER BY o.created_at DESC, o.id DESC`, where.args...)
}

func readOutcomes(ctx context.Context, conn database.Conn, where string, args ...any) ([]Outcome, error) {
	return database.List(ctx, conn, func(o *Outcome) []any { return []any{database.JSON(o), &o.Repository.ID, &o.Repository.Name} }, `
		SELECT o.document, p.id, p.name FROM history_outcomes o JOIN history_repositories p ON p.id = o.repository
		LEFT JOIN history_runs r ON r.id = o.run AND r.repository = o.repository WHERE `+where, args...)
}
