package main

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"lattice/judge/judgetest"
)

// TestWorkflow takes a spec from its template to verified, in the sample library.
func TestWorkflow(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/workflow",
		Setup: func(env *testscript.Env) error {
			r := judgetest.Library(t)
			r.Write("lattice/.gitignore", "/state/\n")
			r.Branch()
			env.Cd = r.Dir
			env.Setenv("LATTICE_CACHE_DIR", env.WorkDir+"/cache")
			env.Setenv("LATTICE_HISTORY", "off")
			env.Setenv("HOME", env.WorkDir)
			return os.WriteFile(env.WorkDir+"/.gitconfig", []byte("[user]\nname = author\nemail = author@example.com\n"), 0o600)
		},
	})
}
