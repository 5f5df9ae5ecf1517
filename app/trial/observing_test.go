package trial

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/dashboard/signin"
	"lattice/app/standin"
	"lattice/webhook"
)

// TestWhatAnOperatorSees has one run of traffic and failures, for all that is read from outside.
func TestWhatAnOperatorSees(t *testing.T) {
	t.Parallel()
	const oldSecret, code = "the old webhook secret", "0a1b2c3d4e5f60718293"
	s := newSite(t, onPostgres)
	s.env = append(s.env, "LATTICE_METRICS_LISTEN=127.0.0.1:0", "LATTICE_OLD_WEBHOOK_SECRET="+oldSecret, "LATTICE_SHUTDOWN_GRACE=1ms",
		"LATTICE_CLIENT_ID="+standin.ClientID, "LATTICE_CLIENT_SECRET="+s.gh.ClientSecret, "LATTICE_PUBLIC_URL=http://127.0.0.1")
	n := s.start().nodes[0]
	public := "http://" + *n.address.Load()
	s.openChanges(1, 1)
	s.idle()

	database, err := url.Parse(s.database)
	require.NoError(t, err)
	password, _ := database.User.Password()
	secrets := []string{s.gh.WebhookSecret, oldSecret, s.gh.ClientSecret, password, "ghu_short"}
	for _, request := range s.gh.Requests() {
		if request.Token != "" {
			secrets = append(secrets, request.Token, base64.StdEncoding.EncodeToString([]byte("x-access-token:"+request.Token)))
		}
	}
	// As from a proxy that repeats what it was sent. Git prints a refusal that is plain text.
	echo := fmt.Sprintf("refused %s /callback?code=%s %s", strings.Join(slices.Compact(slices.Sorted(slices.Values(secrets))), " "), code, s.gh.PrivateKey)
	for _, path := range []string{"/pulls/", "/info/refs", "/comments"} {
		s.gh.Inject(standin.Fault{Path: path, Times: 2, Status: http.StatusBadGateway, Message: echo})
	}
	c := s.newChange(4)
	held := s.gh.Hold(c.advance)
	opened := held[len(held)-1]
	assert.Equal(t, http.StatusBadRequest, sign(opened.Payload, "another secret").post(http.DefaultClient, public+webhook.Path, opened.GUID))
	assert.Equal(t, http.StatusOK, sign(opened.Payload, oldSecret).post(http.DefaultClient, public+webhook.Path, opened.GUID))
	s.idle()
	assert.Empty(t, audit([]*change{c}))
	failSignIn(t, public, code)

	status, _ := get(t, http.DefaultClient, public+"/metrics")
	assert.NotEqual(t, http.StatusOK, status)
	lines := parseLog(n.log())
	_, metrics := get(t, http.DefaultClient, "http://"+lines[slices.IndexFunc(lines, func(l logLine) bool { return l.Message == "serving metrics" })].Listen+"/metrics")
	for _, series := range []string{
		`lattice_build_info{version=`, `lattice_delivery_seconds_count{code="400"} 1`,
		`lattice_run_seconds_count{verdict="fail"} 1`, `lattice_run_seconds_count{verdict="pass"} 1`,
		`lattice_github_requests_total{code="502",kind="pulls",method="GET"} 2`, `lattice_github_requests_total{code="201",kind="comments",method="POST"} 2`,
		`lattice_queue_jobs{queue="judge",state="available"} 0`, `lattice_disk_bytes{kind="mirrors"}`, `lattice_disk_budget_bytes 4.294967296e+10`,
	} {
		assert.Contains(t, metrics, "\n"+series)
	}

	traced := map[string]logLine{}
	for _, line := range lines {
		assert.NotEmpty(t, line.Level, line.Message)
		if line.Delivery == opened.GUID && line.Job != "" && line.Pull != 0 {
			assert.Equal(t, []any{c.repo.FullName(), c.pull.Number}, []any{line.Repository, line.Pull})
			traced[line.Job] = line
		}
	}
	assert.Contains(t, traced, "event")
	assert.NotEmpty(t, traced["judge"].Run)
	assert.Equal(t, traced["judge"].Run, traced["publish"].Run)

	n.signal(syscall.SIGTERM)
	log := string(n.log()) + s.failToStart(strings.Replace(s.database, "lattice:", "nobody:", 1)) + s.failToStart(s.database+"&connect_timeout=soon")
	require.Contains(t, log, "refused [secret]")
	for _, secret := range append(secrets, code, strings.Split(string(s.gh.PrivateKey), "\n")[1]) {
		assert.NotContains(t, log, secret[max(0, len(secret)-24):])
	}
}

func failSignIn(t *testing.T, public, code string) {
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	var state string
	browser := &http.Client{Jar: jar, CheckRedirect: func(to *http.Request, _ []*http.Request) error {
		state = to.URL.Query().Get("state")
		return http.ErrUseLastResponse
	}}
	get(t, browser, public+signin.BeginPath)
	require.NotEmpty(t, state)
	status, _ := get(t, browser, public+signin.CallbackPath+"?"+url.Values{"code": {code}, "state": {state}}.Encode())
	assert.GreaterOrEqual(t, status, http.StatusBadRequest)
}

// failToStart returns what a process prints that cannot use a database.
func (s *site) failToStart(database string) string {
	path, err := build()
	require.NoError(s, err)
	process := exec.CommandContext(s.Context(), path, "serve")
	process.Env = append(slices.Clone(s.env), "LATTICE_DATA_DIR="+s.nodes[0].data, "LATTICE_DATABASE_URL="+database)
	said, err := process.CombinedOutput()
	require.Error(s, err)
	require.Contains(s, string(said), "database")
	return string(said)
}

func get(t *testing.T, client *http.Client, url string) (status int, body string) {
	response, err := client.Get(url)
	require.NoError(t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(content)
}
