package sandbox

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheAllowListAdmitsNoLookalike(t *testing.T) {
	pinned, other := "@sha256:"+strings.Repeat("a", 64), "@sha256:"+strings.Repeat("b", 64)
	list, err := parseImageList([]string{"golang:1.22", "node", "python:3.*", "ghcr.io/acme/*:*", "registry:5000/tools" + pinned})
	require.NoError(t, err)
	allowed := func(text string) bool {
		name, ok := parseImage(text)
		return ok && list.allows(name)
	}
	for _, name := range []string{
		"golang:1.22", "docker.io/library/golang:1.22", "index.docker.io/golang:1.22", "node:latest", "python:3.12-slim",
		"ghcr.io/acme/go", "GHCR.io/acme/go:1", "ghcr.io/acme/go" + other, "registry:5000/tools" + pinned, "registry:5000/tools:1" + pinned,
	} {
		assert.True(t, allowed(name), name)
	}
	for _, name := range []string{
		"golang", "golang:1.22.1", "golang:1.22" + other, "other/golang:1.22", "other.example/library/golang:1.22", "node:20", "nodejs",
		"python:3", "python:3.1" + other, "python:3.*", "ghcr.io/acme", "ghcr.io/acme-other/go", "ghcr.io/acme/go/deeper", "ghcr.io/acme/../other",
		"ghcr.io/acme/..", "ghcr.io.other.example/acme/go", "ghcr.io:8443/acme/go", "other.example/ghcr.io/acme/go", "ghcr.io/acme/go\n",
		"registry:5000/tools", "registry:5000/tools" + other, "--privileged", "node --privileged", "docker://node", "oci:/tmp/node", "",
	} {
		assert.False(t, allowed(name), name)
	}
}

func TestImageSettingsAreChecked(t *testing.T) {
	for _, pattern := range []string{"*", "*/go", "*.example.com/go", "ghcr.io*/go", "ghcr.io/acme/", "go@sha256:*", ""} {
		assert.ErrorContains(t, Config{Images: Images{Engine: "podman", Allow: []string{pattern}}}.Validate(), "sandbox.images.allow", pattern)
	}
	assert.ErrorContains(t, Config{Images: Images{Allow: []string{"node"}}}.Validate(), "sandbox.images.engine")
	assert.ErrorContains(t, Config{Images: Images{Engine: "podman", Default: "node:*"}}.Validate(), "sandbox.images.default")
}
