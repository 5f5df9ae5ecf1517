package standin

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v4"
	"github.com/google/go-github/v62/github"
)

// Permissions maps a name of GitHub's, such as "pull_requests", to "read" or "write".
type Permissions map[string]string

func (p Permissions) allow(name, level string) bool {
	return p[name] == "write" || (p[name] == "read" && level == "read")
}

// withMetadata adds the permission that every App and token has.
func (p Permissions) withMetadata() Permissions {
	all := Permissions{"metadata": "read"}
	maps.Copy(all, p)
	return all
}

// Token is an installation token that the App was given.
type Token struct {
	Value          string
	InstallationID int64
	// RepositoryIDs is empty when the token covers the whole installation.
	RepositoryIDs []int64
	// Permissions always includes metadata.
	Permissions Permissions
	ExpiresAt   time.Time
	Revoked     bool
}

// Tokens lists the installation tokens issued so far, oldest first.
func (s *Server) Tokens() []Token {
	return read(s, func() []Token { return values(s.tokens) })
}

// ExpireTokens ends every token issued so far, without telling the App.
func (s *Server) ExpireTokens() {
	s.change(func() {
		for _, token := range s.tokens {
			token.ExpiresAt = now()
		}
	})
}

func (t *Token) covers(repo *Repo) bool {
	return repo != nil && repo.installed && repo.InstallationID == t.InstallationID &&
		(len(t.RepositoryIDs) == 0 || slices.Contains(t.RepositoryIDs, repo.ID))
}

func credential(r *http.Request) string {
	if user, password, ok := r.BasicAuth(); ok && user == "x-access-token" {
		return password
	}
	scheme, value, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "bearer") || strings.EqualFold(scheme, "token") {
		return value
	}
	return ""
}

func (s *Server) liveToken(value string) *Token {
	return find(s.tokens, func(t *Token) bool { return t.Value == value && !t.Revoked && time.Now().Before(t.ExpiresAt) })
}

func (s *Server) checkJWT(r *http.Request) error {
	signed, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if !ok {
		return errors.New("it must be sent as Bearer")
	}
	var claims jwt.RegisteredClaims
	key := func(*jwt.Token) (any, error) { return s.publicKey, nil }
	if _, err := jwt.ParseWithClaims(signed, &claims, key, jwt.WithValidMethods([]string{"RS256"})); err != nil {
		return err
	}
	switch {
	case claims.Issuer != strconv.FormatInt(s.AppID, 10):
		return errors.New("iss is not the App's id")
	case claims.IssuedAt == nil || claims.ExpiresAt == nil:
		return errors.New("iat and exp are required")
	case time.Until(claims.ExpiresAt.Time) > 10*time.Minute:
		return errors.New("exp is more than 10 minutes ahead")
	}
	return nil
}

func (c *call) createToken() reply {
	var request struct {
		RepositoryIDs []int64     `json:"repository_ids"`
		Repositories  []string    `json:"repositories"`
		Permissions   Permissions `json:"permissions"`
	}
	if err := c.decode(&request); err != nil {
		return unparsable
	}
	s := c.server
	installed := s.reposOf(&Token{InstallationID: c.id()})
	if len(installed) == 0 {
		return notFound
	}
	if !s.suspended[c.id()].IsZero() {
		return refuse(http.StatusForbidden, "This installation has been suspended")
	}
	token := &Token{
		// About as long as GitHub's, and with the same alphabet.
		Value:          fmt.Sprintf("ghs_%d_%s.%s.%s", s.AppID, rand.Text(), strings.Repeat(rand.Text()+"-a_", 15), rand.Text()),
		InstallationID: c.id(),
		RepositoryIDs:  request.RepositoryIDs,
		Permissions:    maps.Clone(s.permissions),
		ExpiresAt:      now().Add(time.Hour),
	}
	for _, name := range request.Repositories {
		repo := find(installed, func(r *Repo) bool { return r.Name == name })
		if repo == nil {
			return invalid("repository %s is not accessible to the installation", name)
		}
		token.RepositoryIDs = append(token.RepositoryIDs, repo.ID)
	}
	for _, id := range token.RepositoryIDs {
		if !slices.ContainsFunc(installed, func(r *Repo) bool { return r.ID == id }) {
			return invalid("repository %d is not accessible to the installation", id)
		}
	}
	for name, level := range request.Permissions {
		if !s.permissions.allow(name, level) {
			return invalid("the permission %s: %s is not granted to this installation", name, level)
		}
	}
	if len(request.Permissions) > 0 {
		token.Permissions = request.Permissions.withMetadata()
	}
	s.tokens = append(s.tokens, token)
	return answer(http.StatusCreated, struct {
		github.InstallationToken
		Permissions Permissions `json:"permissions"`
	}{github.InstallationToken{Token: &token.Value, ExpiresAt: stamp(token.ExpiresAt)}, token.Permissions})
}

func (c *call) revokeToken() reply {
	c.token.Revoked = true
	return reply{status: http.StatusNoContent}
}

func (s *Server) reposOf(token *Token) []*Repo {
	return filter(s.repos, token.covers)
}

func (c *call) getApp() reply {
	return answer(http.StatusOK, struct {
		*github.App
		Permissions Permissions `json:"permissions"`
	}{c.server.appJSON(), c.server.askedPermissions()})
}

func (c *call) listInstallations() reply {
	return answer(http.StatusOK, each(paginate(c, installationsOf(c.server.repos)), c.server.grantJSON))
}

func installationsOf(repos []*Repo) []*github.Installation {
	var installations []*github.Installation
	for _, repo := range repos {
		listed := slices.ContainsFunc(installations, func(i *github.Installation) bool { return i.GetID() == repo.InstallationID })
		if repo.installed && !listed {
			installations = append(installations, repo.installationJSON())
		}
	}
	return installations
}

func (c *call) listInstalledRepos() reply { return c.listRepos(c.server.reposOf(c.token)) }

func (c *call) listRepos(repos []*Repo) reply {
	return answer(http.StatusOK, github.ListRepositories{TotalCount: new(len(repos)), Repositories: each(paginate(c, repos), (*Repo).json)})
}
