package setup_test

import (
	"context"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app"
	"lattice/app/setup"
	"lattice/app/standin"
	"lattice/app/standin/contract"
	"lattice/checks"
	"lattice/judge/manifest"
)

func (w *world) newTab() context.Context {
	path, err := exec.LookPath("chromium")
	require.NoError(w, err, "run `make test`, which installs Chromium")
	ctx, stop := chromedp.NewExecAllocator(w.ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))...)
	w.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	w.Cleanup(closeTab)
	return ctx
}

// press clicks the page's button, and returns the heading of the page that it leads to.
func (w *world) press(tab context.Context) string {
	w.Helper()
	response, err := chromedp.RunResponse(tab, chromedp.Click(chromedp.CSS("button")))
	require.NoError(w, err)
	require.EqualValues(w, http.StatusOK, response.Status, response.URL)
	heading, err := chromedp.Run(tab, chromedp.Evaluate[string](`document.querySelector("h1").innerText`))
	require.NoError(w, err)
	return heading
}

func (w *world) serve(config app.Config, listener net.Listener) {
	box, err := app.NewSandbox(w.ctx, config)
	require.NoError(w, err, "make test installs bubblewrap")
	service, err := app.New(w.ctx, config, box, zerolog.Nop())
	require.NoError(w, err)
	ended := make(chan error)
	go func() { ended <- service.Serve(w.ctx, listener) }()
	w.Cleanup(func() { assert.NoError(w, <-ended) })
}

func TestFromABrowserToAVerdict(t *testing.T) {
	w := newWorld(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	w.options.PublicURL, w.options.Organization = "http://"+listener.Addr().String(), "shop"
	w.gh.DropWebhookSecret()
	w.start()

	tab := w.newTab()
	require.NoError(t, chromedp.Do(tab, chromedp.Navigate(w.page())))
	assert.Equal(t, "Lattice shop", w.press(tab))
	assert.Equal(t, "The App is registered", w.press(tab))
	require.NoError(t, <-w.ended)

	wanted, err := setup.Wanted()
	require.NoError(t, err)
	registered := w.gh.Registered()
	assert.Equal(t, "shop", registered.Organization)
	assert.EqualValues(t, wanted.Permissions, registered.Permissions)
	assert.Equal(t, wanted.Events, registered.Events)
	assert.False(t, registered.Public)
	assert.Contains(t, w.screen.String(), "repos/OWNER/REPO/rulesets --input '"+filepath.Join(w.options.Dir, setup.RulesetFile)+"'")

	config := w.kept(w.options.Dir)
	assert.Equal(t, w.gh.URL+"/api/v3", config.GitHubAPIURL)
	w.serve(config, listener)
	repo := w.gh.CreateRepo("shop/till", standin.Files{
		manifest.Path: "project: {name: sample, language: node}\npipeline:\n  steps:\n    - {name: unit-test, run: \"test -e notes.txt\"}\n",
	})
	branch := repo.Branch("notes")
	branch.Commit("author", "Add notes", standin.Files{"notes.txt": "notes\n"})
	check, err := repo.Open(standin.NewPull{Author: "author", Head: branch, Title: "Add notes"}).WaitCheck(w.ctx, checks.Name)
	require.NoError(t, err)
	assert.Equal(t, "success", check.State(), check.Summary)

	// GitHub shows its sign-in page only for a client id and callback that it knows.
	status, page := w.get(w.options.PublicURL + "/sign-in")
	assert.Equal(t, http.StatusOK, status)
	assert.Contains(t, page, "Authorize Lattice")

	ruleset, err := os.ReadFile(filepath.Join(w.options.Dir, setup.RulesetFile))
	require.NoError(t, err)
	assert.Contains(t, string(ruleset), `{"context": "Lattice", "integration_id": 4242}`)
	assert.NoError(t, contract.Validate(append(w.gh.Requests(), standin.Request{
		Method: http.MethodPost, Path: "/repos/shop/till/rulesets", Header: http.Header{"Content-Type": {"application/json"}}, Body: ruleset,
	})))
}
