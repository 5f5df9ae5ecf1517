package attest_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/attest"
	"lattice/judge/evidence"
)

func keys(t *testing.T) (*attest.Signer, *attest.Verifier) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "key")
	require.NoError(t, attest.CreateKey(file))
	signer, err := attest.LoadSigner(file)
	require.NoError(t, err)
	verifier, err := attest.NewVerifier(signer.PublicKey())
	require.NoError(t, err)
	return signer, verifier
}

func passing() evidence.Report {
	at := time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC)
	report := evidence.Report{
		RunID: "run", StartedAt: at, EndedAt: at.Add(2 * time.Hour), HeadSHA: strings.Repeat("a", 40), Origin: evidence.Origin{Repository: "acme/shop"},
		Steps: []evidence.Result{{Name: "test", Checked: true, Summary: "<日志>\x1b\x00"}},
	}
	report.Decide(evidence.Decisions{})
	return report
}

func TestASignedRecordIsAnInTotoStatementThatOpensWhole(t *testing.T) {
	signer, verifier := keys(t)
	signed, err := signer.Sign(t.Context(), passing())
	require.NoError(t, err)

	var envelope struct{ PayloadType, Payload string }
	require.NoError(t, json.Unmarshal(signed, &envelope))
	payload, err := base64.StdEncoding.DecodeString(envelope.Payload)
	require.NoError(t, err)
	assert.Equal(t, "application/vnd.in-toto+json", envelope.PayloadType)
	assert.Contains(t, string(payload), `{"_type":"https://in-toto.io/Statement/v1","subject":[{"name":"acme/shop","digest":{"gitCommit":"`+passing().HeadSHA+`"}}]`)

	var pretty bytes.Buffer
	require.NoError(t, json.Indent(&pretty, signed, "", "  "))
	for _, saved := range []string{string(signed), "\uFEFF" + strings.ReplaceAll(pretty.String()+"\n", "\n", "\r\n")} {
		report, err := verifier.Open(t.Context(), []byte(saved))
		require.NoError(t, err)
		assert.Equal(t, passing(), report)
	}
	_, other := keys(t)
	_, err = other.Open(t.Context(), signed)
	assert.ErrorContains(t, err, "another key")
}

func TestARecordWithAnyOneByteChangedFails(t *testing.T) {
	signer, verifier := keys(t)
	signed, err := signer.Sign(t.Context(), passing())
	require.NoError(t, err)
	payloadStart, payloadEnd := bytes.Index(signed, []byte(`"payload":"`))+12, bytes.Index(signed, []byte(`","signatures"`))-4
	for i, original := range signed {
		values := []byte{original ^ 1, original ^ 0x20}
		// The signature does not cover the frame, nor the ends of base64, so there every character is tried.
		if i < payloadStart || i > payloadEnd && i < payloadEnd+30 || i > len(signed)-10 {
			for value := byte(' '); value <= '~'; value++ {
				values = append(values, value)
			}
		}
		for _, value := range values {
			changed := bytes.Clone(signed)
			changed[i] = value
			_, err := verifier.Open(t.Context(), changed)
			require.Equal(t, value != original, err != nil, "byte %d from %q to %q", i, original, value)
		}
	}
}

func TestTheKeyIsMadeOnceAndKeptPrivate(t *testing.T) {
	file := filepath.Join(t.TempDir(), "key")
	var contents [2][]byte
	for i := range contents {
		require.NoError(t, attest.CreateKey(file))
		contents[i], _ = os.ReadFile(file)
	}
	assert.Equal(t, contents[0], contents[1])
	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())

	signer, _ := keys(t)
	require.NoError(t, os.WriteFile(file, signer.PublicKey(), 0o600))
	_, err = attest.LoadSigner(file)
	assert.ErrorContains(t, err, "is a public key")
}
