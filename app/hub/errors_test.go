package hub_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/hub"
	"lattice/app/standin"
	"lattice/webhook"
)

func connect(t *testing.T) (*standin.Server, *standin.Repo, func() *hub.Repo) {
	t.Helper()
	gh, err := standin.Start(standin.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, gh.Close()) })
	repo := gh.CreateRepo("shop/till", standin.Files{"README.md": "# Till\n"})
	return gh, repo, func() *hub.Repo {
		app, err := hub.NewApp(gh.APIURL, gh.AppID, gh.PrivateKey)
		require.NoError(t, err)
		return app.Repo(webhook.Repository{ID: repo.ID, Installation: repo.InstallationID, Owner: repo.Owner, Name: repo.Name})
	}
}

func TestRateLimitHoldsBackEveryRequest(t *testing.T) {
	gh, _, client := connect(t)
	for _, limit := range []struct {
		fault standin.Fault
		wait  time.Duration
	}{
		{standin.Fault{Path: "/permission", Status: http.StatusTooManyRequests}, time.Minute},
		{standin.Fault{Path: "/permission", Status: http.StatusForbidden, Message: "You have exceeded a secondary rate limit."}, time.Minute},
		// The reset is ten minutes away by GitHub's clock, whatever the host's says.
		{standin.Fault{Path: "/permission", Status: http.StatusForbidden, Header: http.Header{
			"Date": {"Thu, 01 Jan 1970 00:00:00 GMT"}, "X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {"600"},
		}}, 10 * time.Minute},
		{standin.Fault{Path: "/access_tokens", Status: http.StatusForbidden, Header: http.Header{"Retry-After": {"600"}}}, 10 * time.Minute},
	} {
		limit.fault.Times = 1
		gh.Inject(limit.fault)
		github := client()
		_, err := github.CanWrite(t.Context(), "maintainer")
		wait, limited := hub.RateLimited(err)
		require.True(t, limited, "a limit is not a denial: %v", err)
		assert.InDelta(t, limit.wait.Seconds(), wait.Seconds(), 20)

		sent := len(gh.Requests())
		_, err = github.Details(t.Context())
		_, limited = hub.RateLimited(err)
		assert.True(t, limited)
		assert.Len(t, gh.Requests(), sent)
	}
}

func TestUninstallIsNoOutage(t *testing.T) {
	gh, repo, client := connect(t)
	gone := func() bool {
		_, err := client().CanWrite(t.Context(), "maintainer")
		return hub.Gone(err)
	}
	gh.Suspend("maintainer", repo.Owner)
	assert.True(t, gone())
	gh.Unsuspend("maintainer", repo.Owner)
	assert.False(t, gone())
	gh.Uninstall("maintainer", repo.Owner)
	assert.True(t, gone())
}

func TestANewTokenIsGivenTimeToReplicate(t *testing.T) {
	gh, _, client := connect(t)
	github := client()
	gh.Inject(standin.Fault{Path: "/check-runs", Times: 2, Status: http.StatusUnauthorized})
	_, err := github.FindCheck(t.Context(), "main", "Lattice", "")
	require.NoError(t, err)
	assert.Len(t, gh.Tokens(), 1)

	var lent []string
	refuse := func(token string) error {
		lent = append(lent, token)
		return assert.AnError
	}
	require.ErrorIs(t, github.WithReadToken(t.Context(), refuse), assert.AnError)
	require.ErrorIs(t, github.WithReadToken(t.Context(), refuse), assert.AnError)
	require.Len(t, lent, 3)
	assert.Equal(t, lent[0], lent[1])
	assert.NotEqual(t, lent[1], lent[2])
}

func TestARedirectToAnotherHostGetsNoToken(t *testing.T) {
	gh, _, client := connect(t)
	seen := make(chan string, 1)
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { seen <- r.Header.Get("Authorization") }))
	defer other.Close()
	gh.Inject(standin.Fault{Path: "/repos/", Status: http.StatusTemporaryRedirect, Header: http.Header{"Location": {other.URL}}})
	_, err := client().Details(t.Context())
	require.NoError(t, err)
	assert.Empty(t, <-seen)
}
