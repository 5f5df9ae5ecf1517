package reports

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"lattice/app/history"
	"lattice/judge/evidence"
)

// Terms narrow the items of a query. Its metrics are of the whole scope.
type Terms struct {
	Project  string `json:"project"`
	Status   string `json:"status"`
	Type     string `json:"type"`
	Severity string `json:"severity"`
	Limit    int    `json:"limit"`
}

// statuses maps the shell Lattice's names, and Lattice's own, to verdicts.
var statuses = map[string][]evidence.Verdict{
	"": nil, "pass": {evidence.VerdictPass}, "fail": {evidence.VerdictFail, evidence.VerdictError},
	"escalation": {evidence.VerdictNeedsHuman}, "needs_human": {evidence.VerdictNeedsHuman}, "error": {evidence.VerdictError},
}

func (t Terms) check() error {
	if _, known := statuses[t.Status]; !known {
		return fmt.Errorf("the status %q is none of pass, fail, escalation, needs_human and error", t.Status)
	}
	if t.Type != "" && !slices.Contains(history.OutcomeTypes(), history.OutcomeType(t.Type)) {
		return fmt.Errorf("the type %q is none of %v", t.Type, history.OutcomeTypes())
	}
	if t.Severity != "" && !slices.Contains(history.Severities(), t.Severity) {
		return fmt.Errorf("the severity %q is none of %v", t.Severity, history.Severities())
	}
	return nil
}

// Query is the shell Lattice's eval query. T is the type of its items.
type Query[T any] struct {
	Heading
	Action  string `json:"action"`
	Terms   Terms  `json:"query"`
	Metrics struct {
		Projects int `json:"projects"`
		Totals
	} `json:"metrics"`
	Projects []Project `json:"projects"`
	Items    []T       `json:"items"`

	list string
}

// Project is a repository's share of a query.
type Project struct {
	Name     string `json:"project"`
	EvalRuns int    `json:"eval_runs"`
	Outcomes int    `json:"outcomes"`
}

// OutcomeItem is an outcome in a query.
type OutcomeItem struct {
	Project string `json:"project"`
	RunID   string `json:"run_id"`
	history.Event
	// ContextRefs are joined by commas.
	ContextRefs string `json:"context_refs"`
}

// Report is any of this package's.
type Report interface{ Markdown() string }

// NewQuery answers the action summary, runs or outcomes.
func NewQuery(ctx context.Context, s Scope, action string, terms Terms) (Report, error) {
	if err := terms.check(); err != nil {
		return nil, err
	}
	if action == "outcomes" {
		query, outcomes, err := begin[OutcomeItem](ctx, s, action, terms)
		outcomes = slices.DeleteFunc(outcomes, func(o history.Outcome) bool {
			return terms.Type != "" && string(o.Type) != terms.Type || terms.Severity != "" && o.Severity != terms.Severity
		})
		outcomes = outcomes[:min(len(outcomes), s.Limit)]
		for _, o := range outcomes {
			query.Items = append(query.Items, OutcomeItem{o.Repository.Name, o.Run.ID, o.Event, strings.Join(o.ContextRefs, ",")})
		}
		query.list = section("Outcomes", outcomeTable(outcomes))
		return query, err
	}
	query, _, err := begin[Run](ctx, s, action, terms)
	if err == nil && action == "runs" {
		query.Items, err = s.runs(ctx, statuses[terms.Status])
		query.list = section("Runs", runTable(query.Items))
	}
	return query, err
}

func begin[T any](ctx context.Context, s Scope, action string, terms Terms) (Query[T], []history.Outcome, error) {
	query := Query[T]{Heading: heading("eval-query", s.Unreadable), Action: action, Terms: terms, Projects: []Project{}, Items: []T{}}
	totals, outcomes, err := s.totals(ctx)
	if err != nil {
		return query, nil, err
	}
	counts := map[int64]int{}
	for _, outcome := range outcomes {
		counts[outcome.Repository.ID]++
	}
	projects, err := s.History.Projects(ctx, s.Filter)
	for _, project := range projects {
		query.Projects = append(query.Projects, Project{project.Name, project.Runs, counts[project.ID]})
	}
	query.Metrics.Projects, query.Metrics.Totals = len(projects), totals
	query.list = section("Projects", table(query.Projects, func(p Project) []string {
		return []string{p.Name, fmt.Sprint(p.EvalRuns), fmt.Sprint(p.Outcomes)}
	}, "Project", "Runs", "Outcomes"))
	return query, outcomes, err
}

// Markdown has the totals, and the list that was asked for.
func (q Query[T]) Markdown() string {
	return q.document("Lattice Eval Query", fields("Metric", q.Metrics.fields()...), q.list)
}
