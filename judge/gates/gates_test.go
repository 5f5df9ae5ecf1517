package gates

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/gates/command"
	"lattice/judge/manifest"
)

var update = flag.Bool("update", false, "rewrite docs/findings.md and docs/manifest.schema.json from the gates")

func TestTheReferenceListsEveryRule(t *testing.T) {
	const file, firstGate = "../../docs/findings.md", "\n## "
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	introduction, _, _ := strings.Cut(string(content), firstGate)

	var page strings.Builder
	page.WriteString(introduction)
	for _, g := range All() {
		if len(g.Rules) == 0 {
			continue
		}
		fmt.Fprintf(&page, "%s%s\n\n%s\n\n| Rule | Meaning |\n|---|---|\n", firstGate, g.Name, g.Doc)
		for _, rule := range g.Rules {
			fmt.Fprintf(&page, "| `%s` | %s |\n", rule.Code, strings.ReplaceAll(rule.Doc, "<", `\<`))
		}
	}
	if *update {
		require.NoError(t, os.WriteFile(file, []byte(page.String()), 0o644))
		return
	}
	assert.Equal(t, page.String(), string(content), "run: go test ./judge/gates -update")
}

func TestEveryBuiltInStepHasItsGate(t *testing.T) {
	for _, name := range manifest.Builtins() {
		assert.NotEqual(t, command.Gate.Name, For(manifest.Step{Builtin: name}).Name, name)
	}
}
