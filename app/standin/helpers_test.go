package standin_test

import (
	"context"
	"encoding/base64"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/google/go-github/v62/github"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/standin"
)

const owner, name = "shop", "till"

// world is a stand-in with one open pull request, and an App that verifies and
// parses every webhook.
type world struct {
	t      *testing.T
	ctx    context.Context
	gh     *standin.Server
	repo   *standin.Repo
	branch *standin.Branch
	pull   *standin.Pull
	app    *github.Client
	api    *github.Client
}

func newWorld(t *testing.T, options standin.Options) *world {
	t.Helper()
	t.Parallel()
	gh, err := standin.Start(options)
	require.NoError(t, err)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		payload, err := github.ValidatePayload(r, []byte(gh.WebhookSecret))
		if err == nil {
			_, err = github.ParseWebHook(github.WebHookType(r), payload)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		}
	}))
	t.Cleanup(receiver.Close)
	t.Cleanup(func() {
		for _, attempt := range gh.Attempts() {
			assert.NotEqual(t, http.StatusBadRequest, attempt.Status, attempt.Event)
		}
		assert.NoError(t, gh.Close())
	})
	gh.SetWebhookURL(receiver.URL)

	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	w := &world{t: t, ctx: ctx, gh: gh}
	w.repo = gh.CreateRepo(owner+"/"+name, standin.Files{"README.md": "# Till\n", "docs/a b.md": "one\n"})
	w.branch = w.repo.Branch("feature/round")
	w.branch.Commit("author", "Round totals", standin.Files{"round.go": "package till\n\nfunc Round() {}\n"})
	w.pull = w.repo.Open(standin.NewPull{Author: "author", Head: w.branch, Title: "Round totals"})

	transport, err := ghinstallation.NewAppsTransport(http.DefaultTransport, gh.AppID, gh.PrivateKey)
	require.NoError(t, err)
	w.app = w.client(&http.Client{Transport: transport})
	w.api = w.as(w.token(nil))
	return w
}

func (w *world) client(transport *http.Client) *github.Client {
	client := github.NewClient(transport)
	client.BaseURL, _ = url.Parse(w.gh.APIURL + "/")
	return client
}

func (w *world) as(token string) *github.Client { return w.client(nil).WithAuthToken(token) }

func (w *world) token(options *github.InstallationTokenOptions) string {
	w.t.Helper()
	if options == nil {
		options = &github.InstallationTokenOptions{}
	}
	token, _, err := w.app.Apps.CreateInstallationToken(w.ctx, w.repo.InstallationID, options)
	require.NoError(w.t, err)
	return token.GetToken()
}

func (w *world) createRun(options github.CreateCheckRunOptions) int64 {
	w.t.Helper()
	run, _, err := w.api.Checks.CreateCheckRun(w.ctx, owner, name, options)
	require.NoError(w.t, err)
	return run.GetID()
}

// clone returns a function that runs git in a new repository, with a token if one is given.
func (w *world) clone() func(token string, args ...string) (string, error) {
	dir := w.t.TempDir()
	git := func(token string, args ...string) (string, error) {
		if token != "" {
			header := "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token))
			args = append([]string{"-c", "http.extraHeader=" + header}, args...)
		}
		command := exec.CommandContext(w.ctx, "git", args...)
		command.Dir = dir
		command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0"}
		output, err := command.CombinedOutput()
		return strings.TrimSpace(string(output)), err
	}
	_, err := git("", "init")
	require.NoError(w.t, err)
	return git
}

// status is the HTTP status of a go-github call.
func status[T any](_ T, response *github.Response, err error) int {
	var refusal *github.ErrorResponse
	if errors.As(err, &refusal) {
		return refusal.Response.StatusCode
	}
	return response.StatusCode
}

func names(deliveries []standin.Delivery) []string {
	var list []string
	for _, delivery := range deliveries {
		list = append(list, strings.TrimSpace(delivery.Event+" "+delivery.Action))
	}
	return list
}

func parse[T any](t *testing.T, delivery standin.Delivery) *T {
	t.Helper()
	event, err := github.ParseWebHook(delivery.Event, delivery.Payload)
	require.NoError(t, err)
	require.IsType(t, new(T), event)
	return event.(*T)
}
