package signin

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/database/postgrestest"
	"lattice/app/hub"
	"lattice/app/standin"
	"lattice/app/store"
)

const publicURL = "https://lattice.invalid/judge"

// world calls the door's handlers directly, so nothing is ever sent to publicURL.
type world struct {
	*testing.T
	gh   *standin.Server
	door *Door
	now  time.Time
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	gh, err := standin.Start(standin.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, gh.Close()) })
	gh.SetCallbackURL(publicURL + CallbackPath)
	app, err := hub.NewApp(gh.APIURL, gh.AppID, gh.PrivateKey)
	require.NoError(t, err)
	kept, err := store.Open(t.Context(), postgrestest.Address(t))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, kept.Close()) })
	w := &world{T: t, gh: gh, door: New(app, kept, standin.ClientID, gh.ClientSecret, publicURL+"/"), now: time.Now()}
	w.door.now = func() time.Time { return w.now }
	return w
}

func (w *world) private(name string, readers ...string) *standin.Repo {
	repo := w.gh.CreateRepo(name, standin.Files{"README.md": "\n"})
	repo.SetPrivate(true)
	for _, reader := range readers {
		repo.SetRole(reader, standin.Read)
	}
	return repo
}

func request(address string, cookies ...*http.Cookie) *http.Request {
	r := httptest.NewRequest(http.MethodGet, address, nil)
	for _, cookie := range cookies {
		r.AddCookie(cookie)
	}
	return r
}

func lastCookie(answer *httptest.ResponseRecorder) *http.Cookie {
	all := answer.Header().Values("Set-Cookie")
	cookie, _ := http.ParseSetCookie(all[len(all)-1])
	return cookie
}

// consent begins a sign-in, and returns where GitHub sends the user back to.
func (w *world) consent(user, returnTo string) (callback string, attempt *http.Cookie) {
	begun := httptest.NewRecorder()
	w.door.Begin(begun, request(w.door.BeginURL(returnTo)))
	authorize := begun.Header().Get("Location")
	require.True(w, strings.HasPrefix(authorize, w.gh.URL+"/login/oauth/authorize?"), authorize)
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.PostForm(authorize, url.Values{"user": {user}})
	require.NoError(w, err)
	require.NoError(w, response.Body.Close())
	require.Equal(w, http.StatusFound, response.StatusCode)
	return response.Header.Get("Location"), lastCookie(begun)
}

func (w *world) finish(callback string, cookies ...*http.Cookie) (*httptest.ResponseRecorder, error) {
	answer := httptest.NewRecorder()
	return answer, w.door.Finish(answer, request(callback, cookies...))
}

func (w *world) signIn(user string) *http.Cookie {
	answer, err := w.finish(w.consent(user, ""))
	require.NoError(w, err)
	return lastCookie(answer)
}

func (w *world) readable(session *http.Cookie) []int64 {
	visitor, err := w.door.Visitor(request(publicURL, session))
	require.NoError(w, err)
	return visitor.Repositories
}

func (w *world) requireSignedOut(session *http.Cookie) {
	w.Helper()
	_, err := w.door.Visitor(request(publicURL, session))
	require.ErrorIs(w, err, ErrSignedOut)
}

func TestAccessFollowsGitHubWithinMinutes(t *testing.T) {
	w := newWorld(t)
	till, other, public := w.private("shop/till", "reader"), w.private("bank/vault", "reader"), w.private("shop/site")
	w.private("shop/payroll", "owner")
	public.SetPrivate(false)
	session := w.signIn("reader")
	assert.Equal(t, []int64{till.ID, other.ID, public.ID}, w.readable(session))

	asked := len(w.gh.Requests())
	till.SetRole("reader", "")
	public.SetPrivate(true)
	assert.Len(t, w.readable(session), 3)
	assert.Len(t, w.gh.Requests(), asked, "a page costs no request")
	w.now = w.now.Add(recheckAfter)
	assert.Equal(t, []int64{other.ID}, w.readable(session))

	w.now = w.now.Add(recheckAfter)
	restore := w.gh.Inject(standin.Fault{Path: "/user/", Status: http.StatusBadGateway})
	visitor, err := w.door.Visitor(request(publicURL, session))
	require.ErrorContains(t, err, "502")
	assert.Empty(t, visitor.Repositories, "an outage extends nobody's access")
	assert.NotContains(t, err.Error(), w.gh.UserTokens()[0])
	restore()
	assert.Equal(t, []int64{other.ID}, w.readable(session))

	w.now = w.now.Add(recheckAfter)
	public.SetPrivate(false)
	restore = w.gh.Inject(standin.Fault{Path: "/app/installations", Status: http.StatusBadGateway})
	assert.Equal(t, []int64{other.ID}, w.readable(session), "a role needs no word on what is public")
	restore()

	w.gh.RevokeAuthorization("reader")
	w.now = w.now.Add(recheckAfter)
	w.requireSignedOut(session)
}

