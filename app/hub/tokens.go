package hub

import (
	"context"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v4"
	"github.com/google/go-github/v62/github"
)

const (
	// tokenUse is how much of its hour a token is used for. The rest is left to a
	// fetch under way. It is timed from the issue, so the host's clock may be wrong.
	tokenUse = 50 * time.Minute
	// renewal is longer than the time between two calls of Renew.
	renewal = 7 * time.Minute
	// replication is how long GitHub may refuse a token that it has just issued.
	replication = 5 * time.Second
)

type token struct {
	value  string
	issued time.Time
}

// lease keeps one installation token in memory, and replaces it in time.
type lease struct {
	asApp        *github.Client
	installation int64
	// scope is nil for all that the installation may do.
	scope *github.InstallationTokenOptions

	mu   sync.Mutex
	held token
}

func (l *lease) current(ctx context.Context) (token, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.held.issued) < tokenUse {
		return l.held, nil
	}
	issued, _, err := l.asApp.Apps.CreateInstallationToken(ctx, l.installation, l.scope)
	if status(err) != 0 {
		return token{}, tokenError{err}
	} else if err != nil {
		return token{}, err
	}
	l.held = token{issued.GetToken(), time.Now()}
	return l.held, nil
}

// drop gives up a token, unless another request has replaced it already.
func (l *lease) drop(refused token) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.held == refused {
		l.held = token{}
	}
}

// Renew has the installation's next request replace a token that is near its
// end. A timer calls it, so that no verdict has to wait for one.
func (r *Repo) Renew() {
	l := r.installed.token
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.held.issued) > tokenUse-renewal {
		l.held = token{}
	}
}

func (r *Repo) narrowLease(contents string) *lease {
	return &lease{asApp: r.asApp, installation: r.Installation, scope: &github.InstallationTokenOptions{
		RepositoryIDs: []int64{r.ID}, Permissions: &github.InstallationPermissions{Contents: &contents},
	}}
}

// WithReadToken lends out a token that can only read this repository. When use
// fails with one that was issued earlier, it is tried again with a new one.
func (r *Repo) WithReadToken(ctx context.Context, use func(token string) error) error {
	r.app.mu.Lock()
	reader := r.installed.readers[r.ID]
	if reader == nil {
		reader = r.narrowLease("read")
		r.installed.readers[r.ID] = reader
	}
	r.app.mu.Unlock()
	for asked := time.Now(); ; {
		lent, err := reader.current(ctx)
		if err != nil {
			return err
		}
		// A new token that fails is kept for the next attempt, since it may be replicating.
		if err := use(lent.value); err == nil || ctx.Err() != nil || !lent.issued.Before(asked) {
			return err
		}
		reader.drop(lent)
	}
}

// tokenTransport acts as an installation. It repeats a request whose token is
// refused: with the same one while that is new, and then once with another.
type tokenTransport struct {
	app   *App
	next  http.RoundTripper
	lease *lease
}

func (t tokenTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Body != nil {
		defer request.Body.Close()
	}
	for wait, replaced := 100*time.Millisecond, false; ; {
		lent, err := t.lease.current(request.Context())
		if err != nil {
			return nil, err
		}
		attempt := t.app.authorised(request, lent.value)
		if request.GetBody != nil {
			if attempt.Body, err = request.GetBody(); err != nil {
				return nil, err
			}
		}
		response, err := t.next.RoundTrip(attempt)
		unripe := replication - time.Since(lent.issued)
		if err != nil || response.StatusCode != http.StatusUnauthorized || replaced && unripe <= 0 {
			return response, err
		}
		_ = response.Body.Close()
		if unripe <= 0 {
			t.lease.drop(lent)
			replaced = true
		} else if err := sleep(request.Context(), min(wait, unripe)); err != nil {
			return nil, err
		}
		wait *= 2
	}
}

// How far the host's clock can be from GitHub's before signing in fails. GitHub takes an expiry up to 10 minutes ahead.
const (
	MostAhead  = time.Minute
	MostBehind = 8 * time.Minute
)

// appTransport acts as the App itself.
type appTransport struct {
	app  *App
	next http.RoundTripper
}

func (t appTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	now := time.Now()
	signed, err := jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
		Issuer: strconv.FormatInt(t.app.id, 10), IssuedAt: jwt.NewNumericDate(now.Add(-MostAhead)), ExpiresAt: jwt.NewNumericDate(now.Add(MostBehind)),
	}).SignedString(t.app.key)
	if err != nil {
		return nil, err
	}
	return t.next.RoundTrip(t.app.authorised(request, signed))
}

// authorised copies a request. A redirect to another host gets no credential.
func (a *App) authorised(request *http.Request, credential string) *http.Request {
	request = request.Clone(request.Context())
	if request.URL.Host == a.baseURL.Host {
		request.Header.Set("Authorization", "Bearer "+credential)
	}
	return request
}

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
