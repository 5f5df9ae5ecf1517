package spec

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestScopeHoweverItIsWritten(t *testing.T) {
	for _, written := range []string{
		`scope: ["src/**", "*.{md,txt}"]`,
		`Scope： [src/**， *.{md,txt}]  # agreed`,
		`scope: ./src/**, '*.{md,txt}'`,
		"scope:\n  - src/**  # the code\n\n  - \"*.{md,txt}\"",
		"scope:\n- src/**\n- '*.{md,txt}'",
		"scope: [\n  \"src/**\",\n  \"*.{md,txt}\",\n]",
	} {
		s, err := Parse("a/spec.md", []byte("---\n"+written+"\nstatus: planned\n---\n"))
		require.NoError(t, err)
		assert.Equal(t, []string{"src/**", "*.{md,txt}"}, s.Scope, written)
		assert.Equal(t, Planned, s.Status)
	}
}

func TestTasks(t *testing.T) {
	plan, err := ParseDocument([]byte("## Tasks\n\n- [ ] T1: Round\n  - Files: `a/b.go` (new), `c/`\n  - Verification: `go test ./...`\n" +
		"- [x] RED-1：红灯\n  - 涉及文件：\n    - d.go\n    - e/*.go\n  - 完成条件：见 f.md\n"))
	require.NoError(t, err)
	assert.Equal(t, []Task{{"T1", 3, []string{"a/b.go", "c"}}, {"RED-1", 6, []string{"d.go", "e/*.go"}}}, plan.Tasks())
}
