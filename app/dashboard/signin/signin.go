// Package signin lets people sign in with GitHub, and knows which repositories
// each of them may read.
package signin

import (
	"cmp"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/oauth2"

	"lattice/app/hub"
)

// The paths of the flow, below the public URL.
const (
	BeginPath    = "/sign-in"
	CallbackPath = "/sign-in/callback"
	EndPath      = "/sign-out"
)

const (
	attemptCookie = "lattice-sign-in"
	sessionCookie = "lattice-session"
	// attemptLife is as long as GitHub's code lasts.
	attemptLife = 10 * time.Minute
	// maxReturnBytes keeps the attempt's cookie within what browsers store.
	maxReturnBytes = 1000
)

// The ways in which a visitor, not GitHub or the service, keeps a sign-in from succeeding.
var (
	ErrSignedOut = errors.New("not signed in")
	ErrStale     = errors.New("the sign-in was not begun in this browser, or took too long")
	ErrDeclined  = errors.New("the sign-in was cancelled")
)

// Door is the sign-in of one service. It is safe for concurrent use.
type Door struct {
	github *hub.App
	flow   *hub.UserFlow
	root   string
	secure bool
	now    func() time.Time

	sessions sessions
	public   recent
}

// New returns the sign-in of the service at publicURL.
func New(github *hub.App, store Store, clientID, clientSecret, publicURL string) *Door {
	root := strings.TrimSuffix(publicURL, "/")
	return &Door{
		github: github, flow: github.UserFlow(clientID, clientSecret, root+CallbackPath),
		root: root, secure: strings.HasPrefix(strings.ToLower(root), "https:"), now: time.Now,
		sessions: sessions{store: store, roles: map[string]knownRoles{}},
	}
}

// BeginURL starts a sign-in that returns to a path and query of the service. It
// is absolute, since the cookie must be set on the host that GitHub returns to.
func (d *Door) BeginURL(returnTo string) string {
	return d.root + BeginPath + "?" + url.Values{"return": {returnTo}}.Encode()
}

// Begin sends the visitor to GitHub. The attempt is kept in their browser, so
// strangers cannot fill the service's memory.
func (d *Door) Begin(w http.ResponseWriter, r *http.Request) {
	state, verifier := rand.Text(), oauth2.GenerateVerifier()
	attempt := url.Values{"state": {state}, "verifier": {verifier}}
	if returnTo := r.URL.Query().Get("return"); len(returnTo) <= maxReturnBytes {
		attempt.Set("return", returnTo)
	}
	d.setCookie(w, attemptCookie, attempt.Encode(), attemptLife)
	http.Redirect(w, r, d.flow.AuthorizeURL(state, verifier), http.StatusSeeOther)
}

// Finish takes the visitor back from GitHub. When it fails, the caller answers.
func (d *Door) Finish(w http.ResponseWriter, r *http.Request) error {
	answer := r.URL.Query()
	attempt, err := url.ParseQuery(d.cookie(r, attemptCookie))
	if state := attempt.Get("state"); err != nil || state == "" || subtle.ConstantTimeCompare([]byte(state), []byte(answer.Get("state"))) != 1 {
		return ErrStale
	}
	d.clearCookie(w, attemptCookie)
	if refusal := answer.Get("error"); refusal == "access_denied" {
		return ErrDeclined
	} else if !answer.Has("code") {
		return fmt.Errorf("GitHub refused the sign-in: %.100q", cmp.Or(refusal, "no code"))
	}
	user, err := d.flow.Exchange(r.Context(), answer.Get("code"), attempt.Get("verifier"))
	if err != nil {
		return err
	}
	if err := d.sessions.remove(r.Context(), d.session(r)); err != nil {
		return err
	}
	session, err := d.sessions.add(r.Context(), user, d.now())
	if err != nil {
		return err
	}
	d.setCookie(w, sessionCookie, string(session), sessionLife)
	d.redirect(w, r, attempt.Get("return"))
	return nil
}

// End signs the visitor out, and forgets their token.
func (d *Door) End(w http.ResponseWriter, r *http.Request) {
	if err := d.sessions.remove(r.Context(), d.session(r)); err != nil {
		// Without its cookie, nobody can open the session.
		zerolog.Ctx(r.Context()).Warn().Err(err).Msg("could not remove a session")
	}
	d.clearCookie(w, sessionCookie)
	d.redirect(w, r, "")
}

// redirect cannot leave the service: whatever path holds comes after the slash that ends the host.
func (d *Door) redirect(w http.ResponseWriter, r *http.Request, path string) {
	http.Redirect(w, r, d.root+"/"+strings.TrimLeft(path, `/\`), http.StatusSeeOther)
}

// cookieName has, over HTTPS, the prefix that keeps neighbouring hosts from setting it.
func (d *Door) cookieName(name string) string {
	if d.secure {
		return "__Host-" + name
	}
	return name
}

func (d *Door) cookie(r *http.Request, name string) string {
	cookie, err := r.Cookie(d.cookieName(name))
	if err != nil {
		return ""
	}
	return cookie.Value
}

func (d *Door) session(r *http.Request) secret { return secret(d.cookie(r, sessionCookie)) }

// setCookie is Lax because visitors arrive by a link on GitHub.
func (d *Door) setCookie(w http.ResponseWriter, name, value string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: d.cookieName(name), Value: value, Path: "/", MaxAge: int(life.Seconds()),
		Secure: d.secure, HttpOnly: true, SameSite: http.SameSiteLaxMode,
	})
}

func (d *Door) clearCookie(w http.ResponseWriter, name string) {
	d.setCookie(w, name, "", -time.Second)
}
