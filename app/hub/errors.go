package hub

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/google/go-github/v62/github"
)

// unnamedWait is what GitHub asks for when a limit names no time.
const unnamedWait = time.Minute

type limitError struct{ until time.Time }

func (e limitError) Error() string {
	return "GitHub's rate limit holds until " + e.until.UTC().Format(time.RFC3339)
}

// gate holds back all of an installation's requests once one of them has met a
// rate limit. go-github knows only some of the ways in which GitHub says so.
type gate struct {
	until        atomic.Pointer[time.Time]
	unauthorised atomic.Bool
}

func (g *gate) RoundTrip(request *http.Request) (*http.Response, error) {
	if until := g.until.Load(); until != nil && time.Now().Before(*until) {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, limitError{*until}
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusUnauthorized {
		g.unauthorised.Store(true)
	}
	if wait, limited := limitOf(response); limited {
		_ = response.Body.Close()
		until := time.Now().Add(max(wait, time.Second))
		g.until.Store(&until)
		return nil, limitError{until}
	}
	return response, nil
}

func limitOf(response *http.Response) (time.Duration, bool) {
	if response.StatusCode != http.StatusForbidden && response.StatusCode != http.StatusTooManyRequests {
		return 0, false
	}
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	reset, err := strconv.ParseInt(response.Header.Get("X-RateLimit-Reset"), 10, 64)
	if err == nil && response.Header.Get("X-RateLimit-Remaining") == "0" {
		return time.Until(time.Unix(reset, 0)), true
	}
	if response.StatusCode == http.StatusTooManyRequests {
		return unnamedWait, true
	}
	// CheckResponse leaves a copy in place of the body that it reads.
	defer response.Body.Close()
	return unnamedWait, strings.Contains(github.CheckResponse(response).Error(), "secondary rate limit")
}

// RateLimited returns how long to wait, if err is a rate limit.
func RateLimited(err error) (time.Duration, bool) {
	var limit limitError
	// go-github refuses by itself once an answer has said that no requests remain.
	var spent *github.RateLimitError
	var secondary *github.AbuseRateLimitError
	switch {
	case errors.As(err, &limit):
		return max(0, time.Until(limit.until)), true
	case errors.As(err, &spent):
		return max(time.Second, time.Until(spent.Rate.Reset.Time)), true
	case errors.As(err, &secondary):
		return unnamedWait, true
	}
	return 0, false
}

// Refused reports whether GitHub understood a request and said no, as against
// being down, busy or out of reach.
func Refused(err error) bool {
	code := status(err)
	return code >= 400 && code < 500 && code != http.StatusUnauthorized && code != http.StatusRequestTimeout
}

// Gone reports whether the App was uninstalled or suspended.
func Gone(err error) bool {
	var signIn *ghinstallation.HTTPError
	return errors.As(err, &signIn) && signIn.Response != nil &&
		(signIn.Response.StatusCode == http.StatusNotFound || signIn.Response.StatusCode == http.StatusForbidden)
}

// Invalid reports whether GitHub refused the content of a request.
func Invalid(err error) bool { return status(err) == http.StatusUnprocessableEntity }

func notFound(err error) bool { return status(err) == http.StatusNotFound }

func status(err error) int {
	var refusal *github.ErrorResponse
	if errors.As(err, &refusal) {
		return refusal.Response.StatusCode
	}
	return 0
}
