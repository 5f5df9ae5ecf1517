package manifest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestServicesAndTheImageAreRead(t *testing.T) {
	const commands = "commands: { test: make, db: make db }\n"
	m, err := Parse([]byte(commands+`judge: { image: " golang:1.24 " }
services:
  local:
    - { name: db, start: "${commands.db}", health: ping, post_start: seed, timeout: 5s }
    - { name: placeholder, start: "", health: "", post_start: [] }
`), nil)
	require.NoError(t, err)
	assert.Equal(t, "golang:1.24", m.Judge.Image)
	require.Len(t, m.Services, 1)
	db := m.Services[0]
	assert.Equal(t, []string{"make db", "ping", "seed"}, []string{db.Start.Run, db.Health.Run, db.PostStart[0].Run})
	assert.Equal(t, 5*time.Second, db.Timeout)
	assert.Subset(t, m.Commands(), db.Commands())

	for text, want := range map[string]string{
		"judge: { image: [a, b] }":                        "image must be",
		"judge: { image: a b }":                           "judge.image must be",
		"services: { local: [{ helth: ping }] }":          `did you mean "health: "`,
		"services: { local: [{ post_start: { a: b } }] }": "post_start must be",
	} {
		_, err := Parse([]byte(commands+text), nil)
		assert.ErrorContains(t, err, want)
	}
}
