package adopt_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/adopt"
	"lattice/judge/evidence"
	"lattice/judge/gates/gatetest"
	"lattice/judge/judgetest"
)

const healthy = `
-- api/go.mod --
module api
go 1.22
-- api/server/main.go --
package main
func main() {}
-- worker/pyproject.toml --
-- worker/src/jobs.py --
LIMIT = 3
-- worker/tests/test_jobs.py --
import jobs
def test_limit(): assert jobs.LIMIT == 3
-- web/package.json --
{"scripts": {"test": "node --test --watch"}}
-- web/a.test.js --
require("node:test")("runs", () => {});
`

func TestInitThenJudge(t *testing.T) {
	t.Parallel()
	r := repoOf(t, healthy)
	r.Commit("Start")
	mustInit(t, r)
	report := gatetest.Judge(t, r)
	require.Equal(t, evidence.VerdictPass, report.Verdict, report.Headline)
	assert.False(t, report.Partial)
	assert.Empty(t, report.Specs, "nothing that init writes is taken for a spec")

	r.Branch()
	r.Replace("worker/src/jobs.py", "3", "4")
	assert.Equal(t, []string{"worker/unit-test test-failed"}, gatetest.Blocking(gatetest.Judge(t, r)))
}

func TestInitOverwritesNothing(t *testing.T) {
	t.Parallel()
	r := repoOf(t, healthy)
	const rules, agents = "# Ours\n", "\ufeff# Agents\r\n\r\nBe brief."
	r.Write("lattice/context/knowledge/rules.md", rules)
	r.Write("AGENTS.md", agents)
	mustInit(t, r)
	assert.Equal(t, rules, r.Read("lattice/context/knowledge/rules.md"))
	added, kept := strings.CutPrefix(r.Read("AGENTS.md"), agents+"\r\n\r\n")
	assert.True(t, kept)
	assert.Contains(t, added, "lattice judge")
	assert.Equal(t, strings.Count(added, "\n"), strings.Count(added, "\r\n"))

	r.Write(judgetest.Manifest, "commands: { test: 'true' }\n")
	r.Commit("Adopt")
	for _, file := range mustInit(t, r).Files {
		assert.Equal(t, adopt.Kept, file.Action, file.Path)
	}
	assert.Empty(t, r.Git("status", "--porcelain"))
}

func TestInitFollowsNoLinkOut(t *testing.T) {
	t.Parallel()
	for link, target := range map[string]string{
		"lattice": "", "lattice/context": "", "lattice/manifest.yaml": "new.yaml", "lattice/manifest.schema.json": "old.md", "AGENTS.md": "old.md",
	} {
		r, outside := repoOf(t, healthy), repoOf(t, "-- old.md --\nTheirs.\n")
		outside.Commit("Start")
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(r.Dir, link)), 0o755))
		require.NoError(t, os.Symlink(filepath.Join(outside.Dir, target), filepath.Join(r.Dir, link)))
		_, err := initialise(t, r)
		assert.Equal(t, link == "lattice", err != nil, "%s: %v", link, err)
		assert.Empty(t, outside.Git("status", "--porcelain"), link)
	}
}

func TestAgentsFileThatIsALinkInside(t *testing.T) {
	t.Parallel()
	for target, want := range map[string]adopt.Action{"CLAUDE.md": adopt.Appended, "notes.txt": adopt.Skipped} {
		r := repoOf(t, "-- CLAUDE.md --\n-- notes.txt --\n")
		require.NoError(t, os.Symlink(target, filepath.Join(r.Dir, "AGENTS.md")))
		files := mustInit(t, r).Files
		assert.Equal(t, want, files[slices.IndexFunc(files, func(f adopt.File) bool { return f.Path == "AGENTS.md" })].Action)
		assert.Equal(t, want == adopt.Appended, r.Read(target) != "")
	}
}
