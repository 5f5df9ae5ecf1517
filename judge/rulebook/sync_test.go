package rulebook

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/manifest"
)

func git(t *testing.T, dir, input string, args ...string) string {
	cmd := exec.Command("git", append([]string{"-c", "user.name=author", "-c", "user.email=author@example.com"}, args...)...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(input)
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, string(output))
	return strings.TrimSpace(string(output))
}

func commit(t *testing.T, dir string) {
	git(t, dir, "", "add", "-A")
	git(t, dir, "", "commit", "--allow-empty", "-qm", "Change")
}

func repository(t *testing.T, files pages) string {
	dir := t.TempDir()
	git(t, dir, "", "init", "-q")
	files.writeTo(t, dir)
	commit(t, dir)
	return dir
}

func subscriber(t *testing.T, remote string, files pages) Worktree {
	return Worktree{Root: repository(t, files), Manifest: &manifest.Manifest{CentralRepo: remote}}
}

func found(t *testing.T, tree Worktree, query string) (paths []string) {
	results, err := tree.Search(Search{Query: query})
	require.NoError(t, err)
	for _, hit := range results.Hits {
		paths = append(paths, hit.Path)
	}
	return paths
}

func TestASecondSyncBringsUpdatesAndRemovals(t *testing.T) {
	remote := repository(t, pages{"a.md": "# Otters\n", "deep/b.md": "# Badgers\n", "knowledge/own.md": "# Voles\n", "run.sh": "true"})
	tree := subscriber(t, remote, pages{known + "own.md": "# Voles, ours\n"})
	synced, err := tree.Sync(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"a.md", "deep/b.md", "knowledge/own.md"}, synced.Added)
	assert.Equal(t, []Conflict{{Winner: known + "own.md", Loser: central + "knowledge/own.md"}}, synced.Conflicts)
	assert.Equal(t, []string{known + "own.md"}, found(t, tree, "vole"))

	git(t, remote, "", "rm", "-q", "deep/b.md")
	pages{"a.md": "# Beavers\n"}.writeTo(t, remote)
	commit(t, remote)
	synced, err = tree.SyncStatus(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"a.md"}, synced.Updated)
	book, err := tree.Book()
	require.NoError(t, err)
	listed := book.List(true).Pages
	require.Len(t, listed, 3, "the central own.md is overridden")
	assert.Equal(t, []string{"Otters", "# Otters\n"}, []string{listed[0].Title, listed[0].Text})
	synced, err = tree.Sync(t.Context())
	require.NoError(t, err)
	assert.Equal(t, [][]string{{}, {"a.md"}, {"deep/b.md"}}, [][]string{synced.Added, synced.Updated, synced.Removed})
	assert.Equal(t, []string{central + "a.md"}, found(t, tree, "beaver badger otter"))
	assert.Empty(t, git(t, tree.Root, "", "status", "--porcelain"))

	tree.Manifest.CentralConflict = "central-wins"
	assert.Equal(t, []string{central + "knowledge/own.md"}, found(t, tree, "vole"))
}

func TestAFailedSyncKeepsTheCache(t *testing.T) {
	remote := repository(t, pages{"a.md": "# Otters\n"})
	tree := subscriber(t, remote, pages{known + "own.md": "# Voles\n"})
	_, err := tree.Sync(t.Context())
	require.NoError(t, err)
	pages{"a.md": "# Beavers\n", "own.md": "# Other voles\n"}.writeTo(t, remote)
	commit(t, remote)
	unwritable := repository(t, nil)
	blob := git(t, unwritable, "# Long\n", "hash-object", "-w", "--stdin")
	setTree(t, unwritable, "100644 blob "+blob+"\t"+strings.Repeat("n", 300)+".md\n")

	for cause, m := range map[string]manifest.Manifest{
		"is unchanged":         {CentralRepo: filepath.Join(remote, "missing")},
		"name too long":        {CentralRepo: unwritable},
		"own.md differs":       {CentralRepo: remote, CentralConflict: "fail"},
		"use project-wins":     {CentralRepo: remote, CentralConflict: "merge"},
		"use read-only":        {CentralRepo: remote, CentralMode: "write"},
		"outside the working":  {CentralRepo: remote, CentralDir: "../elsewhere"},
		"would replace":        {CentralRepo: remote, CentralDir: "lattice"},
		"would replace lattic": {CentralRepo: remote, CentralDir: "."},
	} {
		_, err := Worktree{Root: tree.Root, Manifest: &m}.Sync(t.Context())
		assert.ErrorContains(t, err, cause)
		assert.Equal(t, []string{central + "a.md"}, found(t, tree, "otter"), cause)
		assert.Empty(t, git(t, tree.Root, "", "status", "--porcelain"), cause)
	}
}

func setTree(t *testing.T, dir, listing string) {
	git(t, dir, "", "update-ref", "HEAD", git(t, dir, "", "commit-tree", "-m", "Odd", git(t, dir, listing, "mktree")))
}

func TestSyncWritesNothingOutsideItsCache(t *testing.T) {
	outside, remote := t.TempDir(), repository(t, nil)
	page, link := git(t, remote, "# Page\n", "hash-object", "-w", "--stdin"), git(t, remote, outside, "hash-object", "-w", "--stdin")
	folder := git(t, remote, "100644 blob "+page+"\tup.md\n", "mktree")
	setTree(t, remote, "040000 tree "+folder+"\t..\n120000 blob "+link+"\tlink.md\n100644 blob "+page+"\tfine.md\n")
	tree := subscriber(t, remote, pages{"src/main.go": "package main\n"})
	synced, err := tree.Sync(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"../up.md", "link.md"}, synced.Skipped)
	assert.Equal(t, []string{central + ".gitignore", central + "fine.md"}, Folder(tree.Root).Under("lattice"))

	require.NoError(t, os.Symlink(outside, filepath.Join(tree.Root, "shared")))
	for dir, cause := range map[string]string{"shared/kb": "through the link shared", "src": "no sync wrote", ".git/kb": "outside"} {
		tree.Manifest.CentralDir = dir
		_, err = tree.Sync(t.Context())
		assert.ErrorContains(t, err, cause)
	}
	assert.Empty(t, Folder(outside).Under("."))
	assert.FileExists(t, filepath.Join(tree.Root, "src/main.go"))
}
