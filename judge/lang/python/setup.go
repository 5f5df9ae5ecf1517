package python

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"lattice/judge/lang"
	"lattice/judge/lazy"
)

// createEnvironment uses an interpreter that has pytest, if there is one.
// -I keeps the checkout's own modules from standing in for venv and pip.
const createEnvironment = `set -e
python=python3
for candidate in /usr/bin/python3 python3; do
	if "$candidate" -I -c 'import pytest' 2>/dev/null; then python=$candidate; fi
done
"$python" -I -m venv --system-site-packages --without-pip .venv
if .venv/bin/python -I -c 'import pip' 2>/dev/null || .venv/bin/python -I -m ensurepip --default-pip >/dev/null 2>&1; then
	pip=(.venv/bin/python -I -m pip)
else
	pip=(python3 -I -m pip --python .venv/bin/python)
fi
install() {
	"${pip[@]}" install --disable-pip-version-check --only-binary :all: "$@" ||
		"${pip[@]}" install --disable-pip-version-check --prefer-binary "$@"
}
`

// linkPytest makes the system's pytest, whose own script would not see the
// environment, start in it.
const linkPytest = `if [ ! -e .venv/bin/pytest ]; then
	cat >.venv/bin/pytest <<'END'
#!/bin/sh
'''exec' "$(dirname "$0")/python" "$0" "$@"
' '''
import pytest
raise SystemExit(pytest.console_main())
END
	chmod +x .venv/bin/pytest
fi`

var (
	// forTests are the usual names of the extras and groups that tests need.
	forTests = []string{"dev", "lint", "test", "testing", "tests"}

	requirementsFile = lazy.Regexp(`^(?:([^/]+)/)??(?:requirements(?:[-_./](?:base|dev|lint|tests?|testing))?|` +
		`(?:dev|tests?)[-_]requirements)\.txt$`)
	requirement = lazy.Regexp(`^\s*([\w.-]*)\s*(?:\[([^\]]*)\])?`)
)

// setups installs what the root and the folders directly below it require into one environment.
func setups(src lang.Source) []lang.Setup {
	var script strings.Builder
	var files []string
	for _, file := range src.Paths() {
		switch {
		case lang.Incidental(file):
		case requirementsFile().MatchString(file) && listsSomething(src, file):
			files = append(files, "-r", "./"+file)
		case path.Base(file) == "pyproject.toml" && strings.Count(file, "/") <= 1:
			script.WriteString(installProject(src, file))
		}
	}
	if script.Len() == 0 && files == nil {
		return nil
	}
	// Requirement files come first, since they pin what a project leaves open.
	return []lang.Setup{{Script: createEnvironment + install(files...) + script.String() + linkPytest, Installs: ".venv", Bin: ".venv/bin", Ambient: true}}
}

func install(arguments ...string) string {
	if len(arguments) == 0 {
		return ""
	}
	line := "install"
	for _, argument := range arguments {
		line += " " + lang.Quote(argument)
	}
	return line + "\n"
}

func read(src lang.Source, file string) []byte {
	content, _ := src.Read(file) // A file that cannot be read lists nothing.
	return bytes.TrimPrefix(content, []byte("\ufeff"))
}

func listsSomething(src lang.Source, file string) bool {
	for line := range bytes.Lines(read(src, file)) {
		if line = bytes.TrimSpace(line); len(line) > 0 && line[0] != '#' {
			return true
		}
	}
	return false
}

type pyproject struct {
	Project struct {
		Name         string
		Dynamic      []string
		Dependencies []string
		Extras       map[string][]string `toml:"optional-dependencies"`
	}
	// Groups holds requirements, and tables that include another group.
	Groups map[string][]any `toml:"dependency-groups"`
	Tool   struct {
		Poetry struct{ Dependencies *struct{} }
	}
}

// installProject builds the project only when its dependencies cannot be read from the file.
func installProject(src lang.Source, file string) string {
	folder := path.Dir(file)
	var p pyproject
	if toml.Unmarshal(read(src, file), &p) != nil {
		return install("-e", "./"+folder) // pip says what is wrong.
	}
	script := ""
	if requirements := p.requirements(); len(requirements) > 0 {
		script = install(append([]string{"--"}, requirements...)...)
	}
	if slices.Contains(p.Project.Dynamic, "dependencies") || p.Tool.Poetry.Dependencies != nil {
		return script + install("-e", "./"+folder)
	}
	sources := path.Join(folder, "src")
	if !slices.ContainsFunc(src.Paths(), func(file string) bool { return strings.HasPrefix(file, sources+"/") && path.Ext(file) == ".py" }) {
		if sources = folder; script == "" {
			return ""
		}
	}
	if p.Project.Name == "" || strings.ContainsAny(sources, "\r\n") {
		return script
	}
	// This is what an editable install would do, without running its build.
	return script + `for site in .venv/lib/python3*/site-packages; do printf '%s\n' ` +
		lang.Quote("../../../../"+sources) + ` >>"$site/checkout.pth"; done` + "\n"
}

func (p *pyproject) requirements() []string {
	extras, groups := maps.Clone(p.Project.Extras), maps.Clone(p.Groups)
	canonical := strings.NewReplacer("_", "-", ".", "-")
	var found []string
	var add func(requirements ...string)
	var addGroup func(name string)
	addExtra := func(name string) {
		requirements := extras[name]
		delete(extras, name)
		add(requirements...)
	}
	add = func(requirements ...string) {
		for _, text := range requirements {
			// A project names itself to include its other extras.
			match := requirement().FindStringSubmatch(text)
			if !strings.EqualFold(canonical.Replace(match[1]), canonical.Replace(p.Project.Name)) {
				found = append(found, text)
				continue
			}
			for extra := range strings.SplitSeq(match[2], ",") {
				addExtra(strings.TrimSpace(extra))
			}
		}
	}
	addGroup = func(name string) {
		entries := groups[name]
		delete(groups, name)
		for _, entry := range entries {
			switch entry := entry.(type) {
			case string:
				add(entry)
			case map[string]any:
				included, _ := entry["include-group"].(string)
				addGroup(included)
			}
		}
	}
	add(p.Project.Dependencies...)
	for _, name := range forTests {
		addExtra(name)
		addGroup(name)
	}
	return found
}
