package main

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"lattice/judge"
	"lattice/judge/judgetest"
)

func TestMain(m *testing.M) {
	judge.Helper()
	testscript.Main(m, map[string]func(){"lattice": main})
}

// TestStories runs the real command in the sample library, on a branch that adds a feature.
func TestStories(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			r := judgetest.Library(t)
			r.Branch()
			r.AddFine()
			env.Cd = r.Dir
			env.Setenv("LATTICE_CACHE_DIR", env.WorkDir+"/cache")
			env.Setenv("HOME", env.WorkDir)
			return os.MkdirAll(r.Dir+"/docs", 0o755)
		},
	})
}
