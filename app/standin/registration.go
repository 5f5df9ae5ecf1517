package standin

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/google/go-github/v62/github"
)

const (
	// anyone marks a route that takes no credentials.
	anyone = "anyone"

	registrationLife = time.Hour
	longestAppName   = 34
)

// Manifest is what a browser posts to register an App.
type Manifest struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	URL         string `json:"url"`
	Public      bool   `json:"public"`
	Hook        struct {
		URL    string `json:"url"`
		Active bool   `json:"active"`
	} `json:"hook_attributes"`
	RedirectURL  string      `json:"redirect_url"`
	CallbackURLs []string    `json:"callback_urls"`
	Events       []string    `json:"default_events"`
	Permissions  Permissions `json:"default_permissions"`
	// Organization is empty for an App of the user's own.
	Organization string `json:"-"`
}

// registration is what the App's owner has set, beyond Options.
type registration struct {
	drafts   []*appDraft
	manifest Manifest
	// unsigned is set while the App has no webhook secret.
	unsigned    bool
	contentType string
	// asked is what the App wants beyond what its installations have accepted.
	asked Permissions
}

// appDraft is a manifest on its way: shown under a ticket, then confirmed for a code.
type appDraft struct {
	Manifest
	state, ticket, code string
	expires             time.Time
}

// Registered returns the manifest whose code was last converted. The stand-in's
// one App has taken its permissions, events and addresses.
func (s *Server) Registered() Manifest {
	return read(s, func() Manifest { return s.registration.manifest })
}

// DropWebhookSecret leaves the App without one until it sets its own: the manifest flow then gives null.
func (s *Server) DropWebhookSecret() {
	s.change(func() { s.registration.unsigned = true })
}

// SetWebhookContentType changes what the App's settings say. Deliveries stay JSON.
func (s *Server) SetWebhookContentType(kind string) {
	s.change(func() { s.registration.contentType = kind })
}

// AskFor adds permissions to the App, which no installation accepts.
func (s *Server) AskFor(permissions Permissions) {
	s.change(func() { s.registration.asked = permissions })
}

func (s *Server) askedPermissions() Permissions {
	all := maps.Clone(s.permissions)
	maps.Copy(all, s.registration.asked)
	return all
}

// withRegistration serves the only forms that another site may post.
func (s *Server) withRegistration(next http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", next)
	mux.HandleFunc("POST /settings/apps/new", s.reviewManifest)
	mux.HandleFunc("POST /organizations/{org}/settings/apps/new", s.reviewManifest)
	mux.HandleFunc("POST /settings/apps", s.confirmManifest)
	return mux
}

func (m Manifest) fault() string {
	switch {
	case m.URL == "" || m.Hook.URL == "" || m.RedirectURL == "":
		return "url, hook_attributes.url and redirect_url must be supplied"
	case len(m.Name) > longestAppName:
		return "the name is too long"
	}
	for _, event := range m.Events {
		if needed := eventPermissions[event]; needed != "" && !m.Permissions.allow(needed, "read") {
			return "default events are not supported by permissions: " + event
		}
	}
	return ""
}

func (s *Server) reviewManifest(w http.ResponseWriter, r *http.Request) {
	draft := &appDraft{state: r.URL.Query().Get("state"), ticket: rand.Text(), expires: now().Add(registrationLife)}
	draft.Organization = r.PathValue("org")
	if err := json.Unmarshal([]byte(r.PostFormValue("manifest")), &draft.Manifest); err != nil || draft.fault() != "" {
		http.Error(w, "Invalid GitHub App configuration: "+cmp.Or(draft.fault(), fmt.Sprint(err)), http.StatusUnprocessableEntity)
		return
	}
	s.change(func() { s.registration.drafts = append(s.registration.drafts, draft) })
	// Browsers hold a form's redirect to the policy too, so it names no form-action.
	w.Header().Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'")
	_, _ = fmt.Fprintf(w, `<!doctype html><title>Create GitHub App</title><h1>%s</h1>
<form method="post" action="/settings/apps?ticket=%s"><button>Create GitHub App</button></form>`, html.EscapeString(draft.Name), draft.ticket)
}

func (s *Server) confirmManifest(w http.ResponseWriter, r *http.Request) {
	var back string
	s.change(func() {
		if draft := find(s.registration.drafts, func(d *appDraft) bool { return d.ticket == r.FormValue("ticket") && d.code == "" }); draft != nil {
			draft.code = rand.Text()
			back = draft.RedirectURL + "?" + url.Values{"code": {draft.code}, "state": {draft.state}}.Encode()
		}
	})
	if back == "" {
		http.NotFound(w, r)
		return
	}
	http.Redirect(w, r, back, http.StatusFound)
}

// convertManifest takes each code once.
func (c *call) convertManifest() reply {
	s := c.server
	draft := find(s.registration.drafts, func(d *appDraft) bool { return d.code != "" && d.code == c.name() && now().Before(d.expires) })
	if draft == nil {
		return notFound
	}
	draft.expires = time.Time{}
	s.registration.manifest, s.permissions, s.events = draft.Manifest, draft.Permissions.withMetadata(), slices.Clone(draft.Events)
	if draft.Hook.Active {
		s.webhookURL = draft.Hook.URL
	}
	if len(draft.CallbackURLs) > 0 {
		s.callbackURL = draft.CallbackURLs[0]
	}
	secret := &s.WebhookSecret
	if s.registration.unsigned {
		secret = nil
	}
	return answer(http.StatusCreated, struct {
		*github.App
		PEM           string  `json:"pem"`
		ClientID      string  `json:"client_id"`
		ClientSecret  string  `json:"client_secret"`
		WebhookSecret *string `json:"webhook_secret"`
	}{s.appJSON(), string(s.PrivateKey), ClientID, s.ClientSecret, secret})
}

func (c *call) getHookConfig() reply {
	s := c.server
	if s.webhookURL == "" {
		return notFound
	}
	config := github.HookConfig{URL: &s.webhookURL, ContentType: new(cmp.Or(s.registration.contentType, "json")), InsecureSSL: new("0")}
	if !s.registration.unsigned {
		config.Secret = new("********")
	}
	return answer(http.StatusOK, config)
}

func (c *call) updateHookConfig() reply {
	var change github.HookConfig
	if err := c.decode(&change); err != nil {
		return unparsable
	}
	s := c.server
	s.webhookURL = cmp.Or(change.GetURL(), s.webhookURL)
	s.registration.contentType = cmp.Or(change.GetContentType(), s.registration.contentType)
	if change.GetSecret() != "" {
		s.WebhookSecret, s.registration.unsigned = change.GetSecret(), false
	}
	return c.getHookConfig()
}

// grantJSON is an installation with what it has accepted.
type grantJSON struct {
	*github.Installation
	Permissions Permissions `json:"permissions"`
	Events      []string    `json:"events"`
}

func (s *Server) grantJSON(installation *github.Installation) grantJSON {
	return grantJSON{installation, s.permissions, s.events}
}
