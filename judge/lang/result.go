package lang

import "slices"

// Result is a test or group as a runner reported it, with those inside it.
type Result struct {
	Name string
	File string
	Test *Test
	// Group is true for a block that checks nothing itself.
	Group    bool
	Status   Status
	Problem  Diagnostic
	Children []*Result
}

// Outcomes flattens a result by the rule that Outcome states.
func (r *Result) Outcomes() []Outcome {
	return r.outcomes(nil)
}

func (r *Result) outcomes(above []string) []Outcome {
	names := append(slices.Clone(above), r.Name)
	var outcomes []Outcome
	for _, child := range r.Children {
		outcomes = append(outcomes, child.outcomes(names)...)
	}
	switch r.Status {
	case Skipped, ExpectedToFail:
		// Nothing passes inside a test that was set aside.
		for i := range outcomes {
			if outcomes[i].Status == Passed {
				outcomes[i].Status, outcomes[i].Problem = r.Status, r.Problem
			}
		}
		if len(r.Children) > 0 {
			return outcomes
		}
	case Failed:
		if slices.ContainsFunc(outcomes, func(o Outcome) bool { return o.Status == Failed }) {
			return outcomes
		}
	default:
		if r.Group || len(r.Children) > 0 {
			return outcomes
		}
	}
	return append(outcomes, Outcome{File: r.File, Names: names, Test: r.Test, Status: r.Status, Problem: r.Problem})
}

// SkippedBelow reports as skipped the tests that a file declares in a group,
// or anywhere when the group is nil, for a runner that names only the whole.
func SkippedBelow(group *Test, declared []*Test, why Diagnostic) []*Result {
	top := &Result{}
	results := map[*Test]*Result{group: top}
	for _, test := range declared {
		if parent := results[test.Parent]; parent != nil && test != group {
			results[test] = &Result{Name: test.Name, File: test.File, Test: test, Group: test.Group, Status: Passed}
			if !test.Group {
				results[test].Status, results[test].Problem = Skipped, why
			}
			parent.Children = append(parent.Children, results[test])
		}
	}
	return top.Children
}
