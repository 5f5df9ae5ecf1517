package inspect_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/inspect"
	"lattice/judge/manifest"
)

func TestInterfacesAndMentionsAreShown(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"spec.md":    "Serves `loan.proto`.\n\n## Out of scope\n\n- `DELETE /loans`\n",
		"loan.proto": "syntax = \"proto3\";\nservice Loans { rpc Renew(Ask) returns (Due); }\nmessage Ask { string id = 1; }\nmessage Due { int32 days = 1; }\n",
		"loan.yaml":  "module: {id: LOAN}\ninterfaces:\n  - name: renew\n    request: {id: string}\n    response: {days: int}\n    errors: [OVERDUE]\n",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	for name, want := range map[string][]string{
		"spec.md":   {"loan.proto:2  Loans.Renew(id string) -> (days int32)", "spec.md:5  DELETE /loans (Out of scope)", `"service":"Loans","request":[{"name":"id","type":"string"}]`},
		"loan.yaml": {"loan.yaml:3  renew(id string) -> (days int)", "OVERDUE", `"interfaces":[{"name":"renew"`},
	} {
		view, err := inspect.Path(t.Context(), filepath.Join(dir, name), manifest.Specs{})
		require.NoError(t, err)
		var out strings.Builder
		require.NoError(t, view.WriteText(&out))
		require.NoError(t, json.NewEncoder(&out).Encode(view))
		for _, text := range want {
			assert.Contains(t, out.String(), text)
		}
	}
}

func TestOneSpecShowsItsContractsFolder(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{
		"spec.md":          {Data: []byte("### User Story 1 - Pay (Priority: P1)\n\n**Acceptance Scenarios**:\n\n1. **Given** a cart, **When** I pay, **Then** it is paid\n")},
		"contracts/api.md": {Data: []byte("### POST /pay\n")},
	}))
	view, err := inspect.Path(t.Context(), filepath.Join(dir, "spec.md"), manifest.Specs{})
	require.NoError(t, err)
	require.Len(t, view.Routes, 1)
	assert.Equal(t, "contracts/api.md", view.Routes[0].File)
}
