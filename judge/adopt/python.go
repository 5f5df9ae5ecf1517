package adopt

import (
	"os/exec"
	"path"
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/projects"
)

var pythonSettings = []string{
	"pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "Pipfile", "requirements.txt",
	"requirements-dev.txt", "requirements_dev.txt", "dev-requirements.txt", "requirements-test.txt", "requirements/dev.txt", "requirements/test.txt",
}

func (t toolbox) pythonProjects() []*Project {
	tests := slices.DeleteFunc(t.testFiles(".py"), func(file string) bool {
		declared, _ := t.Parser.Tests(t.Tree, file)
		return len(declared) == 0
	})
	dirs := t.folders("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile", "manage.py", "pytest.ini")
	// Tests that no folder claims are a project all the same.
	if !slices.Contains(dirs, ".") && slices.ContainsFunc(own(tests, ".", dirs), func(file string) bool { return !lang.Incidental(file) }) {
		dirs = append([]string{"."}, dirs...)
	}
	var found []*Project
	for _, dir := range dirs {
		p := &Project{Dir: dir, Language: "python"}
		if files := own(tests, dir, dirs); len(files) > 0 {
			p.Test = t.pythonTest(p, files, slices.DeleteFunc(slices.Clone(dirs), func(inner string) bool {
				return inner == dir || !p.holds(inner) || len(own(tests, inner, dirs)) == 0
			}))
		} else if !slices.ContainsFunc(own(t.Under(dir), dir, dirs), func(file string) bool { return path.Ext(file) == ".py" }) || len(tests) > 0 && dir == "." {
			continue
		} else {
			p.Build = t.python(p) + " -m compileall -q ."
		}
		if t.hasAny(dir, "ruff.toml", ".ruff.toml") || t.mentions(dir, "[tool.ruff", "pyproject.toml") {
			p.Lint = t.first(p, "ruff check --no-fix .")
		} else if t.hasAny(dir, ".flake8") || t.mentions(dir, "[flake8]", "setup.cfg", "tox.ini") {
			p.Lint = t.first(p, "flake8 --extend-exclude .venv")
		}
		found = append(found, p)
	}
	return found
}

func (t toolbox) python(p *Project) string {
	if !t.has(p.Dir, "python3") && t.has(p.Dir, "python") {
		return "python"
	}
	return "python3"
}

// imports asks the machine's own interpreter, away from the repository and its modules.
func imports(python, module string) bool {
	probe := exec.Command(python, "-E", "-c", "import "+module)
	probe.Dir = "/"
	return probe.Run() == nil
}

// pythonTest puts the checkout first on Python's path. The project then need not
// be installed, and an installed copy is not tested in its place.
func (t toolbox) pythonTest(p *Project, tests, nested []string) string {
	sources := "."
	if src := path.Join(p.Dir, "src"); len(t.Under(src)) > 0 {
		sources = "src:."
	}
	below := func(file string) string { return strings.TrimPrefix(file, p.Dir+"/") }
	switch {
	case t.usesPytest(p, tests):
		command := "PYTHONPATH=" + sources + " pytest"
		if !t.has(p.Dir, "pytest") && imports(t.python(p), "pytest") {
			command = "PYTHONPATH=" + sources + " " + t.python(p) + " -m pytest"
		}
		for _, dir := range nested {
			command += " --ignore " + lang.Quote(below(dir))
		}
		return command
	case t.hasAny(p.Dir, "manage.py"):
		return t.python(p) + " manage.py test"
	}
	// Discovery enters only packages, so it must start in the first folder that is none.
	command, start := t.python(p)+" -m unittest discover", path.Dir(tests[0])
	for start != p.Dir && t.hasAny(start, "__init__.py") {
		start = path.Dir(start)
	}
	for slices.ContainsFunc(tests, func(file string) bool { return !(&Project{Dir: start}).holds(file) }) {
		start = path.Dir(start)
	}
	if start != p.Dir {
		command += " -s " + lang.Quote(below(start))
	}
	if !slices.ContainsFunc(tests, func(file string) bool { return strings.HasPrefix(path.Base(file), "test") }) {
		command += " -p '*_test.py'"
	}
	if sources != "." {
		command = "PYTHONPATH=" + sources + " " + command
	}
	return command
}

func (t toolbox) usesPytest(p *Project, tests []string) bool {
	return t.hasAny(p.Dir, "pytest.ini", "conftest.py", "tests/conftest.py") || t.mentions(p.Dir, "pytest", pythonSettings...) ||
		slices.ContainsFunc(tests, func(file string) bool {
			declared, _ := t.Parser.Tests(t.Tree, file)
			text := string(projects.Content(t.Tree, file))
			// Only pytest runs a test that is a function, or in a class with no base.
			return strings.Contains(text, "import pytest") || slices.ContainsFunc(declared, func(test *lang.Test) bool {
				return test.Parent == nil && (!test.Group || strings.Contains(text, "class "+test.Name+":") && !t.hasAny(p.Dir, "manage.py") && !strings.Contains(text, "unittest"))
			})
		})
}
