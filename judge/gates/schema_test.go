package gates

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/manifest"
)

func TestThePublishedSchemaIsCurrent(t *testing.T) {
	const file = "../../docs/manifest.schema.json"
	schema, err := manifest.Schema(Adjustable())
	require.NoError(t, err)
	if *update {
		require.NoError(t, os.WriteFile(file, schema, 0o644))
	}
	published, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.JSONEq(t, string(schema), string(published), "run: go test ./judge/gates -update")
}
