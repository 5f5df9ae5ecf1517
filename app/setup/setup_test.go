package setup_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/setup"
	"lattice/app/standin"
)

func TestTheEmbeddedManifestIsAppYAML(t *testing.T) {
	original, err := os.ReadFile("../../app.yml")
	require.NoError(t, err)
	embedded, err := os.ReadFile("app.yml")
	require.NoError(t, err)
	assert.Equal(t, string(original), string(embedded), "run: go generate ./app/setup")
}

func codeOf(t *testing.T, back string) string {
	address, err := url.Parse(back)
	require.NoError(t, err)
	return address.Query().Get("code")
}

func TestOnlyThisRunsAnswerIsTaken(t *testing.T) {
	w := newWorld(t)
	back := w.begin()
	root, _, _ := strings.Cut(back, "/registered")
	status, body := w.get(root + "/")
	assert.Equal(t, http.StatusNotFound, status)
	assert.NotContains(t, body, filepath.Base(w.page()))
	for _, state := range []string{"", "&state=", "&state=other"} {
		status, _ := w.get(root + "/registered?code=" + codeOf(t, back) + state)
		assert.Equal(t, http.StatusForbidden, status)
	}
	assert.Empty(t, w.gh.Requests())
	w.finish(back)
	assert.Empty(t, w.gh.Registered().Organization)
	assert.Equal(t, w.gh.WebhookSecret, w.kept(w.options.Dir).WebhookSecret)
}

func TestAFailedConversionCanBeTriedAgain(t *testing.T) {
	w := newWorld(t)
	w.gh.Inject(standin.Fault{Path: "/conversions", Status: http.StatusBadGateway, Times: 1})
	back := w.begin()
	status, body := w.get(back)
	assert.Equal(t, http.StatusBadGateway, status)
	assert.NotContains(t, body+w.screen.String(), codeOf(t, back), "the code is as good as the key")
	w.finish(back)
	w.kept(w.options.Dir)
}

func TestPasting(t *testing.T) {
	for name, typed := range map[string]func(*testing.T, string) string{
		"the address": func(_ *testing.T, back string) string { return " \"" + back + "\"\r\n" },
		"the code":    func(t *testing.T, back string) string { return codeOf(t, back) + "\n" },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			input, keyboard := io.Pipe()
			w.options.Paste = input
			w.start()
			page, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(w.printed(`base64,\S+`), "base64,"))
			require.NoError(t, err)
			back := w.create(string(page))
			fmt.Fprint(keyboard, "\n", back, "-other\n")
			w.printed("another run")
			assert.Empty(t, w.gh.Requests())
			fmt.Fprintln(keyboard, "mistyped")
			w.printed("GitHub gave no credentials")
			fmt.Fprint(keyboard, typed(t, back))
			require.NoError(t, <-w.ended)
			w.kept(w.options.Dir)
		})
	}
}

func TestGivingUpLeavesNothing(t *testing.T) {
	w := newWorld(t)
	w.options.Paste = strings.NewReader("")
	require.ErrorContains(t, setup.Run(w.ctx, w.options), "the input ended")
	left, err := os.ReadDir(w.options.Dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestAnInterruptDoesNotDropGitHubsAnswer(t *testing.T) {
	w := newWorld(t)
	back := w.begin()
	w.gh.Inject(standin.Fault{Path: "/conversions", Before: w.interrupt})
	w.finish(back)
	w.kept(w.options.Dir)
}

func TestTheCodeIsNotSpentWhileTheFolderIsUnfit(t *testing.T) {
	w := newWorld(t)
	back := w.begin()
	other := filepath.Join(w.options.Dir, setup.PrivateKeyFile)
	require.NoError(t, os.WriteFile(other, []byte("another App's"), 0o600))
	_, body := w.get(back)
	assert.Contains(t, body, "overwrites nothing")
	assert.Empty(t, w.gh.Requests())
	require.NoError(t, os.Remove(other))
	w.finish(back)
}

func TestCredentialsSurviveAFolderThatFailsAtTheLastMoment(t *testing.T) {
	w := newWorld(t)
	other := filepath.Join(w.options.Dir, setup.ConfigFile)
	w.gh.Inject(standin.Fault{Path: "/conversions", Before: func() { assert.NoError(t, os.WriteFile(other, []byte("another App's"), 0o600)) }})
	w.finish(w.begin())
	w.kept(w.printed(`/\S+/lattice-credentials-\d+`))
	content, err := os.ReadFile(other)
	require.NoError(t, err)
	assert.Equal(t, "another App's", string(content))
}

func TestASecretThatGitHubRefusesIsKeptAndExplained(t *testing.T) {
	w := newWorld(t)
	w.gh.DropWebhookSecret()
	w.gh.Inject(standin.Fault{Path: "/app/hook/config", Status: http.StatusInternalServerError})
	status, body := w.get(w.begin())
	assert.Equal(t, http.StatusInternalServerError, status)
	assert.Contains(t, body, "Copy webhook_secret from")
	require.ErrorContains(t, <-w.ended, w.gh.URL+"/settings/apps/lattice")
	secret := w.kept(w.options.Dir).WebhookSecret
	assert.Greater(t, len(secret), 40)
	assert.NotContains(t, body+w.screen.String(), secret)
}

func TestAnUnfitFolderIsRefusedBeforeTheBrowserOpens(t *testing.T) {
	for file, want := range map[string]string{
		"app/config.yaml": "overwrites nothing",
		"app/app.pem":     "overwrites nothing",
		"app/notes.txt":   "other users can open",
		"app":             "not a directory",
	} {
		root := t.TempDir()
		path := filepath.Join(root, file)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.Chmod(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte("mine"), 0o600))
		var out screen
		err := setup.Run(t.Context(), setup.Options{
			PublicURL: "lattice.invalid", GitHub: "github.invalid", Dir: filepath.Join(root, "app"), Out: &out, Paste: strings.NewReader(""),
		})
		assert.ErrorContains(t, err, want)
		assert.Empty(t, out.String())
	}
}

func TestAnEmptyFolderIsClosedToOthers(t *testing.T) {
	w := newWorld(t)
	require.NoError(t, os.Mkdir(w.options.Dir, 0o755))
	w.finish(w.begin())
	w.kept(w.options.Dir)
}
