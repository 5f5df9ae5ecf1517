package setup_test

import (
	"context"
	"html"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app"
	"lattice/app/setup"
	"lattice/app/standin"
	"lattice/judge"
)

func TestMain(m *testing.M) {
	judge.Helper()
	m.Run()
}

// screen is what setup printed.
type screen struct {
	sync.Mutex
	text strings.Builder
}

func (s *screen) Write(p []byte) (int, error) {
	s.Lock()
	defer s.Unlock()
	return s.text.Write(p)
}

func (s *screen) String() string {
	s.Lock()
	defer s.Unlock()
	return s.text.String()
}

// world is one run of setup against a stand-in, whose API lies under /api/v3.
type world struct {
	*testing.T
	ctx       context.Context
	interrupt context.CancelFunc
	gh        *standin.Server
	options   setup.Options
	screen    screen
	ended     chan error
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	// The App starts with nothing, so whatever it can do came from the manifest.
	gh, err := standin.Start(standin.Options{Permissions: standin.Permissions{}, Events: []string{}})
	require.NoError(t, err)
	w := &world{T: t, gh: gh, ended: make(chan error, 1)}
	var cancel context.CancelFunc
	w.ctx, cancel = context.WithTimeout(t.Context(), 4*time.Minute)
	w.options = setup.Options{PublicURL: "https://lattice.invalid", GitHub: gh.URL, Dir: filepath.Join(t.TempDir(), "my app"), Out: &w.screen}
	t.Cleanup(func() {
		cancel()
		assert.NoError(t, gh.Close())
		for _, secret := range []string{gh.WebhookSecret, gh.ClientSecret, strings.Split(string(gh.PrivateKey), "\n")[1]} {
			assert.NotContains(t, w.screen.String(), secret)
		}
	})
	return w
}

func (w *world) start() {
	var ctx context.Context
	ctx, w.interrupt = context.WithCancel(w.ctx)
	go func() { w.ended <- setup.Run(ctx, w.options) }()
}

// printed waits for the pattern, and returns its match.
func (w *world) printed(pattern string) string {
	w.Helper()
	for wanted := regexp.MustCompile(pattern); ; time.Sleep(5 * time.Millisecond) {
		if match := wanted.FindString(w.screen.String()); match != "" {
			return match
		}
		require.NoError(w, w.ctx.Err(), "waiting for %s in:\n%s", pattern, &w.screen)
	}
}

func (w *world) page() string { return w.printed(`http://127\.0\.0\.1:\d+/\w+`) }

func (w *world) get(address string) (int, string) {
	w.Helper()
	response, err := http.Get(address)
	require.NoError(w, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(w, err)
	return response.StatusCode, string(body)
}

func attribute(page, name string) string {
	_, rest, _ := strings.Cut(page, " "+name+`="`)
	value, _, _ := strings.Cut(rest, `"`)
	return html.UnescapeString(value)
}

// create posts a page's form to GitHub and confirms there. It returns where GitHub sends the browser.
func (w *world) create(page string) string {
	w.Helper()
	browser := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	review, err := browser.PostForm(attribute(page, "action"), url.Values{"manifest": {attribute(page, "value")}})
	require.NoError(w, err)
	defer review.Body.Close()
	body, err := io.ReadAll(review.Body)
	require.NoError(w, err)
	require.Equal(w, http.StatusOK, review.StatusCode, string(body))
	back, err := browser.PostForm(w.gh.URL+attribute(string(body), "action"), nil)
	require.NoError(w, err)
	defer back.Body.Close()
	return back.Header.Get("Location")
}

// begin starts setup, and goes as far as GitHub's redirect.
func (w *world) begin() string {
	w.start()
	_, page := w.get(w.page())
	return w.create(page)
}

func (w *world) finish(back string) {
	w.Helper()
	status, body := w.get(back)
	require.Equal(w, http.StatusOK, status, body)
	require.NoError(w, <-w.ended)
}

// kept requires the App's credentials in dir, closed to others, as settings that serve takes.
func (w *world) kept(dir string) app.Config {
	w.Helper()
	config, err := app.LoadConfig(filepath.Join(dir, setup.ConfigFile), func(name string) string {
		return map[string]string{"LATTICE_DATA_DIR": w.TempDir()}[name]
	})
	require.NoError(w, err)
	key, err := os.ReadFile(config.PrivateKeyFile)
	require.NoError(w, err)
	assert.Equal(w, w.gh.PrivateKey, key)
	assert.Equal(w, w.gh.AppID, config.AppID)
	assert.Equal(w, w.gh.ClientSecret, config.ClientSecret)
	modes := map[string]os.FileMode{}
	require.NoError(w, filepath.Walk(dir, func(path string, info os.FileInfo, err error) error {
		if err == nil {
			modes[strings.TrimPrefix(path, dir)] = info.Mode().Perm()
		}
		return err
	}))
	assert.Equal(w, map[string]os.FileMode{"": 0o700, "/config.yaml": 0o600, "/app.pem": 0o600, "/signing.key": 0o600, "/ruleset.json": 0o600}, modes)
	return config
}
