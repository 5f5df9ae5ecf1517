package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"lattice/judge/judgetest"
)

func latticeIn(t *testing.T, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "lattice", args...)
	cmd.Dir, cmd.Env = dir, append(cmd.Environ(), "LATTICE_CACHE_DIR="+t.TempDir(), "LATTICE_HISTORY=off")
	return cmd
}

// plannedFine is the library with the fine's spec and plan on main, and no code for it.
func plannedFine(t *testing.T) *judgetest.Repo {
	t.Parallel()
	r := judgetest.Library(t)
	r.AddFineSpec("planned")
	r.Write("lattice/context/knowledge/fines.md", "# Fines\n\nA fine for a late book is kept in whole cents.\n")
	output, err := latticeIn(t, r.Dir, "plan", "new", "late-fine").CombinedOutput()
	require.NoError(t, err, "%s", output)
	r.Branch()
	return r
}

func TestOneOfTwentyProcessesGetsATask(t *testing.T) {
	r := plannedFine(t)
	worktrees := []string{r.Dir}
	for i := range 3 {
		worktrees = append(worktrees, filepath.Join(t.TempDir(), "tree"))
		r.Git("worktree", "add", "--quiet", "-b", fmt.Sprint("agent-", i), worktrees[i+1])
	}
	race := func(args ...string) map[string]int {
		var racers sync.WaitGroup
		var mu sync.Mutex
		answers := map[string]int{}
		for i := range 20 {
			cmd := latticeIn(t, worktrees[i%len(worktrees)], append(args, "--json")...)
			racers.Go(func() {
				output, _ := cmd.Output()
				mu.Lock()
				defer mu.Unlock()
				answers[fmt.Sprint(gjson.GetBytes(output, "status"), " ", gjson.GetBytes(output, "task_id"))]++
			})
		}
		racers.Wait()
		return answers
	}
	assert.Equal(t, map[string]int{"completed T1": 1, "fail T1": 19}, race("task", "claim", "late-fine", "T1"))
	assert.Equal(t, map[string]int{"next T2": 1, "waiting ": 19}, race("task", "next", "late-fine", "--claim"))
}

func TestAnMCPClientWorksThroughASpec(t *testing.T) {
	r := plannedFine(t)
	var steps atomic.Int64
	client := mcp.NewClient(&mcp.Implementation{Name: "agent"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { steps.Add(1) },
	})
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: latticeIn(t, r.Dir, "mcp")}, nil)
	require.NoError(t, err)
	defer func() { assert.NoError(t, session.Close()) }()
	uncalled := map[string]bool{}
	for tool, err := range session.Tools(t.Context(), nil) {
		require.NoError(t, err)
		uncalled[tool.Name] = true
	}
	try := func(tool, arguments string) (string, bool) {
		delete(uncalled, tool)
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments), Meta: mcp.Meta{"progressToken": tool}})
		require.NoError(t, err)
		return result.Content[0].(*mcp.TextContent).Text, result.IsError
	}
	call := func(tool, arguments, path, want string) {
		t.Helper()
		text, failed := try(tool, arguments)
		require.False(t, failed, text)
		require.Contains(t, gjson.Get(text, path).String(), want, text)
	}

	call("guide", `{}`, "stage", "implementation")
	call("plan_lint", `{}`, "status", "pass")
	call("context_search", `{"query": "fines"}`, "hits.0.path", "fines.md")
	call("context_select", `{"task": "Charge a fine for late books"}`, "selected.#.text", "whole cents")
	call("task_next", `{"claim": true}`, "task_id", "T1")
	call("task_release", `{"task": "T1"}`, "status", "completed")
	call("task_brief", `{"task": "T1"}`, "text", "twenty cents")
	call("task_complete", `{"tasks": ["T1"]}`, "status", "fail")
	r.AddFineCode()
	r.Replace(judgetest.FineCode, "500", "501")
	call("judge", `{}`, "actions.#.message", "AC-2 has a failing test")
	r.AddFineCode()
	call("task_complete", `{"tasks": ["T1", "T2"]}`, "status", "completed")
	call("task_list", `{}`, "tasks.#.state", `["done","done"]`)
	call("spec_status", `{"status": "implemented"}`, "judge_verdict", "pass")
	assert.Empty(t, uncalled)
	assert.Positive(t, steps.Load())

	for arguments, cause := range map[string]string{`{"tasks": ["T1"], "accepted_by": "maintainer"}`: "accepted_by", `{"tasks": ["T9"]}`: `no task "T9"`} {
		text, failed := try("task_complete", arguments)
		assert.True(t, failed)
		assert.Contains(t, text, cause)
	}
}
