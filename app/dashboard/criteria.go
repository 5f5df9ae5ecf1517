package dashboard

import (
	"lattice/judge/evidence"
	"lattice/judge/terminal/plain"
)

// How much of a report a page shows. The record has the rest.
const (
	maxCriteria = 200
	maxFindings = 200
	// maxDetails is of one criterion's tests, and of its evidence.
	maxDetails = 10
)

// cut is the start of a list.
type cut[T any] struct {
	Shown   []T
	Omitted int
}

func first[T any](all []T, limit int) cut[T] {
	return cut[T]{all[:min(limit, len(all))], max(0, len(all)-limit)}
}

type criterionRow struct {
	evidence.Criterion
	Name  string
	Bound cut[evidence.Test]
	Proof cut[evidence.Evidence]
}

type criteriaTable struct {
	source
	Rows    []criterionRow
	Omitted int
}

// newCriteriaTable keeps the spec's order, unless a cut could then hide a problem.
func newCriteriaTable(criteria []evidence.Criterion, files source) criteriaTable {
	name := plain.CriterionNames(criteria)
	if len(criteria) > maxCriteria {
		criteria = plain.ProblemsFirst(criteria)
	}
	kept := first(criteria, maxCriteria)
	table := criteriaTable{source: files, Omitted: kept.Omitted}
	for _, c := range kept.Shown {
		tests := plain.FirstTests(c.Tests, maxDetails)
		table.Rows = append(table.Rows, criterionRow{c, name(c), cut[evidence.Test]{tests, len(c.Tests) - len(tests)}, first(c.Evidence, maxDetails)})
	}
	return table
}
