package hub

import (
	"errors"
	"net/http"
	"time"

	"github.com/google/go-github/v62/github"
)

type limitError struct{ until time.Time }

func (e limitError) Error() string {
	return "GitHub's rate limit holds until " + e.until.UTC().Format(time.RFC3339)
}

// tokenError is GitHub's refusal to issue a token. It hides its cause, whose
// 404 would read as the answer to the request that needed the token.
type tokenError struct{ cause error }

func (e tokenError) Error() string { return "get a token: " + e.cause.Error() }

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

// Gone reports whether the App was uninstalled or suspended, or has lost the repository.
func Gone(err error) bool {
	refusal, refused := errors.AsType[tokenError](err)
	return refused && Refused(refusal.cause)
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
