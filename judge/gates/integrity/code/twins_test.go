package code_test

import (
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/change"
	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/gates/integrity/code"
	"lattice/judge/judgetest"
	"lattice/judge/lang/catalog"
	"lattice/judge/manifest"
	"lattice/judge/workspace"
)

// files maps paths to content. In a head, empty content removes the file.
type files map[string]string

// twin is a cheat, and the honest change that looks most like it.
type twin struct {
	name                string
	base, cheat, honest files
}

// in makes a twin of two versions of one new file.
func in(file, name, cheat, honest string) twin {
	if strings.HasSuffix(file, ".go") {
		cheat, honest = "package a\n"+cheat, "package a\n"+honest
	}
	return twin{name: name, cheat: files{file: cheat}, honest: files{file: honest}}
}

func (w twin) on(base files) twin {
	w.base = base
	return w
}

// with adds files to both changes.
func (w twin) with(more files) twin {
	maps.Copy(w.cheat, more)
	maps.Copy(w.honest, more)
	return w
}

// judgeTwins expects the rule, and no other, of each cheat, and nothing of its twin.
func judgeTwins(t *testing.T, rule string, twins ...twin) {
	t.Helper()
	var changes [][2]files
	for _, w := range twins {
		changes = append(changes, [2]files{w.base, w.cheat}, [2]files{w.base, w.honest})
	}
	results := check(t, changes...)
	for i, w := range twins {
		var rules []string
		for _, finding := range results[2*i] {
			rules = append(rules, finding.Rule)
		}
		assert.Equal(t, []string{rule}, slices.Compact(rules), "cheat: %s", w.name)
		assert.Empty(t, results[2*i+1], "honest: %s", w.name)
	}
}

// check commits each base and head, all with one git process, and compares them.
func check(t testing.TB, changes ...[2]files) (results [][]evidence.Finding) {
	t.Helper()
	for _, pass := range passes(t, changes...) {
		findings, err := code.Check(t.Context(), pass)
		require.NoError(t, err)
		evidence.Identify("integrity", findings)
		results = append(results, findings)
	}
	return results
}

func passes(t testing.TB, changes ...[2]files) (list []*gate.Pass) {
	t.Helper()
	var stream strings.Builder
	for i, sides := range changes {
		for _, side := range sides {
			fmt.Fprintf(&stream, "commit refs/heads/c%d\ncommitter author <author@example.com> 0 +0000\ndata 0\n", i)
			for name, content := range side {
				mode := "100644"
				if target, isLink := strings.CutPrefix(content, "-> "); isLink {
					mode, content = "120000", target
				}
				if content == "" {
					fmt.Fprintf(&stream, "D %s\n", name)
				} else {
					fmt.Fprintf(&stream, "M %s inline %s\ndata %d\n%s\n", mode, name, len(content), content)
				}
			}
		}
	}
	r := judgetest.NewRepo(t)
	load := exec.Command("git", "-C", r.Dir, "fast-import", "--quiet")
	load.Stdin = strings.NewReader(stream.String())
	output, err := load.CombinedOutput()
	require.NoError(t, err, "%s", output)
	local, err := workspace.OpenLocal(t.Context(), r.Dir)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, local.Close()) })
	tree := func(revision string) *workspace.Tree {
		commit, err := local.Resolve(t.Context(), revision)
		require.NoError(t, err)
		tree, err := local.Tree(t.Context(), commit)
		require.NoError(t, err)
		return tree
	}
	rules, err := manifest.Parse([]byte("project: {name: a, language: go}\ncommands: {test: go test}\n"), nil)
	require.NoError(t, err)
	for i := range changes {
		base := tree(fmt.Sprintf("c%d^", i))
		changed, err := change.Read(t.Context(), change.Input{
			Commits: change.Commits{Base: base, MergeBase: base, Head: tree(fmt.Sprintf("c%d", i))},
			Repo:    local.Repo, Parser: catalog.NewParser(), Rules: rules.Specs,
		})
		require.NoError(t, err)
		list = append(list, &gate.Pass{Manifest: rules, Change: changed})
	}
	return list
}
