package app

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"lattice/app/attest"
	"lattice/app/database"
	"lattice/app/history"
	"lattice/judge/sandbox"
)

// DatabaseName is the default database, in the data folder.
const DatabaseName = "lattice.db"

// DefaultDataDir is in the working folder.
const DefaultDataDir = "lattice-data"

// Config is the operator's settings. A zero field takes its default.
type Config struct {
	AppID          int64  `yaml:"app_id"`
	PrivateKeyFile string `yaml:"private_key_file"`
	WebhookSecret  string `yaml:"webhook_secret"`
	// ClientID and ClientSecret open the dashboard, by letting people sign in with GitHub.
	ClientID     string `yaml:"client_id"`
	ClientSecret string `yaml:"client_secret"`
	// GitHubAPIURL is used as given: nothing is appended for GitHub Enterprise Server.
	GitHubAPIURL string `yaml:"github_api_url"`
	Listen       string `yaml:"listen"`
	// PublicURL is where GitHub and people reach the service.
	PublicURL string `yaml:"public_url"`
	DataDir   string `yaml:"data_dir"`
	// DatabaseURL is postgres://…, sqlite:PATH, or a bare path.
	DatabaseURL string `yaml:"database_url"`
	// SigningKeyFile is the Ed25519 key that signs records. Without it, one is made in the data folder.
	SigningKeyFile string            `yaml:"signing_key_file"`
	Retention      history.Retention `yaml:",inline"`
	// Workers is how many pull requests are judged at once.
	Workers    int `yaml:"workers"`
	Process    `yaml:",inline"`
	Operations `yaml:",inline"`
	Sandbox    sandbox.Config `yaml:"sandbox"`
	// File is the file that the settings came from, if any.
	File string `yaml:"-"`
}

// LoadConfig reads the YAML file, if one is named, and then the LATTICE_*
// variables, which win. It fills in the defaults and checks the result.
func LoadConfig(file string, getenv func(string) string) (Config, error) {
	config := Config{File: file}
	if file != "" {
		if err := config.readFile(); err != nil {
			return Config{}, fmt.Errorf("config file %s: %w", file, err)
		}
	}
	if err := config.readEnvironment(getenv); err != nil {
		return Config{}, err
	}
	return config.resolved()
}

func (c *Config) readFile() error {
	content, err := os.ReadFile(c.File)
	if err != nil {
		return err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	decoder.KnownFields(true)
	if err := decoder.Decode(c); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func (c *Config) readEnvironment(getenv func(string) string) error {
	for name, field := range map[string]*string{
		"LATTICE_PRIVATE_KEY_FILE": &c.PrivateKeyFile,
		"LATTICE_WEBHOOK_SECRET":   &c.WebhookSecret,
		"LATTICE_CLIENT_ID":        &c.ClientID,
		"LATTICE_CLIENT_SECRET":    &c.ClientSecret,
		"LATTICE_GITHUB_API_URL":   &c.GitHubAPIURL,
		"LATTICE_LISTEN":           &c.Listen,
		"LATTICE_PUBLIC_URL":       &c.PublicURL,
		"LATTICE_SIGNING_KEY_FILE": &c.SigningKeyFile,
		"LATTICE_DATA_DIR":         &c.DataDir,
		"LATTICE_DATABASE_URL":     &c.DatabaseURL,
	} {
		*field = cmp.Or(strings.TrimSpace(getenv(name)), *field)
	}
	parseID := func(text string) (int64, error) { return strconv.ParseInt(text, 10, 64) }
	return errors.Join(
		readVariable(getenv, "LATTICE_APP_ID", &c.AppID, parseID, "the App's number"),
		readVariable(getenv, "LATTICE_WORKERS", &c.Workers, strconv.Atoi, "a number"),
		c.Process.readEnvironment(getenv),
		c.Operations.readEnvironment(getenv),
		c.Retention.ReadEnvironment(getenv),
	)
}

// resolved returns the checked settings, with defaults and absolute paths.
func (c Config) resolved() (Config, error) {
	c.GitHubAPIURL = cmp.Or(c.GitHubAPIURL, "https://api.github.com")
	c.Listen = cmp.Or(c.Listen, "127.0.0.1:8080")
	c.DataDir = cmp.Or(c.DataDir, DefaultDataDir)
	c.Workers = cmp.Or(c.Workers, max(2, runtime.GOMAXPROCS(0)/2))
	c.Process = c.withDefaults()
	if err := c.check(); err != nil {
		return Config{}, err
	}
	paths := []*string{&c.DataDir, &c.PrivateKeyFile, &c.SigningKeyFile, &c.File}
	if !database.IsPostgres(c.DatabaseURL) {
		c.DatabaseURL = cmp.Or(sqlitePath(c.DatabaseURL), filepath.Join(c.DataDir, DatabaseName))
		paths = append(paths, &c.DatabaseURL)
	}
	for _, path := range paths {
		if *path == "" {
			continue
		}
		absolute, err := filepath.Abs(*path)
		if err != nil {
			return Config{}, err
		}
		*path = absolute
	}
	return c, nil
}

func (c Config) check() error {
	var problems []error
	need := func(met bool, key, problem string) {
		if !met {
			problems = append(problems, fmt.Errorf("LATTICE_%s (%s) %s", strings.ToUpper(key), key, problem))
		}
	}
	need(c.AppID > 0, "app_id", "must be the App's number")
	need(c.PrivateKeyFile != "", "private_key_file", "must name the App's private key")
	need(c.Role == Worker || strings.TrimSpace(c.WebhookSecret) != "", "webhook_secret", "must be set: without a webhook secret anyone could send events")
	need(isWebURL(c.GitHubAPIURL), "github_api_url", "must be an http or https URL")
	need(c.PublicURL == "" || isWebURL(c.PublicURL), "public_url", "must be an http or https URL")
	if c.ClientID != "" || c.ClientSecret != "" {
		need(c.ClientID != "", "client_id", "must be set along with the client secret")
		need(c.ClientSecret != "", "client_secret", "must be set along with the client id")
		need(c.PublicURL != "", "public_url", "must be set for sign-in: GitHub sends people back to it")
	}
	// The value is not quoted, since it can hold a password.
	isPath := !strings.ContainsAny(sqlitePath(c.DatabaseURL), ":?") || filepath.IsAbs(c.DatabaseURL)
	need(isPath || database.IsPostgres(c.DatabaseURL), "database_url", "must be sqlite:PATH or postgres://USER:PASSWORD@HOST/DATABASE")
	c.Process.check(c.DatabaseURL, need)
	if c.Workers < 0 {
		problems = append(problems, errors.New("workers must be at least 1"))
	}
	return errors.Join(append(problems, c.Sandbox.Validate())...)
}

// signer never makes a key that was configured: a mistyped path would change it unnoticed.
func (c Config) signer() (*attest.Signer, error) {
	if c.SigningKeyFile != "" {
		return attest.LoadSigner(c.SigningKeyFile)
	}
	file := filepath.Join(c.DataDir, "signing.key")
	if err := attest.CreateKey(file); err != nil {
		return nil, err
	}
	return attest.LoadSigner(file)
}

func isWebURL(text string) bool {
	parsed, err := url.Parse(text)
	return err == nil && parsed.Host != "" && (parsed.Scheme == "http" || parsed.Scheme == "https")
}

func sqlitePath(databaseURL string) string {
	return strings.TrimPrefix(strings.TrimPrefix(databaseURL, "sqlite:"), "//")
}
