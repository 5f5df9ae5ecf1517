package main

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/judgetest"
	"lattice/judge/knowledge"
)

func TestTheCommandsInAReplyAddItsEntry(t *testing.T) {
	const lesson = "--don't use `List<T>` or $(id) <!-- 金额"
	draft := knowledge.Draft{
		RunID: "pull-7-0a1b2c3d", Origin: "https://github.example/shop/till/pull/7", Category: "drift", Action: "align_code_or_spec",
		Triggers: []knowledge.Trigger{{Rule: "route-drift", File: "specs/a b/spec.md"}, {Rule: "diagnostic", Message: `lint: "os" isn't used, twice`}},
	}
	require.NoError(t, draft.Teach(lesson))
	r := judgetest.Library(t)
	shell := exec.Command("sh", "-c", draft.Commands(lesson, "maintainer"))
	shell.Dir = r.Dir
	shell.Env = append(shell.Environ(), "LATTICE_HISTORY=off", "LATTICE_CACHE_DIR="+t.TempDir())
	output, err := shell.CombinedOutput()
	require.NoError(t, err, "%s", output)

	_, afterItsTime, found := strings.Cut(draft.Entry(knowledge.Promotion{By: "maintainer", At: time.Now()}), "**Failure category**")
	require.True(t, found)
	assert.Contains(t, r.Read("lattice/context/knowledge/pitfalls.md"), afterItsTime)
}
