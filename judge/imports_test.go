package judge_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestImportsFlowOneWay(t *testing.T) {
	forbidden := map[string][]string{
		"lattice/judge":          {"lattice/app", "lattice/webhook", "lattice/checks", "lattice/comment", "database/sql", "github.com/google/go-github", "github.com/palantir"},
		"lattice/judge/evidence": {"lattice"},
		"lattice/judge/lang":     {"lattice/judge/gate", "lattice/judge/gates", "lattice/judge/spec", "lattice/judge/manifest"},
		"lattice/checks":         {"lattice/app", "lattice/webhook", "lattice/judge/gate", "lattice/judge/gates"},
		"lattice/comment":        {"lattice/app", "lattice/webhook", "lattice/checks", "lattice/judge/gate", "lattice/judge/gates"},
		"lattice/webhook":        {"lattice/app", "lattice/judge/gate", "lattice/judge/gates"},
	}
	within := func(pkg, root string) bool { return strings.HasPrefix(pkg+"/", root+"/") }

	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "lattice/...").Output()
	require.NoError(t, err)
	seen := map[string]bool{}
	for line := range strings.Lines(string(listing)) {
		fields := strings.Fields(line)
		for root, others := range forbidden {
			if !within(fields[0], root) {
				continue
			}
			seen[root] = true
			for _, imported := range fields[1:] {
				assert.False(t, slices.ContainsFunc(others, func(other string) bool { return within(imported, other) }), "%s imports %s", fields[0], imported)
			}
		}
	}
	assert.Len(t, seen, len(forbidden))
}
