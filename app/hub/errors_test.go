package hub_test

import (
	"net/http"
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
	_, repo, client := connect(t)
	repo.Uninstall("maintainer")
	_, err := client().Details(t.Context())
	assert.True(t, hub.Gone(err), "%v", err)
}
