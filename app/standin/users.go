package standin

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"
	"golang.org/x/oauth2"
)

const (
	// ClientID is the App's id in the flow by which users sign in.
	ClientID = "Iv23liStandIn"
	// userToken marks a route that takes a user's token and no other.
	userToken = "user"

	codeLife      = 10 * time.Minute
	userTokenLife = 8 * time.Hour
)

// grant is one user's consent: first a code, then the token that it was exchanged for.
type grant struct {
	user, challenge string
	code, token     string
	expires         time.Time
}

// SetCallbackURL registers where users return to after they sign in.
func (s *Server) SetCallbackURL(address string) {
	s.change(func() { s.callbackURL = address })
}

// UserTokens lists the tokens that the App holds for users.
func (s *Server) UserTokens() []string {
	return read(s, func() []string {
		return each(filter(s.grants, func(g *grant) bool { return g.token != "" }), func(g *grant) string { return g.token })
	})
}

// RevokeAuthorization ends a user's tokens, without telling the App.
func (s *Server) RevokeAuthorization(user string) {
	s.change(func() { s.grants = filter(s.grants, func(g *grant) bool { return g.user != user }) })
}

// SetPrivate hides the repository from signed-in users who have no role on it, or shows it again.
func (r *Repo) SetPrivate(private bool) {
	r.server.change(func() { r.private = private })
}

// authorize asks who the visitor is, in place of GitHub's own sign-in, and sends them back with a code.
func (s *Server) authorize(w http.ResponseWriter, r *http.Request) {
	query, callback := r.URL.Query(), read(s, func() string { return s.callbackURL })
	switch {
	case query.Get("client_id") != ClientID:
		http.NotFound(w, r)
	case callback == "" || cmp.Or(query.Get("redirect_uri"), callback) != callback:
		http.Error(w, "The redirect_uri is not associated with this application.", http.StatusBadRequest)
	case query.Has("code_challenge") && query.Get("code_challenge_method") != "S256":
		http.Error(w, "The code_challenge_method must be S256.", http.StatusBadRequest)
	case r.Method != http.MethodPost:
		// Browsers hold a form's redirect to the policy too.
		policy := w.Header().Get("Content-Security-Policy")
		w.Header().Set("Content-Security-Policy", strings.Replace(policy, "form-action 'self'", "form-action 'self' "+callback, 1))
		s.show("authorize", s.authorizePage)(w, r)
	default:
		answer := url.Values{"state": query["state"]}
		if user := r.PostFormValue("user"); user == "" {
			answer.Set("error", "access_denied")
		} else {
			given := &grant{user: user, challenge: query.Get("code_challenge"), code: rand.Text(), expires: now().Add(codeLife)}
			answer.Set("code", given.code)
			s.change(func() { s.grants = append(s.grants, given) })
		}
		http.Redirect(w, r, callback+"?"+answer.Encode(), http.StatusFound)
	}
}

func (s *Server) authorizePage(*http.Request) *screen {
	var people []string
	for _, repo := range s.repos {
		people = slices.AppendSeq(people, maps.Keys(repo.roles))
	}
	slices.Sort(people)
	return &screen{Title: "Authorize Lattice", People: append(slices.Compact(people), "visitor")}
}

// exchange answers 200 even when it refuses, and in a form unless JSON is asked for.
func (s *Server) exchange(w http.ResponseWriter, r *http.Request) {
	var result tokenAnswer
	if err := r.ParseForm(); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.change(func() { result = s.redeem(r.Form) })
	if strings.Contains(r.Header.Get("Accept"), "application/json") {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(result)
		return
	}
	form := url.Values{"error": {result.Error}}
	if result.Error == "" {
		form = url.Values{"access_token": {result.Token}, "token_type": {result.Type}, "expires_in": {strconv.Itoa(result.ExpiresIn)}}
	}
	w.Header().Set("Content-Type", "application/x-www-form-urlencoded")
	_, _ = w.Write([]byte(form.Encode()))
}

type tokenAnswer struct {
	Token     string `json:"access_token,omitempty"`
	Type      string `json:"token_type,omitempty"`
	ExpiresIn int    `json:"expires_in,omitempty"`
	Error     string `json:"error,omitempty"`
}

func (s *Server) redeem(form url.Values) tokenAnswer {
	given := find(s.grants, func(g *grant) bool { return g.token == "" && g.code == form.Get("code") && now().Before(g.expires) })
	switch {
	case form.Get("client_id") != ClientID || form.Get("client_secret") != s.ClientSecret:
		return tokenAnswer{Error: "incorrect_client_credentials"}
	case cmp.Or(form.Get("redirect_uri"), s.callbackURL) != s.callbackURL:
		return tokenAnswer{Error: "redirect_uri_mismatch"}
	case given == nil, given.challenge != "" && given.challenge != oauth2.S256ChallengeFromVerifier(form.Get("code_verifier")):
		return tokenAnswer{Error: "bad_verification_code"}
	}
	given.token, given.expires = "ghu_"+rand.Text(), now().Add(userTokenLife)
	return tokenAnswer{Token: given.token, Type: "bearer", ExpiresIn: int(userTokenLife.Seconds())}
}

func (c *call) serveUser(route route) reply {
	token := credential(c.request)
	given := find(c.server.grants, func(g *grant) bool { return token != "" && g.token == token && now().Before(g.expires) })
	if given == nil {
		return refuse(http.StatusUnauthorized, "Bad credentials")
	}
	c.user = given.user
	return route.handle(c)
}

func (c *call) getUser() reply { return answer(http.StatusOK, c.server.userJSON(c.user)) }

// userRepos leaves out public repositories on which the user has no role, as GitHub does.
func (c *call) userRepos() []*Repo {
	return filter(c.server.repos, func(r *Repo) bool { return r.installed && r.role(c.user) != "" })
}

func (c *call) listUserInstallations() reply {
	all := installationsOf(c.userRepos())
	return answer(http.StatusOK, struct {
		TotalCount    int                    `json:"total_count"`
		Installations []*github.Installation `json:"installations"`
	}{len(all), paginate(c, all)})
}

func (c *call) listUserRepos() reply {
	repos := filter(c.userRepos(), func(r *Repo) bool { return r.InstallationID == c.id() })
	if len(repos) == 0 {
		return notFound
	}
	return c.listRepos(repos)
}
