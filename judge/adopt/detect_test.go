package adopt_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge"
	"lattice/judge/adopt"
	"lattice/judge/judgetest"
	"lattice/judge/workspace"
)

func TestMain(m *testing.M) {
	judge.Helper()
	os.Exit(m.Run())
}

func repoOf(t *testing.T, archive string) *judgetest.Repo {
	r := judgetest.NewRepo(t)
	for _, file := range txtar.Parse([]byte(archive)).Files {
		r.Write(file.Name, string(file.Data))
	}
	return r
}

func initialise(t *testing.T, r *judgetest.Repo) (*adopt.Adoption, error) {
	local, err := workspace.OpenLocal(t.Context(), r.Dir)
	require.NoError(t, err)
	defer local.Close()
	return adopt.Init(t.Context(), local)
}

func mustInit(t *testing.T, r *judgetest.Repo) *adopt.Adoption {
	adoption, err := initialise(t, r)
	require.NoError(t, err)
	return adoption
}

// withOnly leaves some programs on the PATH, so that a result does not depend on what else the machine has.
func withOnly(t *testing.T, programs ...string) {
	bin := t.TempDir()
	for _, program := range programs {
		installed, err := exec.LookPath(program)
		require.NoError(t, err, "run make test")
		require.NoError(t, os.Symlink(installed, filepath.Join(bin, program)))
	}
	t.Setenv("PATH", bin)
}

// Each case in the file opens with the projects that init should find in it.
func TestDetection(t *testing.T) {
	withOnly(t, "git", "go", "make", "node", "npm", "npx", "python3", "pytest")
	content, err := os.ReadFile("testdata/detection.txt")
	require.NoError(t, err)
	for _, c := range strings.Split(string(content), "== ")[1:] {
		name, archive, _ := strings.Cut(c, "\n")
		t.Run(name, func(t *testing.T) {
			adoption := mustInit(t, repoOf(t, archive))
			var found strings.Builder
			for _, p := range adoption.Projects {
				fmt.Fprintf(&found, "%s %s: %s | %s | %s\n", p.Name, p.Kind(), p.Build, p.Lint, p.Test)
			}
			assert.Equal(t, strings.Fields(string(txtar.Parse([]byte(archive)).Comment)), strings.Fields(found.String()))
			for _, problem := range adoption.Problems {
				assert.Equal(t, "commands", problem.Name, problem.Message)
			}
		})
	}
}
