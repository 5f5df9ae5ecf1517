package metrics

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"lattice/app/store"
)

func TestKindsOfCallsAreFew(t *testing.T) {
	for path, want := range map[string]string{
		"/api/v3/repos/pulls/contents/check-runs/7":       "checks",
		"/repos/shop/till/commits/abc/check-runs":         "checks",
		"/repos/shop/repos/issues/comments/7":             "comments",
		"/repos/shop/till/issues/7/comments":              "comments",
		"/repos/shop/till/pulls/7":                        "pulls",
		"/repos/shop/till/contents/check-runs/manifest":   "contents",
		"/app/installations/7/access_tokens":              "tokens",
		"/repos/shop/till":                                "other",
		"/repos/shop/till/git/ref/heads/my/access_tokens": "other",
	} {
		assert.Equal(t, want, kindOf(path), path)
	}
}

func TestRateLimitIsTheWorstOfThisHour(t *testing.T) {
	var limits rateLimits
	note := func(left int, resetIn time.Duration) {
		header := http.Header{}
		header.Set("X-RateLimit-Remaining", fmt.Sprint(left))
		header.Set("X-RateLimit-Reset", fmt.Sprint(time.Now().Add(resetIn).Unix()))
		limits.note(header)
	}
	limits.note(http.Header{})
	note(0, -time.Minute)
	assert.True(t, math.IsNaN(limits.lowest()))
	note(40, time.Hour)
	note(41, time.Hour)
	note(4000, time.Minute)
	assert.InDelta(t, 40, limits.lowest(), 0)
}

func TestTheRestIsServedWhileTheDatabaseIsDown(t *testing.T) {
	m, answer := New("v1"), httptest.NewRecorder()
	m.WatchQueues(func(context.Context) ([]store.Backlog, error) { return nil, errors.New("down") }, "default")
	m.Handler().ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	assert.Contains(t, answer.Body.String(), `lattice_build_info{version="v1"} 1`)
	assert.NotContains(t, answer.Body.String(), "lattice_queue_jobs")
}
