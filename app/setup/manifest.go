// Package setup registers the GitHub App through GitHub's manifest flow, and
// keeps its credentials as settings for `lattice serve`.
package setup

import (
	_ "embed" // app.yml
	"encoding/json"
	"fmt"

	"gopkg.in/yaml.v3"

	"lattice/app/dashboard/signin"
	"lattice/webhook"
)

// Go embeds nothing from above a package, so this is a copy, which a test keeps equal.
//
//go:generate cp ../../app.yml app.yml
//go:embed app.yml
var appYAML []byte

const longestAppName = 34

// App is app.yml: what the App is called, and what it needs of GitHub.
type App struct {
	Name        string            `yaml:"name" json:"name"`
	Description string            `yaml:"description" json:"description"`
	Public      bool              `yaml:"public" json:"public"`
	Events      []string          `yaml:"default_events" json:"default_events"`
	Permissions map[string]string `yaml:"default_permissions" json:"default_permissions"`
}

// Wanted returns the app.yml that this program was built with.
func Wanted() (App, error) {
	var app App
	if err := yaml.Unmarshal(appYAML, &app); err != nil {
		return App{}, fmt.Errorf("app.yml: %w", err)
	}
	return app, nil
}

type hookAttributes struct {
	URL    string `json:"url"`
	Active bool   `json:"active"`
}

// manifest is app.yml with the addresses of one service. GitHub sends its code to redirect.
func (t target) manifest(redirect string) (string, error) {
	app, err := Wanted()
	if err != nil {
		return "", err
	}
	// No two Apps on one GitHub share a name.
	if name := app.Name + " " + t.organization; t.organization != "" && len(name) <= longestAppName {
		app.Name = name
	}
	encoded, err := json.Marshal(struct {
		App
		URL          string         `json:"url"`
		Hook         hookAttributes `json:"hook_attributes"`
		RedirectURL  string         `json:"redirect_url"`
		CallbackURLs []string       `json:"callback_urls"`
	}{app, t.service, hookAttributes{t.service + webhook.Path, true}, redirect, []string{t.service + signin.CallbackPath}})
	return string(encoded), err
}
