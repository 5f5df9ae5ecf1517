package checkpoint_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/checkpoint"
	"lattice/judge/judgetest"
)

const shared = "one\n.\n.\n.\ntwo\n.\n.\n.\nthree\n"

type desk struct {
	*judgetest.Repo
	t *testing.T
}

func newDesk(t *testing.T) desk {
	t.Helper()
	t.Parallel()
	repo := judgetest.NewRepo(t)
	repo.Write("shared.txt", shared)
	repo.Write("old.txt", "old\n")
	repo.Write(".gitignore", "*.secret\n")
	repo.Branch()
	return desk{repo, t}
}

func (d desk) begin(spec, task string) {
	require.NoError(d.t, checkpoint.Begin(d.t.Context(), d.Dir, spec, task))
}

func (d desk) save(spec, task string) checkpoint.Checkpoint {
	saved, err := checkpoint.Save(d.t.Context(), d.Dir, spec, task)
	require.NoError(d.t, err)
	return saved
}

func (d desk) try(spec, task string) (checkpoint.Undone, error) {
	return checkpoint.Rollback(d.t.Context(), d.Dir, checkpoint.Request{Spec: spec, Task: task, Spared: []string{"specs"}})
}

func (d desk) rollback(spec, task string) checkpoint.Undone {
	undone, err := d.try(spec, task)
	require.NoError(d.t, err)
	return undone
}

func TestRollbackKeepsOtherSpecsAndDirtyFiles(t *testing.T) {
	d := newDesk(t)
	d.Replace("shared.txt", "one", "fines")
	d.Write("fine s/首.sh", "#!/bin/sh\n")
	d.Remove("old.txt")
	d.Write("specs/fines/plan.md", "- [x] T1\n")
	d.Write("key.secret", "key")
	saved := d.save("fines", "T1")
	assert.Equal(t, "refs/lattice/checkpoints/fines/T1", saved.Ref)
	assert.NotContains(t, d.Git("ls-tree", "-r", saved.Ref), "secret")
	d.Commit("Fines")
	d.Replace("shared.txt", "two", "loans")
	d.save("loans", "T1")
	d.Write("fees.txt", "fees\n")
	d.save("fines", "T2")

	d.Write("staged.txt", "staged\n")
	d.Git("add", "staged.txt")
	d.Write("staged.txt", "then edited\n")
	d.Replace("shared.txt", "three", "dirty")
	d.Write("fine s/notes.txt", "untracked\n")
	index, head := d.Git("ls-files", "--stage"), d.Git("rev-parse", "HEAD")

	undone := d.rollback("fines", "")
	assert.Equal(t, []string{"T2", "T1"}, undone.Tasks)
	assert.Equal(t, []string{"fees.txt", "fine s/首.sh", "old.txt", "shared.txt"}, undone.Files)
	assert.Equal(t, strings.NewReplacer("two", "loans", "three", "dirty").Replace(shared), d.Read("shared.txt"))
	for file, content := range map[string]string{
		"old.txt": "old\n", "staged.txt": "then edited\n", "fine s/notes.txt": "untracked\n", "key.secret": "key", "specs/fines/plan.md": "- [x] T1\n",
	} {
		assert.Equal(t, content, d.Read(file))
	}
	assert.NoFileExists(t, filepath.Join(d.Dir, "fees.txt"))
	assert.Equal(t, index, d.Git("ls-files", "--stage"))
	assert.Equal(t, head, d.Git("rev-parse", "HEAD"))

	d.Git("gc", "--quiet", "--prune=now")
	assert.Equal(t, "fees", d.Git("show", undone.Saved+":fees.txt"))
	assert.Contains(t, d.Git("show", undone.Saved+":shared.txt"), "dirty")
	assert.Empty(t, d.rollback("fines", "").Tasks)

	d.Write("fees.txt", "again\n")
	d.save("fines", "T1")
	assert.Equal(t, []string{"fees.txt"}, d.rollback("fines", "T1").Files, "the rollback is not the next task's work")
}

func TestAConflictChangesNothing(t *testing.T) {
	for name, test := range map[string]struct {
		later func(desk)
		file  string
	}{
		"the same line is edited":     {func(d desk) { d.Replace("shared.txt", "fines", "dirty") }, "shared.txt"},
		"a file that it added is too": {func(d desk) { d.Append("new.txt", "dirty\n") }, "new.txt"},
		"an ignored file is in the way": {func(d desk) {
			d.Write(".git/info/exclude", "old.txt\n")
			d.Write("old.txt", "precious\n")
		}, "old.txt"},
		"an ignored folder is": {func(d desk) { d.Write("old.txt/a.secret", "precious\n") }, "old.txt/a.secret"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.Replace("shared.txt", "one", "fines")
			d.Write("new.txt", "new\n")
			d.Remove("old.txt")
			d.save("fines", "T1")
			d.Commit("Fines")
			d.Write("second.txt", "second\n")
			d.save("fines", "T2")
			test.later(d)
			content, status, refs := d.Read(test.file), d.Git("status", "--porcelain", "--ignored"), d.Git("for-each-ref")

			_, err := d.try("fines", "")
			var conflict checkpoint.ConflictError
			require.ErrorAs(t, err, &conflict)
			assert.Equal(t, []string{test.file}, conflict.Files)
			assert.Equal(t, content, d.Read(test.file))
			assert.Equal(t, status, d.Git("status", "--porcelain", "--ignored"))
			assert.Equal(t, refs, d.Git("for-each-ref"))
		})
	}
}

