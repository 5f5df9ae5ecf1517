package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestATaskIsWordsOrAFile(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("task.txt", []byte("\ufeff退款\r\n"), 0o644))
	for task, want := range map[string]string{"task.txt": "退款\n", "edit task.txt": "edit task.txt", ".": "."} {
		text, err := taskText(task)
		require.NoError(t, err)
		assert.Equal(t, want, text)
	}
	_, err := taskText("missing.md")
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func TestContextPathsStartAtTheRepositorysTop(t *testing.T) {
	root := t.TempDir()
	require.NoError(t, os.MkdirAll(filepath.Join(root, ".git"), 0o755))
	require.NoError(t, os.MkdirAll(filepath.Join(root, "api"), 0o755))
	t.Chdir(filepath.Join(root, "api"))
	require.NoError(t, os.WriteFile("a.go", nil, 0o644))
	tree, err := worktreeHere()
	require.NoError(t, err)
	assert.Equal(t, "api/a.go", fromTop(tree.Root, "a.go"))
	assert.Equal(t, "web/new.go", fromTop(tree.Root, "web/new.go"))
}
