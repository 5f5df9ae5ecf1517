package hub

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"
)

// Credentials are what GitHub tells of a new App, once.
type Credentials struct {
	ID           int64  `json:"id"`
	Slug         string `json:"slug"`
	HTMLURL      string `json:"html_url"`
	PEM          string `json:"pem"`
	ClientID     string `json:"client_id"`
	ClientSecret string `json:"client_secret"`
	// WebhookSecret is empty when GitHub made none.
	WebhookSecret string `json:"webhook_secret"`
}

// Convert spends the code that ends the manifest flow. Its error does not hold the code.
func Convert(ctx context.Context, apiURL, code string) (Credentials, error) {
	root, err := url.Parse(apiURL + "/")
	if err != nil {
		return Credentials{}, err
	}
	api := (&App{baseURL: root}).client(http.DefaultTransport)
	var given Credentials
	request, err := api.NewRequest(http.MethodPost, "app-manifests/"+url.PathEscape(code)+"/conversions", nil)
	if err == nil {
		_, err = api.Do(ctx, request, &given)
	}
	if err != nil {
		return Credentials{}, errors.New(strings.ReplaceAll(err.Error(), "/"+url.PathEscape(code)+"/", "/CODE/"))
	}
	if given.ID == 0 || given.PEM == "" {
		return Credentials{}, fmt.Errorf("%s answered without an App's id and key", apiURL)
	}
	return given, nil
}

// Access is what an App asks for, or what an installation has granted it.
type Access struct {
	Permissions map[string]string `json:"permissions"`
	Events      []string          `json:"events"`
}

// Profile is the App as it is registered.
type Profile struct {
	Access
	Slug    string `json:"slug"`
	HTMLURL string `json:"html_url"`
}

// Grant is one installation of the App.
type Grant struct {
	Access
	// Account has a login, or a slug if it is an enterprise.
	Account     struct{ Login, Slug string } `json:"account"`
	HTMLURL     string                       `json:"html_url"`
	SuspendedAt *time.Time                   `json:"suspended_at"`
}

// Registration reads and changes the App's own settings. It tries each request once.
type Registration struct{ api *github.Client }

// Registration returns a client that acts as the App itself.
func (a *App) Registration() Registration {
	return Registration{a.client(appTransport{a, a.Transport})}
}

// getJSON serves where go-github's types would drop permissions that are newer than it.
func getJSON[T any](ctx context.Context, api *github.Client, path string) (value T, _ *github.Response, _ error) {
	request, err := api.NewRequest(http.MethodGet, path, nil)
	if err != nil {
		return value, nil, err
	}
	response, err := api.Do(ctx, request, &value)
	return value, response, err
}

// Profile also returns GitHub's time, even with a refusal, or zero when GitHub did not tell it.
func (r Registration) Profile(ctx context.Context) (Profile, time.Time, error) {
	profile, response, err := getJSON[Profile](ctx, r.api, "app")
	var now time.Time
	if response != nil {
		now, _ = http.ParseTime(response.Header.Get("Date"))
	}
	return profile, now, err
}

// Grants lists the App's installations.
func (r Registration) Grants(ctx context.Context) ([]Grant, error) {
	var grants []Grant
	for grant, err := range pages(func(page github.ListOptions) ([]Grant, *github.Response, error) {
		return getJSON[[]Grant](ctx, r.api, fmt.Sprintf("app/installations?page=%d&per_page=%d", page.Page, page.PerPage))
	}) {
		if err != nil {
			return nil, err
		}
		grants = append(grants, grant)
	}
	return grants, nil
}

// Hook is where and how GitHub sends the App's events.
type Hook struct {
	URL         string `json:"url"`
	ContentType string `json:"content_type"`
	// MaskedSecret is empty when GitHub signs nothing.
	MaskedSecret string `json:"secret"`
}

// Hook returns the zero value for an App that has no webhook.
func (r Registration) Hook(ctx context.Context) (Hook, error) {
	hook, _, err := getJSON[Hook](ctx, r.api, "app/hook/config")
	if notFound(err) {
		return Hook{}, nil
	}
	return hook, err
}

// SetHookSecret makes GitHub sign events with the secret.
func (r Registration) SetHookSecret(ctx context.Context, secret string) error {
	_, _, err := r.api.Apps.UpdateHookConfig(ctx, &github.HookConfig{Secret: &secret, ContentType: new("json")})
	return err
}

// LastDelivery returns nil when GitHub remembers none.
func (r Registration) LastDelivery(ctx context.Context) (*github.HookDelivery, error) {
	deliveries, _, err := r.api.Apps.ListHookDeliveries(ctx, &github.ListCursorOptions{PerPage: 1})
	if len(deliveries) == 0 {
		return nil, err
	}
	return deliveries[0], nil
}
