// Package judgetest builds real git repositories for tests.
package judgetest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Repo is a repository in a temporary folder, on the branch main.
type Repo struct {
	Dir string
	t   testing.TB
}

// NewRepo makes an empty repository.
func NewRepo(t testing.TB) *Repo {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	r := &Repo{Dir: dir, t: t}
	r.Git("init", "--quiet", "--initial-branch=main", "--template=")
	return r
}

// Git runs git there, without the machine's configuration, and returns its output.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=author", "-c", "user.email=author@example.com"}, args...)...)
	cmd.Dir, cmd.Env = r.Dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	output, err := cmd.CombinedOutput()
	require.NoError(r.t, err, "git %v: %s", args, output)
	return strings.TrimSpace(string(output))
}

// Write creates or replaces a file. One that starts with #! is executable.
func (r *Repo) Write(file, content string) {
	r.t.Helper()
	path, mode := filepath.Join(r.Dir, file), os.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	require.NoError(r.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(r.t, os.WriteFile(path, []byte(content), mode))
}

// Read returns a file's content.
func (r *Repo) Read(file string) string {
	r.t.Helper()
	content, err := os.ReadFile(filepath.Join(r.Dir, file))
	require.NoError(r.t, err)
	return string(content)
}

// Append adds to the end of a file.
func (r *Repo) Append(file, content string) {
	r.t.Helper()
	r.Write(file, r.Read(file)+content)
}

// Replace replaces every occurrence of a text, which must be there.
func (r *Repo) Replace(file, old, replacement string) {
	r.t.Helper()
	content := r.Read(file)
	require.Contains(r.t, content, old)
	r.Write(file, strings.ReplaceAll(content, old, replacement))
}

// Remove deletes a file or folder, which must be there.
func (r *Repo) Remove(file string) {
	r.t.Helper()
	_, err := os.Lstat(filepath.Join(r.Dir, file))
	require.NoError(r.t, err)
	require.NoError(r.t, os.RemoveAll(filepath.Join(r.Dir, file)))
}

// Commit commits everything, and returns the commit's id.
func (r *Repo) Commit(message string) string {
	r.t.Helper()
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message", message)
	return r.Git("rev-parse", "HEAD")
}

// Branch commits what is there to main, and starts the branch pr.
func (r *Repo) Branch() {
	r.t.Helper()
	r.Commit("Land the base")
	r.Git("switch", "--quiet", "--create", "pr")
}
