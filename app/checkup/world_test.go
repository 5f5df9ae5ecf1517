package checkup_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/checkup"
	"lattice/app/setup"
	"lattice/app/standin"
	"lattice/judge"
	"lattice/judge/adopt"
	"lattice/webhook"
)

func TestMain(m *testing.M) {
	judge.Helper()
	m.Run()
}

const (
	publicURL = "http://127.0.0.1:0"
	// A sandbox that fails at once spares the cases that are about something else.
	noSandbox = "sandbox: {limits: {disk: 1MiB}, cache_seeds: {common: /no/such/seed}}\n"
)

// world is a sound server, whose App is installed on one repository.
type world struct {
	*testing.T
	gh       *standin.Server
	repo     *standin.Repo
	dir      string
	settings string
	env      map[string]string
	secrets  []string
}

func newWorld(t *testing.T, register ...func(*setup.App)) *world {
	t.Parallel()
	app, err := setup.Wanted()
	require.NoError(t, err)
	for _, change := range register {
		change(&app)
	}
	gh, err := standin.Start(standin.Options{Permissions: app.Permissions, Events: app.Events})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, gh.Close()) })
	w := &world{T: t, gh: gh, dir: t.TempDir(), settings: noSandbox}
	gh.Hold(func() { w.repo = gh.CreateRepo("shop/till", standin.Files{"README.md": "# Till\n"}) })
	gh.SetWebhookURL(publicURL + webhook.Path)
	w.secrets = []string{gh.WebhookSecret, strings.Split(string(gh.PrivateKey), "\n")[1]}
	w.env = map[string]string{
		"LATTICE_APP_ID": strconv.FormatInt(gh.AppID, 10), "LATTICE_PRIVATE_KEY_FILE": w.write("app.pem", string(gh.PrivateKey)),
		"LATTICE_WEBHOOK_SECRET": gh.WebhookSecret, "LATTICE_GITHUB_API_URL": gh.APIURL,
		"LATTICE_PUBLIC_URL": publicURL, "LATTICE_DATA_DIR": w.path("data"),
	}
	return w
}

func (w *world) path(name string) string { return filepath.Join(w.dir, name) }

func (w *world) write(name, content string) string {
	require.NoError(w, os.MkdirAll(filepath.Dir(w.path(name)), 0o700))
	require.NoError(w, os.WriteFile(w.path(name), []byte(content), 0o600))
	return w.path(name)
}

func (w *world) getenv(name string) string { return w.env[name] }

// examine returns each check as "status name: message fix".
func (w *world) examine() (lines []string) {
	diagnosis, err := checkup.Server(w.Context(), w.write("config.yaml", w.settings), w.getenv)
	require.NoError(w, err)
	encoded, err := json.Marshal(diagnosis)
	require.NoError(w, err)
	for _, secret := range w.secrets {
		assert.NotContains(w, string(encoded)+checkup.Text(diagnosis), secret)
	}
	for _, check := range diagnosis.Checks {
		assert.Equal(w, check.Status == adopt.OK, check.Fix == "", check.Message)
		lines = append(lines, string(check.Status)+" "+check.Name+": "+check.Message+" "+check.Fix)
	}
	assert.Equal(w, !slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, "fail") }), diagnosis.Ready)
	return lines
}

// finds requires that the checks which are not ok match the patterns, and no others.
func (w *world) finds(patterns ...string) {
	w.Helper()
	faults := slices.DeleteFunc(w.examine(), func(line string) bool {
		return strings.HasPrefix(line, "ok ") || (strings.Contains(w.settings, noSandbox) && strings.HasPrefix(line, "fail sandbox: sandbox.cache_seeds"))
	})
	require.Len(w, faults, len(patterns))
	for i, pattern := range patterns {
		assert.Regexp(w, "(?s)^"+pattern, faults[i])
	}
}

// files lists what lies in the world's folder, with sizes.
func (w *world) files() map[string]int64 {
	sizes := map[string]int64{}
	require.NoError(w, filepath.Walk(w.dir, func(path string, info os.FileInfo, err error) error {
		if err == nil && info.IsDir() {
			sizes[path] = 0
		} else if err == nil && info.Name() != "config.yaml" {
			sizes[path] = info.Size()
		}
		return err
	}))
	return sizes
}
