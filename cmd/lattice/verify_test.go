package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/attest"
	"lattice/app/history"
	"lattice/judge/evidence"
)

func TestVerifyTakesOnlyAWholePassOfTheCommit(t *testing.T) {
	dir, commit := t.TempDir(), strings.Repeat("a", 40)
	private, public, record := filepath.Join(dir, "key"), filepath.Join(dir, "key.pem"), filepath.Join(dir, "record.json")
	require.NoError(t, attest.CreateKey(private))
	signer, err := attest.LoadSigner(private)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(public, signer.PublicKey(), 0o600))
	h, err := history.Open(t.Context(), filepath.Join(dir, "lattice.db"))
	require.NoError(t, err)
	defer h.Close()
	lattice := func(args ...string) error {
		cmd := rootCommand()
		cmd.SetArgs(args)
		return cmd.ExecuteContext(t.Context())
	}
	for name, c := range map[string]struct {
		findings  []evidence.Finding
		unchecked string
		flag      string
		code      exitCode
	}{
		"pass":             {flag: "--repository=ACME/shop"},
		"fail":             {findings: []evidence.Finding{{Severity: evidence.Failure}}, flag: "--base=main", code: 2},
		"needs a person":   {findings: []evidence.Finding{{Severity: evidence.NeedsHuman}}, flag: "--json", code: 2},
		"partial":          {unchecked: "left out", flag: "--base=main", code: 2},
		"other commit":     {flag: "--commit=" + strings.Repeat("b", 40), code: 1},
		"other base":       {flag: "--base=release", code: 1},
		"other repository": {flag: "--repository=acme/till", code: 1},
	} {
		report := evidence.Report{
			RunID: name, HeadSHA: commit, BaseRef: "main", Origin: evidence.Origin{Repository: "acme/shop"},
			Steps: []evidence.Result{{Checked: true, Unchecked: c.unchecked}}, Findings: c.findings,
		}
		report.Decide(evidence.Decisions{})
		envelope, err := signer.Sign(t.Context(), report)
		require.NoError(t, err)
		require.NoError(t, h.Save(t.Context(), history.Run{Repository: history.Repository{ID: 1}, Source: history.FromService, Report: report, Envelope: envelope}))
		require.NoError(t, lattice("eval", "summary", name, "--signed", "--data-dir", dir, "--out", record))
		assert.Equal(t, c.code, lattice("verify", record, "--key", public, "--commit", commit, c.flag), name)
	}
}