func TestASignInBelongsToTheBrowserThatBeganIt(t *testing.T) {
	w := newWorld(t)
	callback, attempt := w.consent("reader", "")
	otherCallback, otherAttempt := w.consent("other", "")

	_, err := w.finish(callback)
	require.ErrorIs(t, err, ErrStale)
	_, err = w.finish(callback, otherAttempt)
	require.ErrorIs(t, err, ErrStale)
	_, err = w.finish(publicURL + CallbackPath + "?code=x&state=")
	require.ErrorIs(t, err, ErrStale)

	// The right state with another attempt's code fails on the verifier.
	code, _, _ := strings.Cut(callback, "&state=")
	_, state, _ := strings.Cut(otherCallback, "&state=")
	_, err = w.finish(code+"&state="+state, otherAttempt)
	require.ErrorContains(t, err, "bad_verification_code")

	_, err = w.finish(callback, attempt)
	require.NoError(t, err)
	_, err = w.finish(callback, attempt)
	require.ErrorContains(t, err, "bad_verification_code")

	_, err = w.finish(w.consent("", ""))
	require.ErrorIs(t, err, ErrDeclined)
}

func TestASignInReturnsOnlyToTheService(t *testing.T) {
	w := newWorld(t)
	for returnTo, want := range map[string]string{
		"/runs?author=a+b&agent=%22;": "/runs?author=a+b&agent=%22;",
		"//site.invalid":              "/site.invalid",
		`/\site.invalid`:              "/site.invalid",
		"https://site.invalid":        "/https://site.invalid",
		"@site.invalid":               "/@site.invalid",
		strings.Repeat("x", 5000):     "/",
	} {
		answer, err := w.finish(w.consent("reader", returnTo))
		require.NoError(t, err)
		assert.Equal(t, publicURL+want, answer.Header().Get("Location"))
	}
}

func TestASessionHoldsInEveryProcessAndHidesItsToken(t *testing.T) {
	w := newWorld(t)
	session, kept := w.signIn("reader"), w.door.sessions.store
	other := New(w.door.github, kept, standin.ClientID, w.gh.ClientSecret, publicURL)
	visitor, err := other.Visitor(request(publicURL, session))
	require.NoError(t, err)
	assert.Equal(t, "reader", visitor.Login)

	id := secret(session.Value).id()
	sealed, err := kept.SealedSession(t.Context(), id, w.now)
	require.NoError(t, err)
	assert.NotContains(t, string(sealed), w.gh.UserTokens()[0])
	w.requireSignedOut(&http.Cookie{Name: session.Name, Value: id})

	w.readable(session)
	other.End(httptest.NewRecorder(), request(publicURL+EndPath, session))
	w.requireSignedOut(session)
}

func TestSessionsEnd(t *testing.T) {
	w := newWorld(t)
	session := w.signIn("reader")
	assert.Equal(t, "__Host-lattice-session="+session.Value+"; Path=/; Max-Age=28800; HttpOnly; Secure; SameSite=Lax", session.Raw)
	assert.NotContains(t, session.Value, w.gh.UserTokens()[0])
	w.readable(session)
	w.door.End(httptest.NewRecorder(), request(publicURL+EndPath, session))
	w.requireSignedOut(session)

	oldest, others := w.signIn("reader"), w.signIn("other")
	for range sessionsPerUser {
		w.now = w.now.Add(time.Second)
		session = w.signIn("reader")
	}
	w.requireSignedOut(oldest)
	w.readable(others)
	w.readable(session)
	w.now = w.now.Add(sessionLife)
	w.requireSignedOut(session)
}
