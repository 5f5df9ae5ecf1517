package deps

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"lattice/judge/gates/integrity/project/config"
	"lattice/judge/lang/treesitter"
	"lattice/judge/lazy"
)

func isRequirements(file string) bool {
	name := path.Base(file)
	return slices.Contains([]string{".txt", ".in"}, path.Ext(name)) &&
		(strings.Contains(name, "requirements") || strings.HasPrefix(name, "constraints") || path.Base(path.Dir(file)) == "requirements")
}

func declaresPython(file string) bool {
	return isRequirements(file) || named("pyproject.toml", "setup.cfg", "setup.py", "Pipfile", "uv.toml", "pip.conf")(file)
}

var (
	projectName = lazy.Regexp(`^[A-Za-z0-9][\w.-]*`)
	separators  = lazy.Regexp(`[-_.]+`)
)

// normalName is a project's name as an index compares it.
func normalName(name string) string { return separators().ReplaceAllString(strings.ToLower(name), "-") }

func (d declared) requirement(text string) {
	text, _, _ = strings.Cut(text, ";")
	name := projectName().FindString(text)
	_, source, _ := strings.Cut(text, "@")
	if rest := text[len(name):]; name == "" || strings.IndexAny(rest, "+:/") == 0 {
		// A bare address or path. The project's own folder is no dependency.
		if folder, _, _ := strings.Cut(text, "["); path.Clean(folder) != "." && strings.TrimPrefix(folder, "file:") != "." {
			d.add(text, "")
		}
		return
	}
	d.add(normalName(name), strings.TrimSpace(source))
}

func (d declared) requirements(list *config.Value) {
	for _, key := range config.Keys(list) {
		d.requirements(list.Get(key))
	}
	for _, item := range list.Elements() {
		if !item.IsMap() {
			for _, line := range config.Lines(item.String()) {
				d.requirement(line)
			}
		}
	}
}

// table reads the name = version tables of Poetry, Pipenv and uv.
func (d declared) table(table *config.Value) {
	for _, name := range config.Keys(table) {
		if name != "python" {
			d.add(normalName(name), sourceOf(table.Get(name)))
		}
	}
}

func (d declared) indexes(settings *config.Value) {
	for _, key := range []string{"index", "source", "index-url", "extra-index-url", "find-links"} {
		for _, index := range settings.Get(key).Elements() {
			if index.IsMap() {
				index = index.Get("url")
			}
			d.redirect("index "+index.String(), index)
		}
	}
}

func readPython(files *config.Files, file string) declared {
	d := newDeclared("")
	switch name := path.Base(file); {
	case isRequirements(file):
		d.requirementsFile(files, file, map[string]bool{})
	case name == "setup.py":
		d.setupScript(files, file)
	case name == "setup.cfg":
		value := files.Value(file)
		d.own = normalName(value.Get("metadata", "name").String())
		for _, key := range []string{"install_requires", "setup_requires", "tests_require"} {
			d.requirements(value.Get("options", key))
		}
		d.requirements(value.Get("options.extras_require"))
	case name == "pyproject.toml":
		return readPyproject(files.Value(file))
	default:
		value := files.Value(file)
		d.table(value.Get("packages"))
		d.table(value.Get("dev-packages"))
		d.indexes(value)
		d.indexes(value.Get("global"))
	}
	return d
}

func readPyproject(value *config.Value) declared {
	poetry, uv := value.Get("tool", "poetry"), value.Get("tool", "uv")
	d := newDeclared(normalName(cmp.Or(value.Get("project", "name"), poetry.Get("name")).String()))
	for _, list := range []*config.Value{
		value.Get("project", "dependencies"), value.Get("project", "optional-dependencies"), value.Get("dependency-groups"),
		value.Get("build-system", "requires"), value.Get("tool", "pdm", "dev-dependencies"), uv.Get("dev-dependencies"),
	} {
		d.requirements(list)
	}
	d.table(poetry.Get("dependencies"))
	d.table(poetry.Get("dev-dependencies"))
	for _, group := range config.Keys(poetry.Get("group")) {
		d.table(poetry.Get("group", group, "dependencies"))
	}
	d.table(uv.Get("sources"))
	for _, override := range uv.Get("override-dependencies").Strings() {
		if strings.Contains(override, "@") {
			d.requirement(override)
		}
	}
	for _, settings := range []*config.Value{poetry, uv, value.Get("tool", "pdm")} {
		d.indexes(settings)
	}
	return d
}

func (d declared) requirementsFile(files *config.Files, file string, seen map[string]bool) {
	if seen[file] {
		return
	}
	seen[file] = true
	text := strings.ReplaceAll(files.Text(file), "\\\n", " ")
	// A file compiled from another also lists what is needed only indirectly, as does a list of constraints.
	isCompiled := strings.Contains(text, "# via") && (files.Has(strings.TrimSuffix(file, ".txt")+".in") || files.Has("pyproject.toml") || files.Has("setup.py"))
	onlyPins := isCompiled || strings.HasPrefix(path.Base(file), "constraints")
	for _, line := range config.Lines(text) {
		option, argument, _ := strings.Cut(strings.Replace(line, "=", " ", 1), " ")
		switch {
		case option == "-r", option == "--requirement":
			d.requirementsFile(files, path.Join(path.Dir(file), argument), seen)
		case option == "-e", option == "--editable":
			d.requirement(strings.TrimLeft(line[len(option):], " ="))
		case strings.HasPrefix(option, "-i"), strings.HasPrefix(option, "-f"), slices.Contains([]string{"--index-url", "--extra-index-url", "--find-links"}, option):
			d.redirect("index "+cmp.Or(argument, option), &config.Value{Text: cmp.Or(argument, option)})
		case !strings.HasPrefix(option, "-") && (!onlyPins || strings.ContainsAny(line, "@/")):
			d.requirement(line)
		}
	}
}

// setupScript reads the literal lists that a setup.py passes to setup.
func (d declared) setupScript(files *config.Files, file string) {
	if files.ID(file) == "" {
		return
	}
	source, err := files.Parser.Parse(files.Tree, file)
	if err != nil {
		files.Faults[file] = err
		return
	}
	treesitter.Of(source).Root.Walk(func(node *treesitter.Node) bool {
		name := strings.ToLower(cmp.Or(node.Field("name"), node.Field("left")).String())
		if !node.Is("keyword_argument", "assignment") || !strings.Contains(name, "require") || name == "python_requires" {
			return true
		}
		node.Walk(func(list *treesitter.Node) bool {
			for _, item := range list.Named() {
				if list.Is("list", "tuple") && item.Is("string") {
					d.requirement(strings.Trim(item.Text, `"'`))
				}
			}
			return true
		})
		return false
	})
}
