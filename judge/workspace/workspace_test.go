package workspace_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/judgetest"
	"lattice/judge/workspace"
)

func open(t *testing.T, r *judgetest.Repo) *workspace.Local {
	t.Helper()
	local, err := workspace.OpenLocal(t.Context(), r.Dir)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, local.Close()) })
	return local
}

func TestTreeAndDiffKeepOddNames(t *testing.T) {
	const odd = "dir/a\tb\n\"c\" 中文.txt"
	r := judgetest.NewRepo(t)
	r.Write("old.txt", strings.Repeat("line\n", 20))
	r.Write("dir.txt", "")
	base := r.Commit("Start")
	r.Git("mv", "old.txt", "dir0")
	r.Write(odd, "one\ntwo\n")
	require.NoError(t, os.Symlink("/etc/hostname", filepath.Join(r.Dir, "link")))
	head := r.Commit("Change")
	local := open(t, r)

	tree, err := local.Tree(t.Context(), head)
	require.NoError(t, err)
	assert.Equal(t, []string{odd}, tree.Under("dir"))
	content, err := tree.Read(odd)
	require.NoError(t, err)
	assert.Equal(t, "one\ntwo\n", string(content))
	_, err = tree.Read("link")
	assert.ErrorIs(t, err, os.ErrNotExist, "a link is never followed")

	changes, err := local.Diff(t.Context(), base, head)
	require.NoError(t, err)
	assert.ElementsMatch(t, []workspace.FileChange{
		{OldPath: "old.txt", Path: "dir0"}, {OldPath: odd, Path: odd, Lines: 2}, {OldPath: "link", Path: "link", Lines: 1},
	}, changes)
}

func TestACommitOfBillionsOfFilesIsRefused(t *testing.T) {
	r := judgetest.NewRepo(t)
	r.Write("f", strings.Repeat("x", 1<<20))
	r.Commit("Start")
	tree := r.Git("rev-parse", "HEAD^{tree}")
	for range 10 {
		var entries strings.Builder
		for i := range 10 {
			fmt.Fprintf(&entries, "040000 tree %s\td%d\n", tree, i)
		}
		mktree := exec.Command("git", "-C", r.Dir, "mktree")
		mktree.Stdin = strings.NewReader(entries.String())
		id, err := mktree.Output()
		require.NoError(t, err)
		tree = strings.TrimSpace(string(id))
	}
	_, err := open(t, r).Tree(t.Context(), r.Git("commit-tree", "-m", "Grow", tree))
	require.ErrorIs(t, err, workspace.ErrTooLarge)
	// Ten thousand files are within the count, and ten gibibytes are over the size.
	assert.ErrorIs(t, open(t, r).CheckSize(t.Context(), r.Git("commit-tree", "-m", "Grow", tree+":d0/d0/d0/d0/d0/d0")), workspace.ErrTooLarge)
}

func TestASelfContainedCheckoutHoldsOnlyItsOwnChange(t *testing.T) {
	r := judgetest.NewRepo(t)
	r.Write("a", "first")
	older := r.Commit("Start")
	r.Write("a", "second")
	base := r.Commit("Go on")
	r.Git("switch", "--quiet", "--create", "other")
	r.Write("b", "another pull request")
	other := r.Commit("Other")
	r.Git("switch", "--quiet", "--create", "pr", "main")
	r.Write("c", "ours")
	head := r.Commit("Ours")

	mirrorDir := filepath.Join(t.TempDir(), "with:colon")
	mirror, err := workspace.OpenMirror(t.Context(), mirrorDir)
	require.NoError(t, err)
	defer mirror.Close()
	tip, err := mirror.Fetch(t.Context(), workspace.Remote{URL: "file://" + r.Dir}, "main", head, other)
	require.NoError(t, err)
	assert.Equal(t, base, tip)

	dir := filepath.Join(t.TempDir(), "checkout")
	tree, err := mirror.Tree(t.Context(), head)
	require.NoError(t, err)
	require.NoError(t, mirror.Checkout(t.Context(), workspace.Checkout{Dir: dir, Tree: tree, MergeBase: base, BaseRef: "main", SelfContained: true}))
	require.NoError(t, workspace.RemoveAll(mirrorDir))
	assert.Equal(t, "c", r.Git("-C", dir, "diff", "--name-only", "origin/main...HEAD"))
	assert.Empty(t, r.Git("-C", dir, "status", "--porcelain"))
	objects := r.Git("-C", dir, "cat-file", "--batch-all-objects", "--batch-check")
	assert.NotContains(t, objects, other)
	assert.NotContains(t, objects, older)
}

func TestFetchTakesOnlyCommitIDs(t *testing.T) {
	mirror, err := workspace.OpenMirror(t.Context(), t.TempDir())
	require.NoError(t, err)
	defer mirror.Close()
	_, err = mirror.Fetch(t.Context(), workspace.Remote{URL: "file://" + t.TempDir()}, "main", "+refs/*:refs/*")
	assert.ErrorContains(t, err, "not a commit id")
}

func TestDefaultBranch(t *testing.T) {
	r := judgetest.NewRepo(t)
	r.Commit("Start")
	expect := func(want string) {
		name, err := open(t, r).DefaultBranch(t.Context())
		require.NoError(t, err)
		assert.Equal(t, want, name)
	}
	expect("main")
	r.Git("update-ref", "refs/remotes/origin/develop", "HEAD")
	r.Git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/develop")
	expect("origin/develop")
}

func TestBorrowedWorkspacePackagesPointIntoTheCheckout(t *testing.T) {
	user, checkout := judgetest.NewRepo(t), judgetest.NewRepo(t)
	user.Write("packages/core/index.js", "the user's")
	user.Write("node_modules/@org/tool/index.js", "installed")
	require.NoError(t, os.Symlink("../../packages/core", filepath.Join(user.Dir, "node_modules/@org/core")))
	checkout.Write("packages/core/index.js", "the checkout's")

	require.NoError(t, workspace.Borrow(filepath.Join(user.Dir, "node_modules"), filepath.Join(checkout.Dir, "node_modules")))
	assert.Equal(t, "the checkout's", checkout.Read("node_modules/@org/core/index.js"))
	assert.Equal(t, "installed", checkout.Read("node_modules/@org/tool/index.js"))
}

func TestReadingAheadGivesWhatReadingDoes(t *testing.T) {
	r := judgetest.NewRepo(t)
	for i := range 200 {
		r.Write(fmt.Sprintf("f%03d", i), fmt.Sprint(i%150))
	}
	r.Write("f070", strings.Repeat("x", 5<<20))
	r.Write("f130", strings.Repeat("x", 33<<20))
	repo := open(t, r)
	tree, err := repo.Tree(t.Context(), r.Commit("Start"))
	require.NoError(t, err)
	backwards := slices.Clone(tree.Paths())
	slices.Reverse(backwards)
	for _, order := range [][]string{slices.Concat(tree.Paths(), []string{"f000", "absent"}), backwards} {
		read := tree.ReadAhead(tree.Paths())
		for _, file := range order {
			want, wantErr := tree.Read(file)
			got, err := read(file)
			require.Equal(t, wantErr, err, file)
			require.True(t, bytes.Equal(want, got), file)
		}
	}
	_, err = tree.Read("f130")
	require.ErrorIs(t, err, workspace.ErrTooLarge)
	assert.False(t, repo.ReadFailed())
}
