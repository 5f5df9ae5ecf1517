package comment_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/comment"
	"lattice/comment/markdown/markdowntest"
	"lattice/judge/evidence"
	"lattice/judge/terminal/plain"
	"lattice/judge/terminal/reporttest"
)

const repoURL = "https://github.test/shop/cart"

func render(r evidence.Report, previous *evidence.Report) string {
	return comment.Render(r, comment.Context{RepoURL: repoURL, Previous: previous})
}

// read checks what holds for every comment, and returns it parsed.
func read(t *testing.T, r evidence.Report, body string) (markdowntest.Page, comment.NextActions) {
	t.Helper()
	require.LessOrEqual(t, len(body), 65_000)
	rest, marked := strings.CutPrefix(body, comment.Marker+"\n")
	require.True(t, marked)
	page := markdowntest.Inert(t, rest)
	require.Len(t, page.All("h2"), 1, body)
	for _, link := range page.All("a") {
		into := func(commit string) bool { return strings.HasPrefix(link.Attribute, repoURL+"/blob/"+commit+"/") }
		require.True(t, into(r.HeadSHA) || len(r.Lessons)+len(r.Rules) > 0 && into(r.BaseSHA), link.Attribute)
	}
	code := page.All("code")
	last := code[len(code)-1]
	require.Equal(t, "language-json", last.Attribute, body)
	var next comment.NextActions
	require.NoError(t, json.Unmarshal([]byte(last.Text), &next), body)
	require.Equal(t, r.Verdict, next.Verdict)
	require.Equal(t, len(r.Blocking()), len(next.Actions)+next.Omitted)
	return page, next
}

func TestExamples(t *testing.T) {
	green, red := reporttest.Green(), reporttest.Red()
	escalated := reporttest.Decided(red, evidence.Decisions{Escalation: &evidence.Escalation{By: "author", Reason: "AC-2 contradicts AC-1, @maintainer"}})
	for name, example := range map[string]struct {
		report   evidence.Report
		previous *evidence.Report
	}{
		"green": {green, nil}, "red": {red, &green}, "approved": {reporttest.Approved(), &red},
		"escalated": {escalated, nil}, "broken": {reporttest.Broken(), &red}, "stuck": {reporttest.Stuck(), nil},
	} {
		t.Run(name, func(t *testing.T) {
			body := render(example.report, example.previous)
			read(t, example.report, body)
			reporttest.Golden(t, name+".md", body)
		})
	}
}

func TestHostileReportsStayText(t *testing.T) {
	hostile := reporttest.NewHostile(5)
	for range 400 {
		r, previous := hostile.Report(), hostile.Report()
		body := render(r, &previous)
		page, _ := read(t, r, body)
		cells := page.Texts("td")
		require.Len(t, cells, 4*len(r.Criteria), body)
		for i, criterion := range r.Criteria {
			require.True(t, strings.HasSuffix(cells[4*i+3], plain.State(criterion).Word), body)
		}
	}
}

func TestHugeReportsFitAndCountWhatIsCut(t *testing.T) {
	for _, text := range reporttest.Swelling() {
		r := reporttest.Huge(text)
		previous := r
		previous.Criteria = nil
		body := render(r, &previous)
		page, next := read(t, r, body)
		assert.Positive(t, next.Omitted)
		assert.Contains(t, body, plain.LeftOut(1000-len(page.All("td"))/4, "criterion", "criteria"))
	}
}

func manyCriteria(n int) evidence.Report {
	r := reporttest.Green()
	r.Criteria = slices.Repeat(r.Criteria[:1], n)
	for i := range r.Criteria {
		r.Criteria[i].ID = fmt.Sprint("AC-", i+1)
	}
	return reporttest.Decided(r, evidence.Decisions{})
}

func TestACutMatrixShowsProblemsFirst(t *testing.T) {
	r := manyCriteria(1000)
	r.Criteria[0].State, r.Criteria[500].State, r.Criteria[999].State = evidence.StatePending, evidence.StateManual, evidence.StateMissing
	page, _ := read(t, r, render(r, nil))
	cells := page.Texts("td")
	assert.Equal(t, []string{"AC-1000", "AC-501", "AC-2"}, []string{cells[0], cells[4], cells[8]})
}

func TestAGreenCommentFoldsALongMatrix(t *testing.T) {
	assert.NotContains(t, render(manyCriteria(10), nil), "<summary>Criteria")
	assert.Contains(t, render(manyCriteria(11), nil), "<summary>Criteria and tests (11 criteria)")
}

func TestCriteriaOfSeveralSpecsAreToldApart(t *testing.T) {
	before, now := reporttest.Green(), reporttest.Green()
	now.Criteria[2].Spec = "refunds"
	body := render(now, &before)
	assert.Contains(t, body, "[refunds AC-3]")
	assert.Contains(t, body, "refunds AC-3 not listed → passed; coupons AC-3 passed → not listed")
}

func TestAFindingIsFixedOnlyIfItsStepRanAgain(t *testing.T) {
	before, now := reporttest.Red(), reporttest.Red()
	now.Findings = now.Findings[1:]
	body := render(reporttest.Decided(now, evidence.Decisions{}), &before)
	assert.Contains(t, body, "**Fixed (1):** TestAC2_UsedCode failed")
	assert.Contains(t, body, "**Remaining (2):** AC-3 has no passing test; ")

	now.Steps[2] = evidence.Result{Name: "unit-test", Unchecked: "build failed"}
	body = render(reporttest.Decided(now, evidence.Decisions{}), &before)
	assert.NotContains(t, body, "Fixed")
	assert.Contains(t, body, "**Not checked again (1):** TestAC2_UsedCode failed")
}

func TestTheVerdictIsPresentedNotWorkedOut(t *testing.T) {
	r := reporttest.Green()
	r.Verdict = ""
	page, _ := read(t, r, render(r, nil))
	assert.Equal(t, []string{"❌ Lattice recorded no verdict"}, page.Texts("h2"))
	read(t, evidence.Report{}, render(evidence.Report{}, nil))
}

func TestText(t *testing.T) {
	assert.Equal(t, "`/lattice` rerun `@user`", comment.Text("/lattice rerun\n@user"))
	assert.Len(t, comment.Text(strings.Repeat("a", 1<<20)), 1000)
}

func BenchmarkHuge(b *testing.B) {
	r := reporttest.Huge("some ordinary words")
	for b.Loop() {
		render(r, &r)
	}
}
