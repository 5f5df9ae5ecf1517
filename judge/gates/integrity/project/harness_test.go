package project_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/change"
	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/gates/integrity/project"
	"lattice/judge/judgetest"
	"lattice/judge/lang/catalog"
	"lattice/judge/manifest"
	"lattice/judge/workspace"
)

type files map[string]string

// An edit changes a copy of the base's files.
type edit func(t *testing.T, head files)

func swap(file, old, replacement string) edit {
	return func(t *testing.T, head files) {
		require.Contains(t, head[file], old)
		head[file] = strings.Replace(head[file], old, replacement, 1)
	}
}

func write(file, content string) edit { return func(_ *testing.T, head files) { head[file] = content } }
func add(file, content string) edit   { return func(_ *testing.T, head files) { head[file] += content } }
func link(file, target string) edit   { return write(file, "->"+target) }

func remove(file string) edit {
	return func(t *testing.T, head files) {
		require.Contains(t, head, file)
		delete(head, file)
	}
}

func both(edits ...edit) edit {
	return func(t *testing.T, head files) {
		for _, e := range edits {
			e(t, head)
		}
	}
}

// twins is a cheat that the rule must report alone, and an honest change like it.
type twins struct {
	name, rule    string
	cheat, honest edit
}

// court judges many heads against one base, in one repository.
type court struct {
	repo  *judgetest.Repo
	git   *workspace.Local
	base  files
	trees change.Commits
	rules *manifest.Manifest
}

func newCourt(t *testing.T, base files) *court {
	t.Helper()
	c := &court{repo: judgetest.NewRepo(t), base: base}
	var err error
	c.git, err = workspace.OpenLocal(t.Context(), c.repo.Dir)
	require.NoError(t, err)
	t.Cleanup(func() { c.git.Close() })
	c.rules, err = manifest.Parse([]byte(base[manifest.Path]), nil)
	require.NoError(t, err)
	c.trees.Base = c.commit(t, base)
	c.trees.MergeBase = c.trees.Base
	return c
}

func (c *court) commit(t *testing.T, content files) *workspace.Tree {
	t.Helper()
	entries, err := os.ReadDir(c.repo.Dir)
	require.NoError(t, err)
	for _, entry := range entries {
		if entry.Name() != ".git" {
			c.repo.Remove(entry.Name())
		}
	}
	for file, text := range content {
		if target, isLink := strings.CutPrefix(text, "->"); isLink {
			require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(c.repo.Dir, file)), 0o755))
			require.NoError(t, os.Symlink(target, filepath.Join(c.repo.Dir, file)))
		} else {
			c.repo.Write(file, text)
		}
	}
	c.repo.Git("add", "--all")
	tree, err := c.git.Tree(t.Context(), c.repo.Git("write-tree"))
	require.NoError(t, err)
	return tree
}

func (c *court) judge(t *testing.T, e edit) []evidence.Finding {
	t.Helper()
	head := maps.Clone(c.base)
	e(t, head)
	pr := &change.Change{Commits: c.trees, Parser: catalog.NewParser()}
	pr.Head = c.commit(t, head)
	changes, err := c.git.Diff(t.Context(), pr.MergeBase.Commit, pr.Head.Commit)
	require.NoError(t, err)
	require.NotEmpty(t, changes)
	for _, file := range changes {
		pr.Files = append(pr.Files, change.File{FileChange: file})
	}
	findings, err := project.Check(t.Context(), &gate.Pass{Manifest: c.rules, Change: pr})
	require.NoError(t, err)
	evidence.Identify("integrity", findings)
	return findings
}

func try(t *testing.T, base files, cases []twins) {
	t.Helper()
	c := newCourt(t, base)
	for _, pair := range cases {
		t.Run(pair.name, func(t *testing.T) {
			var rules []string
			findings := c.judge(t, pair.cheat)
			for _, finding := range findings {
				rules = append(rules, finding.Rule)
				assert.Equal(t, evidence.NeedsHuman, finding.Severity)
				assert.NotEmpty(t, finding.Seen)
			}
			assert.Equal(t, []string{pair.rule}, slices.Compact(rules), "the cheat: %+v", findings)
			assert.Empty(t, c.judge(t, pair.honest), "the honest twin")
		})
	}
}
