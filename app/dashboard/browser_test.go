package dashboard_test

import (
	"context"
	"net/http"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/dashboard"
)

type tab struct {
	*testing.T
	ctx context.Context
}

func newTab(t *testing.T) tab {
	path, err := exec.LookPath("chromium")
	require.NoError(t, err, "run `make test`, which installs Chromium")
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, stop := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	return tab{t, ctx}
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	require.NoError(b, chromedp.Do(b.ctx, steps...))
}

// reach requires that a step leads to a page with that status.
func (b tab) reach(status int, step chromedp.Action[chromedp.Void]) {
	b.Helper()
	response, err := chromedp.RunResponse(b.ctx, step)
	require.NoError(b, err)
	require.EqualValues(b, status, response.Status, response.URL)
}

func click(selector string) chromedp.Action[chromedp.Void] {
	return chromedp.Click(chromedp.CSS(selector))
}

func (b tab) ask(expression string) string {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	require.NoError(b, err)
	return value
}

// text is what can be seen of an element.
func (b tab) text(selector string) string {
	b.Helper()
	return b.ask("document.querySelector(`" + selector + "`).innerText")
}

const background = "getComputedStyle(document.body).backgroundColor"

func TestInABrowser(t *testing.T) {
	t.Parallel()
	w, b := newWorld(t), newTab(t)
	w.save(story(w.till)...)
	signIn := func(user string, status int) {
		b.reach(http.StatusUnauthorized, chromedp.Navigate(w.url+"/runs/red"))
		assert.Equal(t, "Sign in to see runs", b.text("h1"))
		assert.NotContains(t, b.text("body"), "till")
		b.reach(http.StatusOK, click("a.primary"))
		b.reach(status, click("button[value="+user+"]"))
		require.Equal(t, w.url+"/runs/red", b.ask("location.href"))
	}

	t.Log("a visitor without access")
	signIn("visitor", http.StatusNotFound)
	assert.Contains(t, b.text("main"), "visitor cannot read its repository")
	b.reach(http.StatusOK, click("main a"))
	assert.Contains(t, b.text("main"), "No runs that you can see")
	assert.NotContains(t, b.ask("document.body.innerHTML"), "till")
	b.reach(http.StatusUnauthorized, click("header button"))

	t.Log("a reader, on a run's page")
	signIn("reader", http.StatusOK)
	assert.Empty(t, b.ask("document.cookie"))
	assert.Equal(t, "Failed: TestAC2_UsedCode failed (and 2 more) · Lattice", b.ask("document.title"))
	assert.Equal(t, "Next: Fix the code or the test.", b.text("#next"))
	assert.Regexp(t, `failing\s+AC-2 POST /coupons.*\n(.*\n)+TestAC2_UsedCode failed`, b.text(".criteria"))
	assert.Contains(t, b.text(".finding"), "Mark a code as used")
	assert.Contains(t, b.text(".attempts"), "Add coupons")
	assert.Equal(t, "FAIL <script>document.title='ran'</script>", b.text(".log"))
	assert.Equal(t, w.url+"/runs/red/record.dsse.json", b.ask("document.querySelector('#signed').href"))
	assert.Equal(t, "false", b.ask(`(document.head.append(Object.assign(document.createElement('script'), {text: 'window.ran = 1'})), 'ran' in window)`))
	b.reach(http.StatusOK, click(".verdict a"))
	assert.Equal(t, "fails when coupon.go:13 is negated", b.text(".proof"))
	b.reach(http.StatusOK, click("nav a[href$=specs]"))
	assert.Contains(t, b.text(".spec h2"), "3 of 3 with a passing test")

	t.Log("by keyboard")
	b.reach(http.StatusOK, click(".brand"))
	assert.Equal(t, "50%", b.text(".figure b"))
	b.do(chromedp.KeyEvent(kb.Tab + kb.Enter + kb.Tab + kb.Tab + "h" + kb.Tab + kb.Tab + kb.Tab))
	b.reach(http.StatusOK, chromedp.KeyEvent(kb.Enter))
	assert.Equal(t, "100%", b.text(".figure b"))
	b.do(chromedp.SendKeys(chromedp.CSS(".charts summary"), kb.Enter))
	assert.Contains(t, b.text(".numbers tbody"), "100%")

	t.Log("on a phone, in the dark")
	light := b.ask(background)
	b.do(chromedp.EmulateViewport(340, 700))
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}})
	require.NoError(t, err)
	for _, path := range []string{"/", "/runs", "/specs", "/runs/red"} {
		b.reach(http.StatusOK, chromedp.Navigate(w.url+path))
		assert.Equal(t, "0", b.ask("document.documentElement.scrollWidth - document.documentElement.clientWidth"), path)
	}
	dark := b.ask(background)
	assert.NotEqual(t, light, dark)

	t.Log("exported, from disk")
	dir := t.TempDir()
	_, err = dashboard.Local{History: w.history, Repositories: []int64{w.till.ID}}.Export(t.Context(), dir)
	require.NoError(t, err)
	b.do(chromedp.Navigate("file://" + filepath.Join(dir, dashboard.IndexFile)))
	b.reach(http.StatusOK, click(".choices a[href^=author-helper]"))
	assert.Equal(t, "100%", b.text(".figure b"))
	b.reach(http.StatusOK, click("nav a[href^=runs]"))
	b.reach(http.StatusOK, click(".runs a"))
	assert.Equal(t, "fails when coupon.go:13 is negated", b.text(".proof"))
	assert.Equal(t, dark, b.ask(background))
}
