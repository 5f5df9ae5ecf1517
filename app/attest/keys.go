package attest

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"
	"github.com/secure-systems-lab/go-securesystemslib/signerverifier"
)

// KeyPath is where the service serves its public key.
const KeyPath = "/api/signing-key.pem"

// Signer holds the private key.
type Signer struct {
	envelopes *dsse.EnvelopeSigner
	public    []byte
}

// Verifier holds the public key.
type Verifier struct{ envelopes *dsse.EnvelopeVerifier }

// CreateKey makes a private key that only this user can read, unless the file exists.
func CreateKey(file string) error {
	if _, err := os.Lstat(file); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	der, err := x509.MarshalPKCS8PrivateKey(private)
	if err != nil {
		return err
	}
	// A crash must not leave half a key under the real name.
	draft, err := os.CreateTemp(filepath.Dir(file), ".key-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(pem.Encode(draft, &pem.Block{Type: "PRIVATE KEY", Bytes: der}), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), file)
}

// LoadSigner reads an Ed25519 private key in PEM.
func LoadSigner(file string) (*Signer, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	key, private, err := readKey(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	} else if !private {
		return nil, fmt.Errorf("%s is a public key, and signing takes the private one", file)
	}
	der, err := x509.MarshalPKIXPublicKey(key.Public())
	if err != nil {
		return nil, err
	}
	envelopes, err := dsse.NewEnvelopeSigner(key)
	return &Signer{envelopes, pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})}, err
}

// NewVerifier takes an Ed25519 public key in PEM.
func NewVerifier(content []byte) (*Verifier, error) {
	key, _, err := readKey(content)
	if err != nil {
		return nil, err
	}
	envelopes, err := dsse.NewEnvelopeVerifier(key)
	return &Verifier{envelopes}, err
}

func readKey(content []byte) (_ *signerverifier.ED25519SignerVerifier, private bool, _ error) {
	key, err := signerverifier.LoadKey(bytes.TrimPrefix(content, []byte("\uFEFF")))
	if err != nil {
		return nil, false, fmt.Errorf("not a key in PEM: %w", err)
	} else if key.KeyType != signerverifier.ED25519KeyType {
		return nil, false, fmt.Errorf("the key is %s, not Ed25519", key.KeyType)
	}
	pair, err := signerverifier.NewED25519SignerVerifierFromSSLibKey(key)
	return pair, key.KeyVal.Private != "", err
}

// PublicKey is in PEM.
func (s *Signer) PublicKey() []byte { return s.public }

// ServeKey answers with the public key.
func (s *Signer) ServeKey(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/x-pem-file")
	_, _ = w.Write(s.public)
}
