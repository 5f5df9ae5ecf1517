package hub

import (
	"context"
	"fmt"
	"iter"
	"net/http"
	"strings"

	"github.com/google/go-github/v62/github"
	"golang.org/x/oauth2"
)

// WebURL is the root of the site that the App's API belongs to, with no trailing slash.
func (a *App) WebURL() string {
	site := *a.baseURL
	// Enterprise Server keeps its API under a path; github.com and ghe.com, on a host of its own.
	if path, isServer := strings.CutSuffix(site.Path, "/api/v3/"); isServer {
		site.Path = path
	} else {
		site.Host = strings.TrimPrefix(site.Host, "api.")
	}
	return strings.TrimSuffix(site.String(), "/")
}

// UserFlow is the App's web application flow, by which people sign in.
type UserFlow struct {
	app    *App
	config oauth2.Config
}

// UserFlow returns the flow that ends at one of the App's callback URLs.
func (a *App) UserFlow(clientID, clientSecret, callbackURL string) *UserFlow {
	root := a.WebURL() + "/login/oauth"
	return &UserFlow{app: a, config: oauth2.Config{
		ClientID: clientID, ClientSecret: clientSecret, RedirectURL: callbackURL,
		Endpoint: oauth2.Endpoint{AuthURL: root + "/authorize", TokenURL: root + "/access_token", AuthStyle: oauth2.AuthStyleInParams},
	}}
}

// AuthorizeURL is where GitHub asks the person for their consent.
func (f *UserFlow) AuthorizeURL(state, verifier string) string {
	return f.config.AuthCodeURL(state, oauth2.S256ChallengeOption(verifier))
}

// Exchange returns the person to whom GitHub gave a code.
func (f *UserFlow) Exchange(ctx context.Context, code, verifier string) (*User, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	token, err := f.config.Exchange(ctx, code, oauth2.VerifierOption(verifier))
	if err != nil {
		return nil, fmt.Errorf("exchange the code of a sign-in: %w", err)
	}
	account, _, err := f.as(token.AccessToken).Users.Get(ctx, "")
	if err != nil {
		return nil, fmt.Errorf("ask who signed in: %w", err)
	}
	return &User{ID: account.GetID(), Login: account.GetLogin(), Token: token.AccessToken}, nil
}

func (f *UserFlow) as(token string) *github.Client {
	return f.app.client(&gate{next: f.app.Transport}).WithAuthToken(token)
}

// User is a person who signed in.
type User struct {
	ID    int64
	Login string
	Token string
}

// Repositories returns the ids of the App's repositories on which a user has a role.
func (f *UserFlow) Repositories(ctx context.Context, user User) ([]int64, error) {
	api := f.as(user.Token)
	var ids []int64
	for installed, err := range pages(func(page github.ListOptions) ([]*github.Installation, *github.Response, error) {
		return api.Apps.ListUserInstallations(ctx, &page)
	}) {
		if err != nil {
			return nil, err
		}
		for repository, err := range repositories(func(page *github.ListOptions) (*github.ListRepositories, *github.Response, error) {
			return api.Apps.ListUserRepos(ctx, installed.GetID(), page)
		}) {
			// One organisation's suspension or address rule says nothing of the others.
			if Refused(err) {
				break
			} else if err != nil {
				return nil, err
			}
			ids = append(ids, repository.GetID())
		}
	}
	return ids, nil
}

// PublicRepositories returns the ids of the App's repositories that anyone may read.
func (a *App) PublicRepositories(ctx context.Context) ([]int64, error) {
	var ids []int64
	for installed, err := range a.Installations(ctx) {
		if err != nil {
			return nil, err
		}
		for repository, err := range a.Repositories(ctx, installed.GetID()) {
			if Gone(err) {
				break
			} else if err != nil {
				return nil, err
			}
			if repository.Private != nil && !*repository.Private {
				ids = append(ids, repository.GetID())
			}
		}
	}
	return ids, nil
}

func repositories(read func(*github.ListOptions) (*github.ListRepositories, *github.Response, error)) iter.Seq2[*github.Repository, error] {
	return pages(func(page github.ListOptions) ([]*github.Repository, *github.Response, error) {
		list, response, err := read(&page)
		if err != nil {
			return nil, response, err
		}
		return list.Repositories, response, nil
	})
}

// Unauthorised reports whether a user's token has expired or was revoked.
func Unauthorised(err error) bool { return status(err) == http.StatusUnauthorized }
