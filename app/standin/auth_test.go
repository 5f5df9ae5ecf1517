package standin_test

import (
	"crypto/rand"
	"crypto/rsa"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v4"
	"github.com/google/go-github/v62/github"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/standin"
)

func TestTheAppsJWTIsChecked(t *testing.T) {
	w := newWorld(t, standin.Options{})
	own, err := jwt.ParseRSAPrivateKeyFromPEM(w.gh.PrivateKey)
	require.NoError(t, err)
	other, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	try := func(key *rsa.PrivateKey, issuer int64, life time.Duration) int {
		signed, err := jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
			Issuer: strconv.FormatInt(issuer, 10), IssuedAt: jwt.NewNumericDate(time.Now().Add(-time.Minute)), ExpiresAt: jwt.NewNumericDate(time.Now().Add(life)),
		}).SignedString(key)
		require.NoError(t, err)
		return status(w.as(signed).Apps.Get(w.ctx, ""))
	}

	assert.Equal(t, http.StatusOK, try(own, w.gh.AppID, 9*time.Minute))
	assert.Equal(t, http.StatusUnauthorized, try(other, w.gh.AppID, 9*time.Minute))
	assert.Equal(t, http.StatusUnauthorized, try(own, w.gh.AppID+1, 9*time.Minute))
	assert.Equal(t, http.StatusUnauthorized, try(own, w.gh.AppID, 15*time.Minute))
	assert.Equal(t, http.StatusUnauthorized, try(own, w.gh.AppID, -time.Second))
	assert.Equal(t, http.StatusUnauthorized, status(w.api.Apps.Get(w.ctx, "")), "an installation token is no JWT")
	assert.Equal(t, http.StatusUnauthorized, status(w.app.Repositories.Get(w.ctx, owner, name)), "a JWT is no installation token")
}

func TestTokensAreNarrowedRevokedAndExpired(t *testing.T) {
	w := newWorld(t, standin.Options{})
	w.gh.CreateRepo(owner+"/other", standin.Files{"a": "a"})
	foreign := w.gh.CreateRepo("bank/vault", standin.Files{"a": "a"})
	value := w.token(&github.InstallationTokenOptions{RepositoryIDs: []int64{w.repo.ID}, Permissions: &github.InstallationPermissions{Contents: new("read")}})
	narrow := w.as(value)

	assert.Greater(t, len(value), 480)
	assert.Equal(t, http.StatusOK, status(narrow.Git.GetRef(w.ctx, owner, name, "heads/main")))
	assert.Equal(t, http.StatusForbidden, status(narrow.PullRequests.Get(w.ctx, owner, name, 1)))
	assert.Equal(t, http.StatusNotFound, status(narrow.Repositories.Get(w.ctx, owner, "other")))
	assert.Equal(t, http.StatusOK, status(w.api.Repositories.Get(w.ctx, owner, "other")))
	assert.Equal(t, http.StatusNotFound, status(w.api.Repositories.Get(w.ctx, "bank", "vault")))
	for _, wider := range []*github.InstallationTokenOptions{
		{RepositoryIDs: []int64{foreign.ID}},
		{Repositories: []string{"vault"}},
		{Permissions: &github.InstallationPermissions{Contents: new("write")}},
	} {
		assert.Equal(t, http.StatusUnprocessableEntity, status(w.app.Apps.CreateInstallationToken(w.ctx, w.repo.InstallationID, wider)))
	}

	_, err := narrow.Apps.RevokeInstallationToken(w.ctx)
	require.NoError(t, err)
	assert.Equal(t, http.StatusUnauthorized, status(narrow.Repositories.Get(w.ctx, owner, name)))
	token := w.gh.Tokens()[1]
	assert.Equal(t, standin.Token{
		Value: value, InstallationID: w.repo.InstallationID, RepositoryIDs: []int64{w.repo.ID},
		Permissions: standin.Permissions{"contents": "read", "metadata": "read"}, ExpiresAt: token.ExpiresAt, Revoked: true,
	}, token)

	w.gh.ExpireTokens()
	assert.Equal(t, http.StatusUnauthorized, status(w.api.Repositories.Get(w.ctx, owner, name)))
}

func TestTheManifestLimitsCallsAndEvents(t *testing.T) {
	w := newWorld(t, standin.Options{
		Permissions: standin.Permissions{"pull_requests": "read", "contents": "read"},
		Events:      []string{"pull_request", "issue_comment"},
	})
	assert.Equal(t, http.StatusOK, status(w.api.PullRequests.Get(w.ctx, owner, name, 1)))
	assert.Equal(t, http.StatusForbidden, status(w.api.Issues.CreateComment(w.ctx, owner, name, 1, &github.IssueComment{Body: new("hi")})))
	assert.Equal(t, []string{"pull_request synchronize"}, names(w.gh.Hold(func() {
		w.pull.Comment("author", "unheard without the permission for issues")
		w.pull.Push("More", standin.Files{"b": "b"})
	})))
}

func TestInstallationsListTheirRepositories(t *testing.T) {
	w := newWorld(t, standin.Options{})
	other := w.gh.CreateRepo(owner+"/other", standin.Files{"a": "a"})
	installations, _, err := w.app.Apps.ListInstallations(w.ctx, nil)
	require.NoError(t, err)
	require.Len(t, installations, 1)
	assert.Equal(t, other.InstallationID, installations[0].GetID())

	sent := w.gh.Hold(func() {
		w.repo.Uninstall("admin")
		w.pull.Comment("author", "unheard")
	})
	assert.Equal(t, []string{"installation_repositories removed"}, names(sent))
	repos, _, err := w.api.Apps.ListRepos(w.ctx, nil)
	require.NoError(t, err)
	require.Len(t, repos.Repositories, 1)
	assert.Equal(t, other.CloneURL, repos.Repositories[0].GetCloneURL())
	assert.Equal(t, http.StatusNotFound, status(w.api.Repositories.Get(w.ctx, owner, name)))
}
