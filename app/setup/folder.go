package setup

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"gopkg.in/yaml.v3"

	"lattice/app/attest"
	"lattice/app/hub"
)

// The files that setup writes.
const (
	ConfigFile     = "config.yaml"
	PrivateKeyFile = "app.pem"
	SigningKeyFile = "signing.key"
	RulesetFile    = "ruleset.json"
)

// folder is the absolute path at which the credentials are kept.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

// prepare proves that credentials can be kept here, and that none are.
func (f folder) prepare() error {
	for _, name := range []string{ConfigFile, PrivateKeyFile, RulesetFile} {
		if _, err := os.Lstat(f.path(name)); err == nil {
			return fmt.Errorf("%s exists, and setup overwrites nothing: for another App, name another folder with --dir", f.path(name))
		}
	}
	if err := f.restrict(); err != nil {
		return err
	}
	if err := f.tryWriting(); err != nil {
		return fmt.Errorf("the credentials could not be kept in %s: %w", f, err)
	}
	return nil
}

// restrict makes the folder private, unless others may depend on what is in it.
func (f folder) restrict() error {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return fmt.Errorf("%w: name another folder with --dir", err)
	}
	info, err := os.Stat(string(f))
	if err != nil || info.Mode().Perm()&0o077 == 0 {
		return err
	}
	entries, err := os.ReadDir(string(f))
	if err != nil {
		return err
	}
	if len(entries) > 0 {
		return fmt.Errorf("other users can open %s: name a new folder with --dir, or run chmod 700 on this one", f)
	}
	return os.Chmod(string(f), 0o700)
}

func (f folder) tryWriting() error {
	const moreThanIsKept = 64 << 10
	trial, err := os.CreateTemp(string(f), ".trial-")
	if err != nil {
		return err
	}
	return errors.Join(fill(trial, make([]byte, moreThanIsKept)), os.Remove(trial.Name()))
}

func fill(file *os.File, content []byte) error {
	_, err := file.Write(content)
	return errors.Join(err, file.Sync(), file.Close())
}

func (f folder) create(name string, content []byte) error {
	file, err := os.OpenFile(f.path(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return fill(file, content)
}

// settings are the keys of app.Config that setup knows.
type settings struct {
	AppID          int64  `yaml:"app_id"`
	PrivateKeyFile string `yaml:"private_key_file"`
	WebhookSecret  string `yaml:"webhook_secret"`
	ClientID       string `yaml:"client_id,omitempty"`
	ClientSecret   string `yaml:"client_secret,omitempty"`
	GitHubAPIURL   string `yaml:"github_api_url"`
	PublicURL      string `yaml:"public_url"`
	SigningKeyFile string `yaml:"signing_key_file"`
}

func (f folder) write(t target, app hub.Credentials) error {
	config, err := yaml.Marshal(settings{
		AppID: app.ID, PrivateKeyFile: f.path(PrivateKeyFile), WebhookSecret: app.WebhookSecret,
		ClientID: app.ClientID, ClientSecret: app.ClientSecret,
		GitHubAPIURL: t.api, PublicURL: t.service, SigningKeyFile: f.path(SigningKeyFile),
	})
	if err != nil {
		return err
	}
	if err := f.create(ConfigFile, config); err != nil {
		return err
	}
	return errors.Join(f.create(PrivateKeyFile, []byte(app.PEM)), f.create(RulesetFile, ruleset(app.ID)), attest.CreateKey(f.path(SigningKeyFile)))
}

// keep returns the folder that holds the credentials, if any does, and what went
// wrong with this one. They cannot be asked for again, so a new folder stands in for it.
func (f folder) keep(t target, app hub.Credentials) (folder, error) {
	failure := f.write(t, app)
	if failure == nil {
		return f, nil
	}
	for _, parent := range []string{filepath.Dir(string(f)), os.TempDir()} {
		spare, err := os.MkdirTemp(parent, "lattice-credentials-")
		if err == nil && folder(spare).write(t, app) == nil {
			return folder(spare), failure
		}
	}
	return "", failure
}
