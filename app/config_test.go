package app_test

import (
	"maps"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app"
)

func load(t *testing.T, yaml string, variables map[string]string) (app.Config, error) {
	t.Helper()
	var file string
	if yaml != "" {
		file = filepath.Join(t.TempDir(), "lattice.yaml")
		require.NoError(t, os.WriteFile(file, []byte(yaml), 0o600))
	}
	environment := map[string]string{"LATTICE_APP_ID": "7", "LATTICE_PRIVATE_KEY_FILE": "/keys/app.pem", "LATTICE_WEBHOOK_SECRET": "secret\n"}
	maps.Copy(environment, variables)
	return app.LoadConfig(file, func(name string) string { return environment[name] })
}

func TestConfigDefaults(t *testing.T) {
	config, err := load(t, "# nothing but a comment\n", nil)
	require.NoError(t, err)
	folder, err := filepath.Abs("lattice-data")
	require.NoError(t, err)
	assert.Equal(t, "secret", config.WebhookSecret)
	assert.Equal(t, "https://api.github.com", config.GitHubAPIURL)
	assert.Equal(t, "127.0.0.1:8080", config.Listen)
	assert.Equal(t, folder, config.DataDir)
	assert.Equal(t, filepath.Join(folder, "lattice.db"), config.DatabaseURL)
	assert.GreaterOrEqual(t, config.Workers, 2)
}

func TestVariablesWinOverTheFile(t *testing.T) {
	config, err := load(t, "\uFEFFapp_id: 1\r\nlisten: :9000\r\nworkers: 5\r\nshutdown_grace: 90s\r\ntakeover_after: 5s\r\ndata_dir: /from/file\r\n", map[string]string{
		"LATTICE_TAKEOVER_AFTER": "1m", "LATTICE_ROLE": "Both",
		"LATTICE_DATA_DIR": "/from/variable", "LATTICE_DATABASE_URL": "sqlite:///db/l.db", "LATTICE_GITHUB_API_URL": "https://host.example/api/v3",
	})
	require.NoError(t, err)
	assert.Equal(t, app.Config{
		AppID: 7, PrivateKeyFile: "/keys/app.pem", WebhookSecret: "secret", GitHubAPIURL: "https://host.example/api/v3",
		Listen: ":9000", DataDir: "/from/variable", DatabaseURL: "/db/l.db", Workers: 5, File: config.File,
		Process: app.Process{Role: app.Both, ShutdownGrace: 90 * time.Second, TakeoverAfter: time.Minute},
	}, config)
}

func TestBadConfig(t *testing.T) {
	for _, bad := range []struct{ yaml, variable, value, want string }{
		{yaml: "listen: :1\nworker: 2\n", want: "line 2: field worker not found"},
		{yaml: "sandbox:\n  memroy: 1\n", want: "field memroy not found"},
		{yaml: "workers: -1\n", want: "workers must be at least 1"},
		{yaml: "role: judge\n", want: "must be web, worker or both"},
		{yaml: "shutdown_grace: 30\n", want: "into time.Duration"},
		{variable: "LATTICE_ROLE", value: "web", want: "SQLite serves one process"},
		{variable: "LATTICE_SHUTDOWN_GRACE", value: "30", want: "not a time such as 90s"},
		{variable: "LATTICE_TAKEOVER_AFTER", value: "10ms", want: "must be at least 1s"},
		{variable: "LATTICE_APP_ID", value: "Iv1.abc", want: "not the App's number"},
		{variable: "LATTICE_APP_ID", want: "LATTICE_APP_ID (app_id) must be"},
		{variable: "LATTICE_PRIVATE_KEY_FILE", want: "must name the App's private key"},
		{variable: "LATTICE_WEBHOOK_SECRET", value: " ", want: "LATTICE_WEBHOOK_SECRET"},
		{variable: "LATTICE_GITHUB_API_URL", value: "api.github.com", want: "must be an http or https URL"},
		{variable: "LATTICE_DATABASE_URL", value: "mysql://user:hunter2@db/lattice", want: "must be sqlite:PATH"},
	} {
		_, err := load(t, bad.yaml, map[string]string{bad.variable: bad.value})
		require.ErrorContains(t, err, bad.want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
