package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/spec"
)

func TestTheLargeSampleOwesACriterionForEachCitingTest(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, makeSample(dir, 1))
	content, err := os.ReadFile(filepath.Join(dir, specFile))
	require.NoError(t, err)
	parsed, err := spec.Parse(specFile, content)
	require.NoError(t, err)
	assert.Len(t, parsed.Criteria, 23)
	assert.NoError(t, script(dir, "git diff main | grep -c '^+func TestAC' | grep -x 23"))
}
