package python

import (
	_ "embed" // For the code that runs inside Python.
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"lattice/judge/lang"
	"lattice/judge/lang/python/pyproof"
)

var (
	//go:embed lattice_pytest.py
	plugin string
	//go:embed lattice_boot.py
	boot string
	//go:embed lattice_results.py
	results string
	//go:embed lattice_unittest.py
	unittest string
	//go:embed lattice_watch.py
	watch string
	//go:embed sitecustomize.py
	siteCustomize string
)

// plan is what the plugin is told.
type plan struct {
	Only []selection
}

// selection is the test functions of one name in a file, or all when Name is empty.
type selection struct {
	File, Name string
}

// prepare offers the plugin as an installed one, which pytest loads when it is
// on sys.path and does not miss when it is not. Commands often set their own
// PYTHONPATH, so it is put on sys.path in three more ways. Each of the four also
// starts the watch for unittest, which has no plugins.
func prepare(run *lang.Run) error {
	var p plan
	for _, outcome := range run.Only {
		only := selection{File: path.Join(run.Checkout, outcome.File)}
		if outcome.Test != nil && !outcome.Test.Group {
			only.Name = outcome.Test.Name
		}
		p.Only = append(p.Only, only)
	}
	if run.Experiment != nil {
		if err := pyproof.Prepare(run, "path", isTestCode); err != nil {
			return err
		}
	}
	run.Prepend("PYTHONPATH", run.Inside("path"), ":")
	return errors.Join(
		lang.WritePlan(run, p),
		run.Write("path/lattice_pytest.py", plugin),
		run.Write("path/lattice_boot.py", boot),
		run.Write("path/lattice_results.py", results),
		run.Write("path/lattice_unittest.py", unittest),
		run.Write("path/lattice_watch.py", watch),
		run.Write("path/sitecustomize.py", siteCustomize),
		run.Write("path/lattice_pytest-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: lattice-pytest\nVersion: 1\n"),
		run.Write("path/lattice_pytest-1.dist-info/entry_points.txt", "[pytest11]\nlattice_pytest = lattice_pytest\n"),
		addToUserSite(run),
		addToVirtualEnvironments(run),
		addToActiveEnvironment(run),
	)
}

// addToUserSite reaches every interpreter but those of isolated virtual environments.
func addToUserSite(run *lang.Run) error {
	run.Env["LATTICE_USER_BASE"], run.Env["PYTHONUSERBASE"] = run.Env["PYTHONUSERBASE"], run.Inside("user")
	const oldest, newest = 8, 20
	for minor := oldest; minor <= newest; minor++ {
		file := fmt.Sprintf("user/lib/python3.%d/site-packages/lattice.pth", minor)
		if err := run.Write(file, run.Inside("path")+"\nimport lattice_watch, lattice_boot\n"); err != nil {
			return err
		}
	}
	return nil
}

// addToVirtualEnvironments has the command's shell note the plugin's folder in
// those that lie inside the checkout. Python ignores the note once the folder is gone.
func addToVirtualEnvironments(run *lang.Run) error {
	const startWatch = `import sys; exec("try: import lattice_watch\nexcept ImportError: pass")`
	return run.OnStart(fmt.Sprintf(`shopt -s dotglob nullglob
for site in %[1]s/{*,*/*}/lib/python3*/site-packages; do
	if [[ -f $site/../../../pyvenv.cfg ]] && cd -P "$site" && [[ $PWD == %[1]s/* ]]; then
		rm -f lattice.pth && printf '%%s\n' %[2]s %[3]s >lattice.pth
	fi
done`, lang.Quote(run.Checkout), lang.Quote(run.Inside("path")), lang.Quote(startWatch)))
}

// addToActiveEnvironment reaches a virtual environment that is on PATH, even
// one of the user's own that must not be written to.
func addToActiveEnvironment(run *lang.Run) error {
	var errs []error
	for _, program := range []string{"pytest", "python", "python3"} {
		if _, err := os.Stat(filepath.Join(filepath.Dir(run.Find(program)), "pyvenv.cfg")); err == nil {
			errs = append(errs, run.Restore(program, "PYTHONPATH", run.Inside("path"), ":"))
		}
	}
	return errors.Join(errs...)
}
