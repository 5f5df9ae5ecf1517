package plain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"lattice/judge/evidence"
)

// Findings are a report's findings by what they do to the verdict.
type Findings struct {
	// Blocking has the failures first.
	Blocking, Approved, Advice []evidence.Finding
}

// Group sorts findings by what they do to the verdict.
func Group(findings []evidence.Finding) Findings {
	groups := Findings{Blocking: (&evidence.Report{Findings: findings}).Blocking()}
	for _, finding := range findings {
		if finding.Approval != nil {
			groups.Approved = append(groups.Approved, finding)
		} else if finding.Severity == evidence.Advice {
			groups.Advice = append(groups.Advice, finding)
		}
	}
	return groups
}

// All returns every finding, the blocking ones first.
func (f Findings) All() []evidence.Finding {
	return slices.Concat(f.Blocking, f.Approved, f.Advice)
}

// ProblemsFirst orders criteria for a list that must be cut.
func ProblemsFirst(criteria []evidence.Criterion) []evidence.Criterion {
	var problems, covered, rest []evidence.Criterion
	for _, criterion := range criteria {
		switch {
		case criterion.State.Covered():
			covered = append(covered, criterion)
		case criterion.State.Owed():
			problems = append(problems, criterion)
		default:
			rest = append(rest, criterion)
		}
	}
	slices.SortStableFunc(problems, func(a, b evidence.Criterion) int { return cmp.Compare(State(a).Tone, State(b).Tone) })
	return slices.Concat(problems, covered, rest)
}

// Passed reports whether a test ran and passed.
func Passed(test evidence.Test) bool { return test.Outcome == "passed" }

// FirstTests returns at most n tests. Those that did not pass come first, so
// that the cut never hides the reason for a criterion's state.
func FirstTests(tests []evidence.Test, n int) []evidence.Test {
	var first []evidence.Test
	for _, passed := range []bool{false, true} {
		for i := 0; i < len(tests) && len(first) < n; i++ {
			if Passed(tests[i]) == passed {
				first = append(first, tests[i])
			}
		}
	}
	return first
}

// CriterionNames returns a function that names a criterion, with its spec
// when the criteria come from more than one.
func CriterionNames(criteria []evidence.Criterion) func(evidence.Criterion) string {
	qualify := slices.ContainsFunc(criteria, func(c evidence.Criterion) bool { return c.Spec != criteria[0].Spec })
	return func(criterion evidence.Criterion) string {
		if qualify {
			return Line(criterion.Spec, NameBytes) + " " + Line(criterion.ID, NameBytes)
		}
		return Line(criterion.ID, NameBytes)
	}
}

// Coverage says how many of the owed criteria have a passing test.
func Coverage(r *evidence.Report) string {
	if r.Metrics.ACTotal == 0 {
		return "No criteria were judged."
	}
	return fmt.Sprintf("%s of %s with a passing test.",
		humanize.Comma(int64(r.Metrics.ACCovered)), Count(r.Metrics.ACTotal, "criterion", "criteria"))
}

// Unchecked is one line on what a partial run did not check, with each reason
// given once. It is empty for a whole run, and its names and reasons are untrusted.
func Unchecked(r *evidence.Report) string {
	const maxSteps, maxReasons = 16, 4
	steps := r.Unchecked()
	if len(steps) == 0 {
		return ""
	}
	var reasons []string
	names, omitted := map[string][]string{}, max(0, len(steps)-maxSteps)
	for _, step := range steps[:len(steps)-omitted] {
		reason := Line(step.Unchecked, NameBytes)
		if names[reason] == nil {
			if len(reasons) == maxReasons {
				omitted++
				continue
			}
			reasons = append(reasons, reason)
		}
		names[reason] = append(names[reason], Line(step.Name, NameBytes/3))
	}
	for i, reason := range reasons {
		reasons[i] = strings.Join(names[reason], ", ") + " (" + reason + ")"
	}
	if omitted > 0 {
		reasons = append(reasons, "and "+Count(omitted, "more step", "more steps"))
	}
	return "Not checked in this partial run: " + strings.Join(reasons, "; ") + "."
}
