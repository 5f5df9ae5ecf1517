package comment

import (
	"cmp"

	"lattice/comment/markdown"
	"lattice/judge/evidence"
	"lattice/judge/terminal/plain"
)

const (
	// A green comment folds a matrix with more rows than this.
	openRows        = 10
	testsPerRow     = 5
	criterionBytes  = 800
	matrixTrimmings = 400
	readingNote     = "A passing test may check something other than its criterion says: follow the links to compare them."
)

// matrix sets each criterion's text beside its tests, in at most budget bytes.
func matrix(r *evidence.Report, links markdown.Links, budget int) string {
	if len(r.Criteria) == 0 {
		return ""
	}
	name := plain.CriterionNames(r.Criteria)
	rows := markdown.List[evidence.Criterion]{
		Items: r.Criteria, Separator: "\n", Singular: "criterion", Plural: "criteria",
		Render: func(c evidence.Criterion) string {
			return markdown.Row(
				links.To(markdown.Text(name(c), plain.SentenceBytes), c.Place),
				markdown.Text(c.Text, criterionBytes),
				tests(c.Tests, links),
				state(c, links),
			)
		},
	}
	var order, note string
	body, omitted := rows.Fit(budget - matrixTrimmings)
	if omitted > 0 {
		rows.Items = plain.ProblemsFirst(r.Criteria)
		order, body = "Problems are listed first.", rows.Within(budget-matrixTrimmings)
	}
	if r.Metrics.ACCovered > 0 {
		note = "<sub>" + readingNote + "</sub>"
	}
	table := markdown.Blocks(order, markdown.Header("Criterion", "What it says", "Test", "State")+"\n"+body, note)
	if r.Verdict == evidence.VerdictPass && len(r.Criteria) > openRows {
		return markdown.Folded("Criteria and tests ("+plain.Count(len(r.Criteria), "criterion", "criteria")+")", table)
	}
	return markdown.Section("Criteria", table)
}

func state(c evidence.Criterion, links markdown.Links) string {
	lines := []string{markdown.Label(plain.State(c))}
	for _, seen := range c.Evidence {
		lines = append(lines, links.To(markdown.Text(seen.Text, plain.SentenceBytes), seen.Place))
	}
	return markdown.Join("<br>", lines...)
}

func tests(all []evidence.Test, links markdown.Links) string {
	var shown []string
	for _, test := range plain.FirstTests(all, testsPerRow) {
		text := links.To(cmp.Or(markdown.Code(test.Name, plain.NameBytes), "unnamed"), test.Place)
		if !plain.Passed(test) {
			text = markdown.Join(": ", text, markdown.Text(test.Outcome, plain.NameBytes))
		}
		shown = append(shown, text)
	}
	if omitted := len(all) - len(shown); omitted > 0 {
		shown = append(shown, plain.LeftOut(omitted, "test", ""))
	}
	return cmp.Or(markdown.Join("<br>", shown...), "none")
}
