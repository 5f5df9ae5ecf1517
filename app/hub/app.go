// Package hub is the service's client for GitHub.
package hub

import (
	"bytes"
	"context"
	"crypto/rsa"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/golang-jwt/jwt/v4"
	"github.com/google/go-github/v62/github"

	"lattice/webhook"
)

const requestTimeout = 30 * time.Second

// App is the GitHub App. It is safe for concurrent use.
type App struct {
	id      int64
	baseURL *url.URL
	key     *rsa.PrivateKey

	mu            sync.Mutex
	login         string
	installations map[int64]*installation
}

// installation holds the clients that share one rate limit.
type installation struct {
	asApp, asInstallation *github.Client
	gate                  *gate
}

// NewApp signs in with a PEM private key, at the API whose root is apiURL.
func NewApp(apiURL string, id int64, privateKey []byte) (*App, error) {
	key, err := jwt.ParseRSAPrivateKeyFromPEM(bytes.TrimPrefix(privateKey, []byte("\uFEFF")))
	if err != nil {
		return nil, err
	}
	baseURL, err := url.Parse(strings.TrimSuffix(apiURL, "/") + "/")
	if err != nil {
		return nil, err
	}
	return &App{id: id, baseURL: baseURL, key: key, installations: map[int64]*installation{}}, nil
}

// Repo is the App's access to one repository.
type Repo struct {
	webhook.Repository
	app        *App
	asApp, api *github.Client
}

// Repo returns a client for one repository.
func (a *App) Repo(repository webhook.Repository) *Repo {
	a.mu.Lock()
	defer a.mu.Unlock()
	known := a.installations[repository.Installation]
	// ghinstallation would go on using a refused token for up to an hour.
	if known == nil || known.gate.unauthorised.Load() {
		known = &installation{gate: &gate{}}
		transport := ghinstallation.NewAppsTransportFromPrivateKey(known.gate, a.id, a.key)
		transport.BaseURL = a.baseURL.String()
		known.asApp = a.client(transport)
		known.asInstallation = a.client(ghinstallation.NewFromAppsTransport(transport, repository.Installation))
		a.installations[repository.Installation] = known
	}
	return &Repo{Repository: repository, app: a, asApp: known.asApp, api: known.asInstallation}
}

func (a *App) client(transport http.RoundTripper) *github.Client {
	client := github.NewClient(&http.Client{Transport: transport, Timeout: requestTimeout})
	client.BaseURL, client.UserAgent = a.baseURL, "lattice"
	return client
}

// ownLogin is the name under which the App writes.
func (r *Repo) ownLogin(ctx context.Context) (string, error) {
	r.app.mu.Lock()
	login := r.app.login
	r.app.mu.Unlock()
	if login != "" {
		return login, nil
	}
	app, _, err := r.asApp.Apps.Get(ctx, "")
	if err != nil {
		return "", err
	}
	r.app.mu.Lock()
	defer r.app.mu.Unlock()
	r.app.login = app.GetSlug() + "[bot]"
	return r.app.login, nil
}

// WithReadToken lends out a new token that can only read this repository. When
// it returns nil, the token has been revoked.
func (r *Repo) WithReadToken(ctx context.Context, use func(token string) error) error {
	token, _, err := r.asApp.Apps.CreateInstallationToken(ctx, r.Installation, &github.InstallationTokenOptions{
		RepositoryIDs: []int64{r.ID},
		Permissions:   &github.InstallationPermissions{Contents: github.String("read")},
	})
	if err != nil {
		return fmt.Errorf("get a token to fetch with: %w", err)
	}
	err = use(token.GetToken())
	return errors.Join(err, r.revoke(context.WithoutCancel(ctx), token.GetToken()))
}

func (r *Repo) revoke(ctx context.Context, token string) error {
	_, err := r.app.client(&gate{}).WithAuthToken(token).Apps.RevokeInstallationToken(ctx)
	if err != nil {
		return fmt.Errorf("revoke a token after its use: %w", err)
	}
	return nil
}

// pages reads a whole list, or as much of it as the loop wants.
func pages[T any](read func(github.ListOptions) ([]T, *github.Response, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for page := 1; page != 0; {
			values, response, err := read(github.ListOptions{Page: page, PerPage: 100})
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			for _, value := range values {
				if !yield(value, nil) {
					return
				}
			}
			page = response.NextPage
		}
	}
}
