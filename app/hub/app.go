// Package hub is the service's client for GitHub.
package hub

import (
	"bytes"
	"context"
	"crypto/rsa"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v4"
	"github.com/google/go-github/v62/github"

	"lattice/webhook"
)

const requestTimeout = 30 * time.Second

// App is the GitHub App. It is safe for concurrent use.
type App struct {
	// Transport carries the calls. It may be replaced before the first.
	Transport http.RoundTripper

	id      int64
	baseURL *url.URL
	key     *rsa.PrivateKey
	peers   Peers

	mu            sync.Mutex
	login         string
	installations map[int64]*installation
}

// installation holds the clients that share one rate limit.
type installation struct {
	asApp, asInstallation *github.Client
	gate                  *gate
	token                 *lease
	// readers has the token that fetches each repository.
	readers map[int64]*lease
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
	return &App{Transport: http.DefaultTransport, id: id, baseURL: baseURL, key: key, installations: map[int64]*installation{}}, nil
}

// Identity tells this App from any other, on any GitHub.
func (a *App) Identity() string { return fmt.Sprint(a.id, " at ", a.baseURL.Host) }

// Repo is the App's access to one repository.
type Repo struct {
	webhook.Repository
	app        *App
	asApp, api *github.Client
	installed  *installation
}

// Repo returns a client for one repository.
func (a *App) Repo(repository webhook.Repository) *Repo {
	a.mu.Lock()
	defer a.mu.Unlock()
	known := a.installations[repository.Installation]
	if known == nil {
		known = &installation{gate: &gate{next: a.Transport, company: company{a.peers, repository.Installation}}, readers: map[int64]*lease{}}
		known.gate.paced.Store(a.inCloud())
		known.asApp = a.client(appTransport{a, known.gate})
		known.token = &lease{asApp: known.asApp, installation: repository.Installation}
		known.asInstallation = a.client(tokenTransport{a, known.gate, known.token})
		a.installations[repository.Installation] = known
	}
	return &Repo{Repository: repository, app: a, asApp: known.asApp, api: known.asInstallation, installed: known}
}

// inCloud tells github.com and ghe.com from Enterprise Server, whose limits are off by default.
func (a *App) inCloud() bool {
	return a.baseURL.Hostname() == "api.github.com" || strings.HasSuffix(a.baseURL.Hostname(), ".ghe.com")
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

// pages reads a whole list, or as much of it as the loop wants.
func pages[T any](read func(github.ListOptions) ([]T, *github.Response, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for page := 1; page != 0; {
			values, response, err := read(github.ListOptions{Page: page, PerPage: pageSize})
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
