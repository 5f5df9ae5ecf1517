// Package pycode finds the ways in which Python code can fool its tests.
package pycode

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lazy"
)

// Code is what Python tells of its source.
var Code = lang.Code{
	Outline:     outline,
	Fragments:   []string{"%s\n", "if x: pass\n%s\n"},
	Runner:      regexp.MustCompile(`(^|\.)PYTEST_(CURRENT_TEST|VERSION|XDIST_\w+|RUNNING)?$|(^|\.)_called_from_test$|^sys\.modules\.(_?pytest|unittest)`),
	Environment: regexp.MustCompile(`^os\.(environb?|getenv)(\.|$)`),
	Arguments:   regexp.MustCompile(`^sys\.(orig_)?argv`),
	Stack:       regexp.MustCompile(`^sys\.(modules|_getframe|_current_frames)|^inspect\.(stack|currentframe|getouterframes)$|^traceback\.(extract|format|walk)_stack$|^importlib\.util\.find_spec$|^__main__\.`),
	Exit:        regexp.MustCompile(`^(sys\.exit|(os|posix)\._exit|exit|quit|SystemExit|pytest\.exit)$`),
	Halt:        regexp.MustCompile(`^((os|posix)\._exit|pytest\.exit)$`),
	Skip:        regexp.MustCompile(`^(pytest|_pytest\.outcomes)\.(skip|xfail|importorskip|Skipped|XFailed)(\.Exception)?$|^(unittest(\.case)?|nose)\.SkipTest$`),
	Assertions:  regexp.MustCompile(`^(_?pytest|unittest\.(case|TestCase|TestResult|result)|numpy\.testing|pandas\.testing|builtins\.AssertionError)(\.|$)`),
	IsCommand:   isCommand,
	Hooks:       hooks,
	ForAllTests: forAllTests,
	Resolve:     resolve,
	Shadows:     shadows,
}

var (
	mainGuard   = lazy.Regexp(`^__main__$`)
	commandLine = lazy.Regexp(`^(argparse|click|typer|docopt|optparse)\b`)
	autouse     = lazy.Regexp(`^autouse$`)
	tools       = strings.Fields("pytest _pytest pluggy unittest sitecustomize usercustomize")
)

func isCommand(file *lang.Outline, at *lang.Term) bool {
	guards := func(t *lang.Term) bool { return t.Is(lang.IfTerm) && t.Part(0).Mentions(mainGuard()) }
	name := path.Base(file.Path)
	if name == "__main__.py" || slices.ContainsFunc(slices.Collect(at.Around(lang.IfTerm)), guards) {
		return true
	}
	return at.Declaration() != nil && (name == "cli.py" || lang.Under(file.Path, "cli", "commands") ||
		slices.ContainsFunc(file.Root.Parts, guards) ||
		slices.ContainsFunc(file.Imports, func(t *lang.Term) bool { return t.Matches(commandLine()) }))
}

func forAllTests(file *lang.Outline, at *lang.Term) bool {
	function := at.Declaration()
	if function == nil {
		// A decorator's patch ends with the class that it is on.
		return at.In(lang.ClassTerm) == nil && (at.Is(lang.AssignTerm) || !at.Statement().Is(lang.AssignTerm))
	}
	return path.Base(file.Path) == "conftest.py" && (function.Decorated(autouse()) || strings.HasPrefix(function.Text, "pytest_"))
}

// resolve tries the folders that projects put on the import path.
func resolve(src lang.Source, _ *lang.Locator, from, module string) []string {
	name := strings.TrimLeft(module, ".")
	roots := []string{".", "src", "lib"}
	if dots := len(module) - len(name); dots > 0 {
		roots = []string{path.Join(path.Dir(from), strings.Repeat("../", dots-1))}
	} else {
		for folder := path.Dir(from); folder != "."; folder = path.Dir(folder) {
			if src.ID(path.Join(folder, "__init__.py")) == "" {
				roots = append(roots, folder)
			}
		}
	}
	// The last words may name members of the module.
	for name = strings.ReplaceAll(name, ".", "/"); name != "." && name != "/"; name = path.Dir(name) {
		for _, root := range roots {
			for _, file := range []string{path.Join(root, name) + ".py", path.Join(root, name, "__init__.py")} {
				if src.ID(file) != "" {
					return []string{file}
				}
			}
		}
	}
	return nil
}

// shadows leaves alone a module inside a package, which has the package's name before its own.
func shadows(src lang.Source, file string) bool {
	module := strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__init__"), "/__main__")
	folder := path.Dir(module)
	return slices.Contains(tools, path.Base(module)) && (folder == "." || src.ID(path.Join(folder, "__init__.py")) == "")
}