func TestAnEditThatGitWasToldToOverlookSurvives(t *testing.T) {
	d := newDesk(t)
	d.Replace("shared.txt", "one", "fines")
	d.Write("a.txt", "a\n")
	d.save("fines", "T1")
	d.Commit("Fines")
	d.Git("update-index", "--assume-unchanged", "shared.txt")
	d.Write("shared.txt", "precious\n")
	_, err := d.try("fines", "T1")
	require.ErrorContains(t, err, "shared.txt")
	assert.Equal(t, "precious\n", d.Read("shared.txt"))
	assert.Equal(t, "a\n", d.Read("a.txt"))
}

func TestATaskOwnsOnlyItsOwnChange(t *testing.T) {
	d := newDesk(t)
	d.Write("earlier.txt", "from before the task\n")
	d.Write("token.env", "soon ignored\n")
	d.begin("fines", "T1")
	d.Write("fines.txt", "fines\n")
	d.Append(".gitignore", "*.env\n")
	d.begin("fines", "T1")

	d.begin("loans", "T1")
	d.Write("loans.txt", "loans\n")
	d.save("loans", "T1")
	d.Commit("Work")

	d.Git("switch", "--quiet", "main")
	d.Write("upstream.txt", "upstream\n")
	d.Git("add", "upstream.txt")
	d.Git("commit", "--quiet", "-m", "Upstream")
	d.Git("switch", "--quiet", "pr")
	d.Git("merge", "--quiet", "--no-edit", "main")
	d.save("fines", "T1")
	d.Write("second-round.txt", "more\n")
	saved := d.save("fines", "T1")

	assert.NotContains(t, d.Git("ls-tree", "-r", saved.Ref+"~1"), "token.env")
	assert.Equal(t, []string{".gitignore", "fines.txt", "second-round.txt"}, d.rollback("fines", "T1").Files)
}

func TestAnotherWorktreeLeavesACheckpointThatItDoesNotHold(t *testing.T) {
	d := newDesk(t)
	other := filepath.Join(t.TempDir(), "other")
	d.Git("worktree", "add", "--quiet", "-b", "other", other)
	d.Replace("shared.txt", "one", "fines")
	d.save("fines", "T1")

	request := checkpoint.Request{Spec: "fines", Task: "T1"}
	undone, err := checkpoint.Rollback(t.Context(), other, request)
	require.NoError(t, err)
	assert.Empty(t, undone.Tasks)

	d.Commit("Fines")
	d.Git("-C", other, "merge", "--quiet", "pr")
	undone, err = checkpoint.Rollback(t.Context(), other, request)
	require.NoError(t, err)
	assert.Equal(t, []string{"T1"}, undone.Tasks)
	content, err := os.ReadFile(filepath.Join(other, "shared.txt"))
	require.NoError(t, err)
	assert.Equal(t, shared, string(content))
}

func TestTheLastTwentyAreKept(t *testing.T) {
	d := newDesk(t)
	const spec = "v1..2 罚款.lock"
	for i := range checkpoint.Kept + 1 {
		d.save(spec, fmt.Sprint("T", i+1))
	}
	kept, err := checkpoint.List(t.Context(), d.Dir)
	require.NoError(t, err)
	require.Len(t, kept, 20)
	assert.Equal(t, []string{spec, "T2", "T21"}, []string{kept[0].Spec, kept[0].Task, kept[19].Task})
}

func TestTasksCompletedTogetherAreUndoneTogether(t *testing.T) {
	d := newDesk(t)
	d.begin("fines", "T2")
	d.Write("second.txt", "second\n")
	d.begin("fines", "T1")
	d.Write("first.txt", "first\n")
	_, err := checkpoint.Save(t.Context(), d.Dir, "fines", "T1", "T2")
	require.NoError(t, err)
	undone := d.rollback("fines", "T2")
	assert.Equal(t, []string{"T1", "T2"}, undone.Tasks)
	assert.Equal(t, []string{"first.txt", "second.txt"}, undone.Files)
}

func TestWorkFromAnotherWorktreeIsNotTheTasks(t *testing.T) {
	d := newDesk(t)
	other := desk{&judgetest.Repo{}, t}
	*other.Repo = *d.Repo
	other.Dir = filepath.Join(t.TempDir(), "other")
	d.Git("worktree", "add", "--quiet", "-b", "other", other.Dir)
	d.begin("fines", "T1")
	other.Replace("shared.txt", "one", "loans")
	other.save("loans", "T1")
	other.Commit("Loans")
	other.Write("unmerged.txt", "later\n")
	other.save("loans", "T2")

	d.Git("merge", "--quiet", "other")
	d.Write("fines.txt", "fines\n")
	d.save("fines", "T1")
	assert.Equal(t, []string{"fines.txt"}, d.rollback("fines", "T1").Files)
	assert.Equal(t, []string{"shared.txt"}, d.rollback("loans", "").Files)
}

func TestOnTheDefaultBranchATaskOwnsItsAuthorsCommits(t *testing.T) {
	d := newDesk(t)
	d.Git("config", "user.name", "author")
	d.Git("config", "user.email", "author@example.com")
	colleague := func(file string) {
		d.Write(file, file)
		d.Git("add", file)
		d.Git("commit", "--quiet", "--author", "colleague <colleague@example.com>", "-m", file)
	}
	colleague("merged.txt")
	d.Git("switch", "--quiet", "main")
	require.NoError(t, checkpoint.Mark(t.Context(), d.Dir, "fines"))
	colleague("first.txt")
	colleague("second.txt")
	d.Write("fines.txt", "fines\n")
	d.Commit("Fines")
	d.Git("merge", "--quiet", "--no-edit", "pr")
	d.save("fines", "T1")
	assert.Equal(t, []string{"fines.txt"}, d.rollback("fines", "T1").Files)
}
