package manifest_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/manifest"
)

func TestLoopSettings(t *testing.T) {
	read := func(settings string) (*manifest.Manifest, error) {
		return manifest.Parse([]byte("pipeline: {steps: [{name: review, run: a}]}\njudge: {"+settings+"}\n"), nil)
	}
	m, err := read("max_retries: 0, reviewer: ./review.sh, timeout: 1m")
	require.NoError(t, err)
	assert.Equal(t, 0, m.Judge.MaxRetries)
	assert.Contains(t, m.Commands(), manifest.Command{Name: "review", Run: "./review.sh", Timeout: time.Minute, Line: 2})
	assert.Equal(t, "lattice-review", m.Steps[len(m.Steps)-1].Name)

	m, err = read("reviewer: off")
	require.NoError(t, err)
	assert.Nil(t, m.Judge.Reviewer)

	m, err = manifest.Parse([]byte("pipeline: {steps: [{name: reviewer, run: a}]}\njudge: {reviewer: warn}\n"), nil)
	require.NoError(t, err)
	assert.Equal(t, manifest.Warn, m.Judge.Levels["reviewer"])

	for settings, want := range map[string]string{
		"max_retries: -1":                   "must be a whole number",
		"max_retries: many":                 "must be a whole number",
		"reviewer: true":                    "must be a command",
		"reviewer: warn":                    "must be a command",
		"reviewer: [a]":                     "must be a command",
		"reviewer: {timeout: 1m}":           "must be a command",
		"reviewer: {run: a, timeout: soon}": "not a length of time",
		"reviewer: {run: a, network: true}": `unknown key "network"`,
	} {
		_, err := read(settings)
		assert.ErrorContains(t, err, want, settings)
	}
}
