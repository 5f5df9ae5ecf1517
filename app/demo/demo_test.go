package demo

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/checks"
	"lattice/judge"
)

func TestMain(m *testing.M) {
	judge.Helper()
	os.Exit(m.Run())
}

// bareMachine takes away git's configuration and the checkout, and checks
// afterwards that no temporary file is left.
func bareMachine(t *testing.T) {
	temporary := t.TempDir()
	t.Chdir(temporary)
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("TMPDIR", temporary)
	t.Cleanup(func() {
		left, err := os.ReadDir(temporary)
		require.NoError(t, err)
		assert.Empty(t, left)
	})
}

func TestOnceTellsTheWholeStory(t *testing.T) {
	bareMachine(t)
	var out strings.Builder
	err := Run(t.Context(), Options{Once: true, Out: &out})
	t.Log(out.String())
	require.NoError(t, err)

	var verdicts []string
	for _, match := range regexp.MustCompile(`(?m)^  [✓✗!] (\w+)`).FindAllStringSubmatch(out.String(), -1) {
		verdicts = append(verdicts, match[1])
	}
	assert.Equal(t, []string{"success", "failure", "success", "failure", "action_required", "failure", "action_required"}, verdicts)
	assert.Contains(t, out.String(), "runs in a bubblewrap sandbox", "run `make test`, which installs bubblewrap")
	assert.Regexp(t, `AC-3 .*16 minutes.* none .*\n(.*\n)*.*AC-3 .* TestAC3_NextMinuteIsCharged`, out.String())
	assert.Contains(t, out.String(), "lattice/specs/grace-period/spec.md:")
	assert.NotRegexp(t, `\x1b|http://| WRN | ERR `, out.String())
}

func TestAnUnexpectedVerdictIsAnError(t *testing.T) {
	bareMachine(t)
	commits := loadSample()
	delete(commits["daily-cap"], "cap_test.go")
	var out strings.Builder
	err := run(t.Context(), Options{Once: true, Out: &out, Color: true}, commits)
	require.ErrorContains(t, err, "chapter 1. An honest pull request: expected success")
	assert.Contains(t, out.String(), "\x1b[31;1m✗ failure")
}

func TestThePageOutlastsTheStoryEvenWithoutBubblewrap(t *testing.T) {
	broken := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(broken, "bwrap"), []byte("#!/bin/sh\nexit 1\n"), 0o755))
	t.Setenv("PATH", broken+string(os.PathListSeparator)+os.Getenv("PATH"))
	bareMachine(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	output, out := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		ended <- Run(ctx, Options{Out: out})
		out.Close()
	}()

	var told string
	for lines := bufio.NewScanner(output); !strings.Contains(told, "Ctrl-C") && lines.Scan(); {
		told += lines.Text() + "\n"
	}
	go func() { _, _ = io.Copy(io.Discard, output) }()
	require.Contains(t, told, "Ctrl-C")
	assert.Contains(t, told, "runs its own sample unsandboxed")

	address := regexp.MustCompile(`http://\S+`).FindString(told)
	assert.Contains(t, load(t, address), "6. Handed to a person")

	// A check leads to its run, by way of the stand-in's sign-in.
	passing := address + "/demo/garage/pull/2"
	assert.Contains(t, followDetails(t, passing, maintainer), "TestAC3_NextMinuteIsCharged")
	assert.Contains(t, followDetails(t, passing, "visitor"), "There is no such run")

	// The page's button reaches the real service.
	button := regexp.MustCompile(`formaction="([^"]+)"`).FindStringSubmatch(load(t, passing))
	require.NotNil(t, button)
	response, err := http.PostForm(address+button[1], url.Values{"user": {maintainer}, "button": {checks.ActionEscalate}})
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		assert.Contains(t, load(t, passing), "Escalated by maintainer")
	}, 2*time.Minute, 50*time.Millisecond)

	interrupt()
	require.NoError(t, <-ended)
}

func TestAnInterruptIsAnErrorOnlyWithOnce(t *testing.T) {
	bareMachine(t)
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	require.NoError(t, Run(ctx, Options{Out: io.Discard}))
	require.ErrorContains(t, Run(ctx, Options{Once: true, Out: io.Discard}), "the story did not end")
}

func TestTheDemoNeedsGo(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	require.ErrorContains(t, Run(t.Context(), Options{Out: io.Discard}), "needs Go")
}

func load(t require.TestingT, address string) string {
	response, err := http.Get(address)
	require.NoError(t, err)
	defer response.Body.Close()
	return content(t, response)
}

// followDetails returns the page that a user reaches from a pull request's check.
func followDetails(t *testing.T, pull, user string) string {
	link := func(class, page string) string {
		found := regexp.MustCompile(`class="` + class + `" href="([^"]+)"`).FindStringSubmatch(page)
		require.NotNil(t, found, page)
		return found[1]
	}
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	browser := http.Client{Jar: jar}
	consent, err := browser.Get(link("button primary", load(t, link("details", load(t, pull)))))
	require.NoError(t, err)
	defer consent.Body.Close()
	run, err := browser.PostForm(consent.Request.URL.String(), url.Values{"user": {user}})
	require.NoError(t, err)
	defer run.Body.Close()
	return content(t, run)
}

func content(t require.TestingT, response *http.Response) string {
	page, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(page)
}
