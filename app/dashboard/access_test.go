package dashboard_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/dashboard"
	"lattice/app/history"
	"lattice/app/history/historytest"
	"lattice/app/hub"
	"lattice/app/standin"
	"lattice/app/standin/contract"
)

func TestNoAnswerDependsOnARepositoryThatOneCannotRead(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.save(story(w.till)...)
	vault := w.private("shop/vault", "owner")
	// A deleted repository's runs stay hidden from the readers of one that takes its name.
	namesake := history.Repository{ID: 17, Name: w.till.Name}
	paths := []string{"/runs/run-1", "/runs/run-1/record.json", "/runs/run-1/log-1.txt", "/runs/red", "/runs?after=9999999999999999.1.run-1"}
	for _, section := range []string{"/", "/runs", "/specs"} {
		for _, query := range []string{"", "?author=author-1", "?agent=agent-a", fmt.Sprint("?repository=", vault.ID), "?repository=17"} {
			paths = append(paths, section+query)
		}
	}
	readers := []reader{w.signIn("reader"), w.signIn("visitor"), {t, http.DefaultClient, w.url}}
	everything := func() (answers []answer) {
		for _, reader := range readers {
			for _, path := range paths {
				answers = append(answers, reader.get(path))
			}
		}
		return answers
	}

	before := everything()
	require.NoError(t, historytest.Fill(t.Context(), w.history, historytest.Plan{Runs: 120, Repositories: []history.Repository{vault, namesake}, End: time.Now(), Days: 90}))
	assert.Equal(t, before, everything())
	assert.Contains(t, w.signIn("owner").page("/runs"), "shop/vault")

	assert.Equal(t, readers[1].get("/runs/absent"), readers[1].get("/runs/red"))
	assert.Equal(t, http.StatusNotFound, readers[1].get("/runs/red/record.dsse.json").status)
	for _, path := range paths {
		assert.Equal(t, http.StatusUnauthorized, readers[2].get(path).status, path)
	}
	for _, token := range append(w.gh.UserTokens(), w.gh.ClientSecret) {
		assert.NotContains(t, fmt.Sprint(before), token)
	}
	assert.NoError(t, contract.Validate(w.gh.Requests()))
}

func TestTheDashboardIsClosedUntilSignInIsSetUp(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.save(story(w.till)...)
	github, err := hub.NewApp(w.gh.APIURL, w.gh.AppID, w.gh.PrivateKey)
	require.NoError(t, err)
	closed, mux := dashboard.Service{History: w.history, GitHub: github, PublicURL: w.url}, http.NewServeMux()
	closed.Mount(mux)
	assert.Empty(t, closed.RunURL("red"))
	for _, path := range []string{"/", "/runs", "/specs", "/runs/red", "/runs/red/record.json"} {
		got := httptest.NewRecorder()
		mux.ServeHTTP(got, httptest.NewRequest(http.MethodGet, path, nil))
		assert.Equal(t, http.StatusForbidden, got.Code)
		assert.Contains(t, got.Body.String(), "LATTICE_CLIENT_SECRET")
		assert.NotContains(t, got.Body.String(), w.till.Name)
	}
}

func TestAnOutageShowsNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.save(story(w.till)...)
	reader := w.signIn("reader")
	// A new session has asked GitHub nothing yet.
	restore := w.gh.Inject(standin.Fault{Path: "/user/installations", Status: http.StatusBadGateway})
	got := reader.send(w.consent(reader.client, "reader"))
	assert.Equal(t, http.StatusServiceUnavailable, got.status)
	assert.NotContains(t, got.body, w.till.Name)
	restore()
	assert.Contains(t, reader.page("/runs"), w.till.Name)
}

func TestAnotherSiteCannotSignOneOutOrIn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	reader := w.signIn("reader")
	request, err := http.NewRequest(http.MethodPost, w.url+"/sign-out", nil)
	require.NoError(t, err)
	request.Header.Set("Sec-Fetch-Site", "cross-site")
	assert.Equal(t, http.StatusForbidden, reader.send(request).status)
	assert.Equal(t, http.StatusBadRequest, reader.send(w.consent(w.signIn("visitor").client, "visitor")).status)
	assert.Contains(t, reader.page("/"), ">reader<")
}

func TestAFailedSignInIsLoggedWithoutItsSecrets(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	reader := w.signIn("reader")
	w.gh.Inject(standin.Fault{Path: "/user", Status: http.StatusBadGateway})
	got := reader.send(w.consent(reader.client, "reader"))
	assert.Equal(t, http.StatusBadGateway, got.status)
	assert.Contains(t, got.body, "GitHub did not complete the sign-in")

	log, err := os.ReadFile(w.log)
	require.NoError(t, err)
	assert.Contains(t, string(log), "ask who signed in")
	require.Len(t, w.gh.UserTokens(), 2)
	for _, secret := range append(w.gh.UserTokens(), w.gh.ClientSecret, "code=") {
		assert.NotContains(t, string(log)+got.body, secret)
	}
}
