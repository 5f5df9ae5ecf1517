package hub

import (
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/webhook"
)

// admitted counts the requests that a caller who never rests gets through in a span of time.
func admitted(g *gate, method, path string, span time.Duration) (count int) {
	for end := time.Now().Add(span); ; count++ {
		pause, err := g.admit(httptest.NewRequest(method, path, nil))
		for ; err != nil; pause, err = g.admit(httptest.NewRequest(method, path, nil)) {
			wait, _ := RateLimited(err)
			time.Sleep(wait)
		}
		if time.Sleep(pause + time.Millisecond); !time.Now().Before(end) {
			return count
		}
	}
}

func (g *gate) answered(status int, header http.Header) error {
	return g.observe(&http.Response{StatusCode: status, Header: header, Body: http.NoBody})
}

func TestWritesArePacedWhereGitHubLimitsThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gateAt := func(api string) *gate {
			app := &App{baseURL: httptest.NewRequest(http.MethodGet, api, nil).URL, installations: map[int64]*installation{}}
			return app.Repo(webhook.Repository{}).installed.gate
		}
		const comments, checkRuns = "/repos/shop/till/issues/1/comments", "/repos/shop/till/check-runs"
		assert.InDelta(t, 79, admitted(gateAt("https://api.github.com/"), http.MethodPost, checkRuns, time.Minute), 1)
		assert.InDelta(t, 499, admitted(gateAt("https://api.shop.ghe.com/"), http.MethodPost, comments, time.Hour), 1)
		assert.Equal(t, 999, admitted(gateAt("https://api.github.com/"), http.MethodGet, comments, time.Second))

		server := gateAt("https://git.example.com/api/v3/")
		assert.Equal(t, 999, admitted(server, http.MethodPost, comments, time.Second))
		require.Error(t, server.answered(http.StatusForbidden, http.Header{"Retry-After": {"1"}}))
		assert.Less(t, admitted(server, http.MethodPost, comments, time.Minute), 81)
	})
}

func TestWritesThatAreTurnedAwayComeBackOneByOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var g gate
		g.paced.Store(true)
		var tries atomic.Int32
		var all sync.WaitGroup
		for range 300 {
			all.Go(func() {
				for limited := true; limited; tries.Add(1) {
					_, err := g.admit(httptest.NewRequest(http.MethodPost, "/repos/shop/till/check-runs", nil))
					var wait time.Duration
					wait, limited = RateLimited(err)
					time.Sleep(wait)
				}
			})
		}
		time.Sleep(time.Minute)
		_, err := g.admit(httptest.NewRequest(http.MethodPost, "/repos/shop/till/check-runs", nil))
		require.NoError(t, err, "a newcomer passes the line")
		all.Wait()
		assert.Less(t, tries.Load(), int32(600))
	})
}

func TestALimitThatNamesNoTimeDoublesWhileItLasts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var g gate
		meet := func() time.Duration {
			wait, _ := RateLimited(g.answered(http.StatusTooManyRequests, nil))
			return wait
		}
		for _, want := range []time.Duration{time.Minute, 2 * time.Minute, 4 * time.Minute} {
			assert.Equal(t, []time.Duration{want, want}, []time.Duration{meet(), meet()})
			time.Sleep(want)
		}
		require.NoError(t, g.answered(http.StatusOK, nil))
		assert.Equal(t, time.Minute, meet())
	})
}

func TestTheSecondHalfOfTheHoursLimitIsScarce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		repo := &Repo{installed: &installation{gate: &gate{}}}
		scarceWith := func(remaining string) bool {
			require.NoError(t, repo.installed.gate.answered(http.StatusOK, http.Header{
				"Date": {"Thu, 01 Jan 1970 00:00:00 GMT"}, "X-Ratelimit-Reset": {"600"}, "X-Ratelimit-Limit": {"5000"}, "X-Ratelimit-Remaining": {remaining},
			}))
			return repo.Scarce()
		}
		assert.False(t, scarceWith("2500"))
		assert.True(t, scarceWith("2499"))
		time.Sleep(10 * time.Minute)
		assert.False(t, repo.Scarce())
	})
}

func TestOnlyATokenNearItsEndIsRenewed(t *testing.T) {
	for age, kept := range map[time.Duration]string{40 * time.Minute: "old", 45 * time.Minute: ""} {
		held := &lease{held: token{"old", time.Now().Add(-age)}}
		(&Repo{installed: &installation{token: held}}).Renew()
		assert.Equal(t, kept, held.held.value)
	}
}
