package checkup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"gopkg.in/yaml.v3"

	"lattice/app"
	"lattice/app/attest"
	"lattice/app/hub"
)

// closedToOthers allows a group, which is how a container is given its secrets.
func (e *examination) closedToOthers(name, file string) {
	if info, err := os.Stat(file); err == nil && info.Mode().Perm()&0o006 != 0 {
		e.warn(name, fmt.Sprintf("%s holds a secret, and its mode %04o opens it to every user", file, info.Mode().Perm()), "Run: chmod 600 "+file)
	}
}

func holdsSecret(file string) bool {
	var written app.Config
	content, err := os.ReadFile(file)
	if err != nil || yaml.Unmarshal(content, &written) != nil {
		return true
	}
	return written.WebhookSecret+written.OldWebhookSecret+written.ClientSecret != "" || strings.Contains(written.DatabaseURL, "://")
}

// namesFile is false of a key that was put where its path belongs, which an error would print.
func (e *examination) namesFile(name, setting, value string) bool {
	const pemInBase64 = "LS0tLS1CRUdJTi"
	if strings.Contains(value, "-----BEGIN") || strings.Contains(value, pemInBase64) {
		e.fail(name, setting+" holds a key, not the path of one", "Save the key in a file, and give that file's path.")
		return false
	}
	return true
}

// privateKey returns nil when there is no key to sign in with.
func (e *examination) privateKey() *hub.App {
	file := e.config.PrivateKeyFile
	if !e.namesFile("key", "private_key_file", file) {
		return nil
	}
	content, err := os.ReadFile(file)
	if err != nil {
		e.fail("key", err.Error(), "Correct private_key_file, and let the service's user read the file.")
		return nil
	}
	github, err := hub.NewApp(e.config.GitHubAPIURL, e.config.AppID, content)
	if err != nil {
		e.fail("key", file+" is not an RSA private key in PEM", "Generate a private key in the App's settings, and save it there unchanged.")
		return nil
	}
	e.closedToOthers("key", file)
	return github
}

func (e *examination) signingKey() {
	file := e.config.SigningKeyFile
	if !e.namesFile("signing", "signing_key_file", file) {
		return
	}
	if file == "" {
		file = filepath.Join(e.config.DataDir, "signing.key")
		if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
			e.ok("signing", "the first start makes "+file)
			return
		}
	}
	signer, err := attest.LoadSigner(file)
	if err != nil {
		e.fail("signing", err.Error(), "Restore the key, and let the service's user read it. For a new one: openssl genpkey -algorithm ed25519")
		return
	}
	e.publicKey = string(signer.PublicKey())
	e.ok("signing", file+" can sign records")
	e.closedToOthers("signing", file)
}
