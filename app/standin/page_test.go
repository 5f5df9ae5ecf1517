package standin_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/google/go-github/v62/github"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/standin"
)

func browser(w *world) context.Context {
	path, err := exec.LookPath("chromium")
	require.NoError(w.t, err, "run `make test`, which installs Chromium")
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	allocator, stop := chromedp.NewExecAllocator(w.ctx, options...)
	w.t.Cleanup(stop)
	tab, closeTab := chromedp.NewContext(allocator)
	w.t.Cleanup(closeTab)
	return tab
}

func TestAReviewerUsesThePage(t *testing.T) {
	w := newWorld(t, standin.Options{})
	w.repo.SetRole("maintainer", standin.Write)
	head := w.branch.Tip()
	run := w.createRun(github.CreateCheckRunOptions{Name: "Lattice", HeadSHA: head, Status: new("in_progress")})
	w.pull.Comment(standin.BotLogin, fmt.Sprintf("| Criterion |\n|---|\n| [AC-1](%s/blob/%s/docs/a%%20b.md?plain=1#L1) |\n\n"+
		"<details><summary>More</summary>\n\n**folded**\n\n</details>", w.repo.URL, head))
	w.gh.Narrate("An **honest** change.")

	tab := browser(w)
	do := func(steps ...chromedp.Action[chromedp.Void]) {
		t.Helper()
		require.NoError(t, chromedp.Do(tab, steps...))
	}
	follow := func(selector string) {
		t.Helper()
		response, err := chromedp.RunResponse(tab, chromedp.Click(chromedp.CSS(selector)))
		require.NoError(t, err)
		require.EqualValues(t, http.StatusOK, response.Status)
	}
	text := func(selector string) string {
		t.Helper()
		content, err := chromedp.Run(tab, chromedp.TextContent(chromedp.CSS(selector)))
		require.NoError(t, err)
		return content
	}

	do(chromedp.Navigate(w.gh.URL))
	assert.Equal(t, "honest", text(".markdown strong"))
	follow("a.name")
	assert.Equal(t, "folded", text(".comment details strong"))

	// The result arrives without a reload, and spares a half-written comment.
	do(chromedp.SendKeys(chromedp.CSS("textarea"), "/lattice "))
	_, _, err := w.api.Checks.UpdateCheckRun(w.ctx, owner, name, run, github.UpdateCheckRunOptions{
		Name: "Lattice", Conclusion: new("failure"),
		Output:  &github.CheckRunOutput{Title: new("AC-1 has no test"), Summary: new("*One* finding"), Annotations: annotations(1)},
		Actions: []*github.CheckRunAction{{Label: "Re-run", Description: "Again", Identifier: "rerun"}, {Label: "Escalate", Description: "Up", Identifier: "escalate"}},
	})
	require.NoError(t, err)
	assert.Equal(t, "One", text(".check .markdown em"))
	assert.Equal(t, "AC-1 has no test", text(".check .title"))

	sent := w.gh.Hold(func() {
		do(chromedp.SendKeys(chromedp.CSS("textarea"), "help"))
		follow("button.primary")
		follow("button[value=rerun]")
		do(chromedp.SendKeys(chromedp.CSS("select"), "m"))
		follow("button[value=escalate]")
	})
	require.Equal(t, []string{"issue_comment created", "check_run requested_action", "check_run requested_action"}, names(sent))
	assert.Equal(t, "/lattice help", parse[github.IssueCommentEvent](t, sent[0]).GetComment().GetBody())
	for i, want := range []string{"author rerun", "maintainer escalate"} {
		click := parse[github.CheckRunEvent](t, sent[i+1])
		assert.Equal(t, want, click.GetSender().GetLogin()+" "+click.GetRequestedAction().Identifier)
	}

	follow(".note a")
	assert.Equal(t, "func Round() {}", text(":target code"))
	do(chromedp.Navigate(w.pull.URL))
	follow(".comment td a")
	assert.Equal(t, "one", text(":target code"))
	do(chromedp.Navigate(w.pull.URL))
	follow(".event a")
	assert.Equal(t, "Lattice on "+head[:7], text("h1"))
	do(chromedp.Navigate(w.pull.URL + "/files"))
	assert.Equal(t, "+package till", text(".added code"))
}

func visit(t *testing.T, method, target string, form url.Values, adjust func(*http.Request)) (int, string) {
	t.Helper()
	request, err := http.NewRequest(method, target, strings.NewReader(form.Encode()))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if adjust != nil {
		adjust(request)
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(body)
}

func TestUsersTextStaysTextOnThePage(t *testing.T) {
	w := newWorld(t, standin.Options{})
	const markup = `<script>window.ran=1</script><b onclick="window.ran=1">bold</b>`
	w.pull.EditTitle("author", markup)
	w.pull.Comment("author", markup+"\n\n[link](javascript:void(0))")
	head := w.pull.Push(markup, standin.Files{"page.html": markup})

	for _, target := range []string{w.gh.URL, w.pull.URL, w.pull.URL + "/files", w.repo.URL + "/blob/" + head + "/page.html"} {
		code, page := visit(t, http.MethodGet, target, nil, nil)
		require.Equal(t, http.StatusOK, code)
		assert.Contains(t, page, "&lt;script&gt;")
		for _, live := range []string{"<script>", `onclick="`, `"javascript:`} {
			assert.NotContains(t, page, live)
		}
	}
}

func TestThePageRefusesBadPosts(t *testing.T) {
	w := newWorld(t, standin.Options{})
	post := func(user, body string, adjust func(*http.Request)) int {
		code, _ := visit(t, http.MethodPost, w.pull.URL+"/comments", url.Values{"user": {user}, "body": {body}}, adjust)
		return code
	}
	assert.Equal(t, http.StatusForbidden, post("author", "hello", func(r *http.Request) { r.Header.Set("Sec-Fetch-Site", "cross-site") }))
	assert.Equal(t, http.StatusForbidden, post("author", "hello", func(r *http.Request) { r.Header.Set("Origin", "http://site.invalid") }))
	assert.Equal(t, http.StatusMisdirectedRequest, post("author", "hello", func(r *http.Request) { r.Host = "site.invalid" }))
	assert.Equal(t, http.StatusUnprocessableEntity, post(standin.BotLogin, "hello", nil))
	assert.Equal(t, http.StatusUnprocessableEntity, post("author", " ", nil))
	assert.Empty(t, w.pull.View().Comments)

	assert.Equal(t, http.StatusOK, post("visitor", "hello", nil))
	assert.Len(t, w.pull.View().Comments, 1)
}

func TestThePageAnswers404ForWhatIsNotThere(t *testing.T) {
	w := newWorld(t, standin.Options{})
	for _, path := range []string{"s", "/pull/2", "/runs/1", "/blob/main/round.go", "/blob/main/docs", "/blob/absent/README.md"} {
		code, _ := visit(t, http.MethodGet, w.repo.URL+path, nil, nil)
		assert.Equal(t, http.StatusNotFound, code, path)
	}
}
