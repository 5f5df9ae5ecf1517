package reports

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"lattice/app/history"
	"lattice/comment/markdown"
	"lattice/judge/evidence"
)

// Scope is the part of a history that a report covers.
type Scope struct {
	History    *history.History
	Filter     history.Filter
	Limit      int
	Unreadable []history.Unreadable
}

// Run is a row of a list, under the shell Lattice's names.
type Run struct {
	Project  string           `json:"project"`
	ID       string           `json:"run_id"`
	Status   string           `json:"status"`
	Verdict  evidence.Verdict `json:"verdict"`
	Partial  bool             `json:"partial"`
	Source   history.Source   `json:"source"`
	SpecFile string           `json:"spec_file"`
	GitSHA   string           `json:"git_sha"`
	history.Figures
	ReviewTotal int    `json:"review_total"`
	NextAction  string `json:"next_action"`
	Outcomes    int    `json:"outcomes"`
}

func (s Scope) runs(ctx context.Context, verdicts []evidence.Verdict) ([]Run, error) {
	if len(verdicts) == 0 {
		verdicts = []evidence.Verdict{""}
	}
	var found []history.Summary
	for _, verdict := range verdicts {
		list, err := s.History.Runs(ctx, history.RunFilter{Filter: s.Filter, Verdict: verdict}, history.Page{Size: s.Limit})
		if err != nil {
			return nil, err
		}
		found = append(found, list.Runs...)
	}
	slices.SortStableFunc(found, func(a, b history.Summary) int { return b.EndedAt.Compare(a.EndedAt) })
	rows := []Run{}
	for _, summary := range found[:min(len(found), s.Limit)] {
		run, err := s.History.RunWithoutLogs(ctx, []int64{summary.Repository.ID}, summary.ID)
		if errors.Is(err, history.ErrNotFound) {
			continue // pruned meanwhile
		} else if err != nil {
			return nil, err
		}
		r, figures := &run.Report, run.Figures()
		rows = append(rows, Run{
			Project: run.Repository.Name, ID: r.RunID, Status: r.Pipeline.Status, Verdict: r.Verdict, Partial: r.Partial, Source: run.Source,
			SpecFile: r.SpecFile, GitSHA: r.GitSHA, Figures: figures, ReviewTotal: figures.Reviews(), NextAction: r.LoopState.NextAction, Outcomes: len(run.Outcomes),
		})
	}
	return rows, nil
}

func runTable(runs []Run) string {
	return table(runs, func(r Run) []string {
		if r.Partial && r.Verdict == evidence.VerdictPass {
			r.Status += " (partial)"
		}
		return []string{
			r.ID, r.Project, r.Status, string(r.Source), cmp.Or(r.SpecFile, "none"), r.GitSHA, fmt.Sprintf("%d/%d", r.ACCovered, r.ACTotal), fmt.Sprint(r.Drift),
			fmt.Sprintf("%d/%d", r.ReviewPassed, r.ReviewTotal), fmt.Sprintf("%d/%d", r.TDDComplete, r.TDDComplete+r.TDDInvalid),
			markdown.Join(", ", fmt.Sprint("retry ", r.RetryCount), r.NextAction), fmt.Sprint(r.Outcomes),
		}
	}, "Run", "Project", "Status", "Source", "Spec", "Git", "AC", "Drift", "Review", "TDD", "Loop", "Outcomes")
}

// Totals are the sums over a scope.
type Totals struct {
	EvalRuns int `json:"eval_runs"`
	history.Figures
	OutcomeCounts
}

func (t Totals) fields() []field {
	return slices.Concat([]field{
		{"Runs", fmt.Sprint(t.EvalRuns)},
		{"Pipeline Pass Rate", fmt.Sprintf("%s (%d pass / %d fail / %d escalation)", percent(t.Pass, t.EvalRuns), t.Pass, t.Fail, t.Escalation)},
	}, figureFields(t.Figures), []field{
		{"Loop", fmt.Sprintf("%d total retries / %d retry runs / %d learn drafts", t.RetryCount, t.RetryRuns, t.LearnDrafts)},
		{"Outcome Links", t.sentence()},
	})
}

func (s Scope) totals(ctx context.Context) (Totals, []history.Outcome, error) {
	var figures history.Figures
	var beside errgroup.Group
	beside.Go(func() (err error) {
		figures, err = s.History.Totals(ctx, s.Filter)
		return err
	})
	outcomes, err := s.History.Outcomes(ctx, s.Filter)
	err = errors.Join(err, beside.Wait())
	return Totals{figures.Runs(), figures, countOutcomes(outcomes)}, outcomes, err
}

// History is the totals, and the latest runs.
type History struct {
	Heading
	Metrics  Totals        `json:"metrics"`
	Measures history.Point `json:"measures"`
	Runs     []Run         `json:"runs"`
}

// NewHistory reports on a scope.
func NewHistory(ctx context.Context, s Scope) (History, error) {
	report := History{Heading: heading("eval-history", s.Unreadable)}
	var both errgroup.Group
	both.Go(func() (err error) {
		report.Metrics, _, err = s.totals(ctx)
		return err
	})
	both.Go(func() error {
		series, err := s.History.Series(ctx, s.Filter, history.Month)
		if report.Measures = series.Total; err == nil {
			report.Runs, err = s.runs(ctx, nil)
		}
		return err
	})
	err := both.Wait()
	return report, err
}

// Markdown has the shell Lattice's totals, and the dashboard's measures.
func (h History) Markdown() string {
	m, retries := h.Measures, "n/a"
	if mean, known := m.RetriesToGreen(); known {
		retries = fmt.Sprintf("%.1f", mean)
	}
	share := func(part int) string { return fmt.Sprintf("%s (%d of %d)", percent(part, m.Changes), part, m.Changes) }
	return h.document("Lattice Eval History", fields("Metric", h.Metrics.fields()...),
		section("Measures", fields("Measure",
			field{"First-pass rate", share(m.FirstPass)}, field{"Retries to green", retries}, field{"Changes with a spec", share(m.WithSpec)},
			field{"Blocks by gate", tally(m.BlocksByGate)}, field{"Blocks by category", tally(m.BlocksByCategory)},
			field{"Escalations", fmt.Sprint(m.Escalations)}, field{"Waivers", fmt.Sprint(m.Waivers)},
			field{"Escaped defects", fmt.Sprint(m.EscapedDefects)}, field{"Lessons cited", fmt.Sprint(m.LessonsCited)})),
		section("Recent Runs", runTable(h.Runs)))
}

func tally(counts map[string]int) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%s %d", name, counts[name]))
	}
	return cmp.Or(strings.Join(parts, ", "), "none")
}
