package history

import (
	"context"
	"encoding/json"
	"strings"

	"lattice/app/database"
	"lattice/judge/evidence"
)

// Figures are the shell Lattice's metrics of one run, or their sums.
type Figures struct {
	// The statuses are those of pipeline.status: an error is a failure, and needing a person an escalation.
	Pass               int `json:"runs_pass"`
	Fail               int `json:"runs_fail"`
	Escalation         int `json:"runs_escalation"`
	ACTotal            int `json:"ac_total"`
	ACCovered          int `json:"ac_covered"`
	Drift              int `json:"drift_count"`
	ComplianceWarnings int `json:"compliance_warnings"`
	ReviewPassed       int `json:"review_passed"`
	ReviewFailed       int `json:"review_failed"`
	ReviewCannotVerify int `json:"review_cannot_verify"`
	TDDComplete        int `json:"tdd_complete"`
	TDDInvalid         int `json:"tdd_invalid"`
	RetryCount         int `json:"retry_count"`
	RetryRuns          int `json:"retry_runs"`
	LearnDrafts        int `json:"learn_drafts"`
}

const figureColumns = `pass, fail, escalation, ac_total, ac_covered, drift, compliance, review_passed, review_failed, review_cannot_verify, ` +
	`tdd_complete, tdd_invalid, retry_count, retry_runs, learn_drafts`

func (f *Figures) counts() []*int {
	return []*int{
		&f.Pass, &f.Fail, &f.Escalation, &f.ACTotal, &f.ACCovered, &f.Drift, &f.ComplianceWarnings, &f.ReviewPassed, &f.ReviewFailed, &f.ReviewCannotVerify,
		&f.TDDComplete, &f.TDDInvalid, &f.RetryCount, &f.RetryRuns, &f.LearnDrafts,
	}
}

// Runs is how many were summed.
func (f Figures) Runs() int { return f.Pass + f.Fail + f.Escalation }

// Reviews is how many review summaries they had.
func (f Figures) Reviews() int { return f.ReviewPassed + f.ReviewFailed + f.ReviewCannotVerify }

// Figures returns the run's own.
func (r *Run) Figures() Figures {
	m, status, retries := r.Report.Metrics, r.Report.Pipeline.Status, r.Report.Pipeline.RetryCount
	var process Process
	if r.Report.SchemaVersion != evidence.SchemaVersion {
		_ = json.Unmarshal(r.Record, &process) // Embedded evidence of another shape leaves the metrics readable.
	}
	return Figures{
		Pass: count(status == "pass"), Fail: count(status != "pass" && status != "escalation"), Escalation: count(status == "escalation"),
		ACTotal: m.ACTotal, ACCovered: m.ACCovered, Drift: m.DriftCount, ComplianceWarnings: m.ComplianceWarnings,
		ReviewPassed: m.ReviewPassed, ReviewFailed: m.ReviewFailed, ReviewCannotVerify: m.ReviewCannotVerify,
		TDDComplete: process.Metrics.TDDComplete, TDDInvalid: process.Metrics.TDDInvalid,
		RetryCount: retries, RetryRuns: count(retries > 0), LearnDrafts: count(r.Report.LoopState.LearnDraft != ""),
	}
}

// Totals sums the figures of the selected runs. The filter's times are widened to whole days in UTC.
func (h *History) Totals(ctx context.Context, filter Filter) (Figures, error) {
	where := filter.days()
	totals, err := database.List(ctx, h.db, func(f *Figures) []any { return fieldsOf(f.counts()) },
		`SELECT `+sums(figureColumns)+` FROM history_figures WHERE `+where.String(), where.args...)
	if err != nil {
		return Figures{}, err
	}
	return totals[0], nil
}

// Project is a repository's share of the history.
type Project struct {
	Repository
	Runs int
}

// Projects counts the selected runs of each repository that has any, in order of name.
func (h *History) Projects(ctx context.Context, filter Filter) ([]Project, error) {
	where := filter.days()
	return database.List(ctx, h.db, func(p *Project) []any { return []any{&p.ID, &p.Name, &p.Runs} }, `
		SELECT id, name, runs FROM history_repositories JOIN (
			SELECT repository, SUM(pass + fail + escalation) AS runs FROM history_figures WHERE `+where.String()+` GROUP BY repository
		) counted ON repository = id ORDER BY name, id`, where.args...)
}

func sums(columns string) string {
	return "COALESCE(SUM(" + strings.ReplaceAll(columns, ", ", "), 0), COALESCE(SUM(") + "), 0)"
}

func fieldsOf(counts []*int) []any {
	fields := make([]any, len(counts))
	for i, count := range counts {
		fields[i] = count
	}
	return fields
}

func addTo(sums, counts []*int) {
	for i, count := range counts {
		*sums[i] += *count
	}
}
