package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"lattice/app/history"
)

// OutcomeCounts sums some outcomes up.
type OutcomeCounts struct {
	Total    int `json:"outcomes"`
	Negative int `json:"negative_outcomes"`
	Severe   int `json:"high_critical_outcomes"`
	Success  int `json:"success_signals"`
}

func negative(o history.Outcome) bool {
	return o.Type == history.Rework || o.Type == history.EscapedDefect || o.Type == history.Incident
}

func severe(o history.Outcome) bool { return o.Severity == "high" || o.Severity == "critical" }

func countOutcomes(outcomes []history.Outcome) OutcomeCounts {
	having := func(test func(history.Outcome) bool) (count int) {
		for _, outcome := range outcomes {
			if test(outcome) {
				count++
			}
		}
		return count
	}
	return OutcomeCounts{len(outcomes), having(negative), having(severe), having(func(o history.Outcome) bool { return o.Type == history.Success })}
}

func (c OutcomeCounts) sentence() string {
	return fmt.Sprintf("%d total / %d negative / %d high or critical / %d success", c.Total, c.Negative, c.Severe, c.Success)
}

func signals(o history.Outcome) []string {
	flags := []string{}
	for name, raised := range map[string]bool{
		"negative-outcome": negative(o), "severe-outcome": severe(o), "review-failed": o.Reviews.Failed > 0, "review-cannot-verify": o.Reviews.CannotVerify > 0,
	} {
		if raised {
			flags = append(flags, name)
		}
	}
	slices.Sort(flags)
	return flags
}

func outcomeTable(outcomes []history.Outcome) string {
	return table(outcomes, func(o history.Outcome) []string {
		return []string{o.Run.ID, o.Run.SpecFile, string(o.Type), o.Severity, o.Source, strings.Join(signals(o), ", "), strings.Join(o.ContextRefs, ", "), o.Summary}
	}, "Run", "Spec", "Type", "Severity", "Source", "Signals", "Context Refs", "Summary")
}

// Outcomes is what came of the runs.
type Outcomes struct {
	Heading
	Metrics    OutcomeCounts               `json:"metrics"`
	ByType     map[history.OutcomeType]int `json:"by_type"`
	BySeverity map[string]int              `json:"by_severity"`
	// ContextRefs counts the outcomes that cite each.
	ContextRefs map[string]int `json:"context_refs"`
	Recent      []Flagged      `json:"recent"`

	limit int
}

// Flagged is an outcome with the reasons to look at its run again.
type Flagged struct {
	history.Outcome
	Signals []string `json:"signals"`
}

// NewOutcomes counts all the outcomes, and lists the first.
func NewOutcomes(outcomes []history.Outcome, limit int, unreadable []history.Unreadable) Outcomes {
	report := Outcomes{heading("outcome-report", unreadable), countOutcomes(outcomes), map[history.OutcomeType]int{}, map[string]int{}, map[string]int{}, []Flagged{}, limit}
	for i, outcome := range outcomes {
		report.ByType[outcome.Type]++
		report.BySeverity[outcome.Severity]++
		for _, ref := range slices.Compact(slices.Sorted(slices.Values(outcome.ContextRefs))) {
			report.ContextRefs[ref]++
		}
		if i < limit {
			report.Recent = append(report.Recent, Flagged{outcome, signals(outcome)})
		}
	}
	return report
}

// Markdown lists the most cited references first.
func (o Outcomes) Markdown() string {
	counts := []field{{"Outcomes", fmt.Sprint(o.Metrics.Total)}, {"Negative outcomes", fmt.Sprint(o.Metrics.Negative)}}
	names := []string{"Review findings", "Rework", "Escaped defects", "Incidents", "Success signals"}
	for i, kind := range history.OutcomeTypes() {
		counts = append(counts, field{names[i], fmt.Sprint(o.ByType[kind])})
	}
	var severities []string
	for _, severity := range history.Severities() {
		severities = append(severities, fmt.Sprintf("%s=%d", severity, o.BySeverity[severity]))
	}
	refs := slices.SortedFunc(maps.Keys(o.ContextRefs), func(a, b string) int { return cmp.Or(o.ContextRefs[b]-o.ContextRefs[a], strings.Compare(a, b)) })
	var recent []history.Outcome
	for _, flagged := range o.Recent {
		recent = append(recent, flagged.Outcome)
	}
	return o.document("Lattice Outcome Attribution Report",
		fields("Metric", append(counts, field{"Severity", strings.Join(severities, ", ")})...),
		section("Context Ref Signals", table(refs[:min(len(refs), o.limit)], func(ref string) []string {
			return []string{ref, fmt.Sprint(o.ContextRefs[ref])}
		}, "Context Ref", "Outcome Count")),
		section("Recent Outcomes", outcomeTable(recent)),
	)
}
