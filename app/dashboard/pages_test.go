package dashboard_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"lattice/app/history"
	"lattice/app/history/historytest"
	"lattice/judge/evidence"
	"lattice/judge/terminal/reporttest"
)

func matches(pattern, page string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(page, -1) {
		found = append(found, match[1])
	}
	return found
}

func TestFiltersNarrowTheFiguresAndTheLists(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	runs := story(w.till)
	w.save(runs...)
	defect := history.Event{Type: history.EscapedDefect, Severity: "high", Summary: "Reverted"}
	require.NoError(t, w.history.Link(t.Context(), history.NewOutcome("defect", time.Now(), runs[2], defect)))
	other := w.private("shop/site", "reader")
	waived := history.Run{Repository: other, Source: history.FromService, Report: reporttest.Approved()}
	waived.Report.RunID, waived.Report.EndedAt, waived.Report.Escalation = "waived", time.Now().Add(-time.Hour), &evidence.Escalation{By: "author"}
	w.save(waived)
	reader := w.signIn("reader")

	// First pass, retries, with a spec, blocks twice, escalations, waivers, defects, lessons.
	for query, want := range map[string]struct{ figures, runs string }{
		"":                                    {"50% 0.5 0% 3 3 1 1 1 1", "green red waived old"},
		fmt.Sprint("?repository=", w.till.ID): {"50% 0.5 0% 3 3 0 0 1 1", "green red old"},
		"?author=author":                      {"0% 1 0% 3 3 0 0 0 1", "green red"},
		"?agent=helper-agent":                 {"100% 0 0% 0 0 0 0 1 0", "old"},
		"?days=7&agent=&author=":              {"0% 1 0% 3 3 1 1 0 1", "green red waived"},
		"?days=7&author=helper":               {},
	} {
		assert.Equal(t, want.figures, strings.Join(matches(`class="figure"><b>(.*?)</b>`, reader.page("/"+query)), " "), query)
		assert.Equal(t, want.runs, strings.Join(matches(`href="./runs/(.*?)"`, reader.page("/runs"+query)), " "), query)
	}
	assert.Equal(t, []string{"red"}, matches(`href="./runs/(.*?)"`, reader.page("/runs?verdict=fail")))
	assert.Contains(t, reader.page("/?days=7&author=helper"), "clear the filters")
	assert.Contains(t, reader.page("/runs/old"), "Reverted")
	for _, query := range []string{"?days=0", "?days=soon", "?days=99999999999", "?repository=shop/till", "?after=x"} {
		assert.Equal(t, http.StatusBadRequest, reader.get("/runs"+query).status, query)
	}
}

func TestPagesOfAListKeepTheFiltersAndMissNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	require.NoError(t, historytest.Fill(t.Context(), w.history, historytest.Plan{Runs: 240, Repositories: []history.Repository{w.till}, End: time.Now(), Days: 9}))
	passes, err := w.history.Runs(t.Context(), history.RunFilter{Filter: history.Filter{Repositories: []int64{w.till.ID}}, Verdict: evidence.VerdictPass}, history.Page{Size: 240})
	require.NoError(t, err)
	require.Greater(t, len(passes.Runs), 100)

	reader, listed := w.signIn("reader"), 0
	for next := []string{"/runs?verdict=pass"}; next != nil; {
		page := reader.page(html.UnescapeString(next[0]))
		for _, id := range matches(`href="./runs/(.*?)"`, page) {
			require.Equal(t, passes.Runs[listed].ID, id)
			listed++
		}
		next = matches(`rel="next" href="\.(.*?)"`, page)
	}
	assert.Len(t, passes.Runs, listed)
}

func TestARunsFiles(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	runs := story(w.till)
	runs[0].Logs[0].Text = "the first line\n" + strings.Repeat("\x1b[32mok\x1b[0m\r\n", 2000) + "the last line\n"
	w.save(runs...)
	reader := w.signIn("reader")

	signed := reader.get("/runs/red/record.dsse.json")
	assert.Equal(t, envelope, signed.body)
	assert.Equal(t, "attachment; filename=red.dsse.json", signed.header.Get("Content-Disposition"))
	assert.Contains(t, reader.page("/runs/red/record.json"), `"run_id":"red"`)

	page := reader.page("/runs/red")
	assert.Contains(t, page, "ok\nthe last line</pre>")
	assert.NotContains(t, page, "the first line")
	log := reader.get("/runs/red/log-1.txt")
	assert.Equal(t, "the first line\n"+strings.Repeat("ok\n", 2000)+"the last line\n", log.body)
	assert.Equal(t, "text/plain; charset=utf-8", log.header.Get("Content-Type"))
	assert.Equal(t, "nosniff", log.header.Get("X-Content-Type-Options"))
	assert.Equal(t, http.StatusNotFound, reader.get("/runs/red/log-2.txt").status)
}

func TestHostileTextStaysText(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	hostile, paths := reporttest.NewHostile(1), []string{"/", "/runs", "/specs"}
	for i := range 60 {
		text, report := hostile.Text, hostile.Report()
		if i == 0 {
			text = func() string { return `"'></pre></title><img src=x><script>` + "\x1b[31m\u202e" }
			report = reporttest.Filled(text, 2, 2, 5)
		}
		report.RunID, report.EndedAt, report.Agent, report.SpecAdvice = fmt.Sprint("run-", i), time.Now(), text(), text()
		report.Origin = evidence.Origin{PullRequest: i % 3, Branch: text(), Author: text()}
		report.Attempts = []evidence.Attempt{{RunID: text(), HeadSHA: text(), Subject: text(), Failures: []evidence.AttemptFailure{{Message: text()}}}}
		for j := range report.Findings {
			report.Findings[j].Category = text()
			report.Lessons = append(report.Lessons, evidence.Lesson{Finding: report.Findings[j].ID, Title: text(), Text: text()})
		}
		for j := range report.Criteria {
			report.Criteria[j].Evidence = []evidence.Evidence{{Test: text(), Text: text()}}
		}
		w.save(history.Run{Repository: w.till, Source: history.FromService, Report: report, Logs: []history.Log{{Step: report.Steps[0].Name, Text: text()}}})
		paths = append(paths, "/runs/"+report.RunID)
	}
	reader := w.signIn("reader")
	for _, path := range paths {
		page := reader.page(path)
		root, err := html.Parse(strings.NewReader(page))
		require.NoError(t, err)
		for node := range root.Descendants() {
			switch node.Type {
			case html.CommentNode:
				require.Fail(t, "a comment got through", path)
			case html.TextNode:
				require.False(t, strings.ContainsFunc(node.Data, func(r rune) bool {
					return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control)
				}), "%s has %q", path, node.Data)
			case html.ElementNode:
				require.NotEqual(t, "script", node.Data, path)
				for _, attribute := range node.Attr {
					if attribute.Key == "href" || attribute.Key == "src" {
						require.Regexp(t, `^(\./|#content$|`+regexp.QuoteMeta(w.gh.URL)+`/shop/till/)`, attribute.Val, path)
					}
				}
			}
		}
	}
}

func TestAHugeReportMakesABoundedPage(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	report := reporttest.Filled(func() string { return "word" }, 40, 1000, 2000)
	report.RunID = "huge"
	w.save(history.Run{Repository: w.till, Source: history.FromService, Report: report, Logs: []history.Log{{Step: "word", Text: strings.Repeat("x", 1<<20)}}})
	page := w.signIn("reader").page("/runs/huge")
	assert.Less(t, len(page), 1<<20)
	assert.Contains(t, page, "800 more criteria left out")
	assert.Contains(t, page, "1,800 more findings left out")
}
