package dashboard_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/dashboard"
	"lattice/app/dashboard/signin"
	"lattice/app/database/postgrestest"
	"lattice/app/history"
	"lattice/app/hub"
	"lattice/app/standin"
	"lattice/app/store"
	"lattice/judge/evidence"
	"lattice/judge/terminal/reporttest"
)

// world is the service's dashboard, under a path as behind a proxy, with a real
// history and a stand-in for GitHub.
type world struct {
	testing.TB
	gh       *standin.Server
	history  *history.History
	url, log string
	// till is private, and "reader" can read it.
	till history.Repository
}

func newWorld(t testing.TB) *world {
	gh, err := standin.Start(standin.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, gh.Close()) })
	github, err := hub.NewApp(gh.APIURL, gh.AppID, gh.PrivateKey)
	require.NoError(t, err)

	kept, err := store.Open(t.Context(), postgrestest.Address(t))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, kept.Close()) })

	w, mux := &world{TB: t, gh: gh, history: kept.History}, http.NewServeMux()
	w.log = filepath.Join(t.TempDir(), "log")
	log, err := os.Create(w.log)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, log.Close()) })
	server := httptest.NewUnstartedServer(http.StripPrefix("/judge", mux))
	server.Config.BaseContext = func(net.Listener) context.Context { return zerolog.New(log).WithContext(context.Background()) }
	server.Start()
	t.Cleanup(server.Close)
	w.url = server.URL + "/judge"
	dashboard.Service{History: w.history, Sessions: kept, GitHub: github, PublicURL: w.url, ClientID: standin.ClientID, ClientSecret: gh.ClientSecret}.Mount(mux)
	gh.SetCallbackURL(w.url + signin.CallbackPath)
	w.till = w.private("shop/till", "reader")
	return w
}

func (w *world) private(name, reader string) history.Repository {
	repo := w.gh.CreateRepo(name, standin.Files{"README.md": "\n"})
	repo.SetPrivate(true)
	repo.SetRole(reader, standin.Read)
	return history.Repository{ID: repo.ID, Name: name}
}

const envelope = `{"payloadType":"application/vnd.in-toto+json","payload":"e30=","signatures":[]}`

// story is a pull request by "author" that fails and then passes, and one by
// "helper" that passes at once, 40 days earlier.
func story(repository history.Repository) []history.Run {
	now := time.Now().UTC()
	run := func(id string, report evidence.Report, pull int, author string, age time.Duration) history.Run {
		report.RunID, report.EndedAt, report.Agent = id, now.Add(-age), author+"-agent"
		report.Origin = evidence.Origin{Repository: repository.Name, PullRequest: pull, Author: author}
		report.Steps = report.Steps[:4]
		report.Decide(evidence.Decisions{})
		return history.Run{Repository: repository, Source: history.FromService, Report: report, Envelope: []byte(envelope)}
	}
	red, green := reporttest.Red(), reporttest.Green()
	red.Retries = evidence.Retries{Max: 3}
	red.Attempts = []evidence.Attempt{{Number: 1, RunID: "red", Subject: "Add coupons", Failures: []evidence.AttemptFailure{{Message: "TestAC2_UsedCode failed"}}}}
	red.Lessons = []evidence.Lesson{{Finding: red.Findings[0].ID, Title: "Mark a code as used", Text: "Do it in the same transaction."}}
	green.Criteria[0].State = evidence.StateProven
	green.Criteria[0].Evidence = []evidence.Evidence{{Test: "TestAC1_Discount", Text: "fails when coupon.go:13 is negated"}}
	runs := []history.Run{run("red", red, 7, "author", time.Minute), run("green", green, 7, "author", 0), run("old", green, 3, "helper", 40*24*time.Hour)}
	runs[0].Logs = []history.Log{{Step: "unit-test", Text: "\x1b[31mFAIL\x1b[0m <script>document.title='ran'</script>\n"}}
	return runs
}

func (w *world) save(runs ...history.Run) {
	require.NoError(w, w.history.Save(w.Context(), runs...))
}

// reader is a browser without a screen.
type reader struct {
	testing.TB
	client *http.Client
	root   string
}

func (w *world) signIn(user string) reader {
	jar, err := cookiejar.New(nil)
	require.NoError(w, err)
	r := reader{w, &http.Client{Jar: jar}, w.url}
	require.Equal(w, http.StatusOK, r.send(w.consent(r.client, user)).status)
	return r
}

// consent begins a sign-in, and returns the request that completes it.
func (w *world) consent(client *http.Client, user string) *http.Request {
	asked, err := client.Get(w.url + signin.BeginPath)
	require.NoError(w, err)
	require.NoError(w, asked.Body.Close())
	request, err := http.NewRequest(http.MethodPost, asked.Request.URL.String(), strings.NewReader("user="+user))
	require.NoError(w, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return request
}

// answer is all of a response but its date.
type answer struct {
	status int
	header http.Header
	body   string
}

func (r reader) get(path string) answer {
	request, err := http.NewRequest(http.MethodGet, r.root+path, nil)
	require.NoError(r, err)
	return r.send(request)
}

func (r reader) send(request *http.Request) answer {
	response, err := r.client.Do(request)
	require.NoError(r, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(r, err)
	response.Header.Del("Date")
	return answer{response.StatusCode, response.Header, string(body)}
}

// page requires that there is one.
func (r reader) page(path string) string {
	got := r.get(path)
	require.Equal(r, http.StatusOK, got.status, path)
	return got.body
}
