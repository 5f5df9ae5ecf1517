package project

import (
	"path"
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
	"lattice/judge/lang/treesitter"
	"lattice/judge/script"
)

// toolFolders hold a project's own checkers. What a checker loads from anywhere
// else is taken for the code that it checks.
var toolFolders = []string{"tools", "tool", "tooling", "scripts", "script", "ci", ".ci", "hack"}

// moduleEndings turn what an import says into the files that it may mean.
var moduleEndings = []string{"", ".py", "/__init__.py", ".js", ".cjs", ".mjs", ".ts", ".json", "/index.js", "/index.ts"}

// toolFolder is the outermost folder of tools that holds a file, or empty.
func toolFolder(file string) string {
	folders := strings.Split(path.Dir(file), "/")
	i := slices.IndexFunc(folders, func(name string) bool { return slices.Contains(toolFolders, name) })
	if i < 0 || slices.Contains(folders[:i], "src") {
		return ""
	}
	return path.Join(folders[:i+1]...)
}

// packagedTools lists the files of the tools that steps start by a package's
// name: python -m tools.check, or go run ./tools/check.
func (r *review) packagedTools(steps []script.Step) []string {
	var files []string
	for _, step := range steps {
		if module := pythonModule(step); module != "" {
			files = append(files, module+".py", module+"/__main__.py", module+"/__init__.py")
		}
		if words := step.Command(); len(words) > 2 && words[0] == "go" && words[1] == "run" {
			if i := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, "./") }); i > 0 {
				folder := path.Join(step.Dir, words[i])
				files = append(files, slices.DeleteFunc(slices.Concat(r.before.Under(folder), r.after.Under(folder)), func(file string) bool {
					return path.Ext(file) != ".go"
				})...)
			}
		}
	}
	return slices.DeleteFunc(files, func(file string) bool { return !r.isTool(file) })
}

// pythonModule is the path, less its ending, of the module that a step runs with -m.
func pythonModule(step script.Step) string {
	i := slices.Index(step.Words, "-m")
	if i < 1 || i+1 == len(step.Words) || !strings.HasPrefix(path.Base(step.Words[i-1]), "python") {
		return ""
	}
	return path.Join(step.Dir, strings.ReplaceAll(step.Words[i+1], ".", "/"))
}

// isTool counts a file that only the head has, since it may take a library's place.
func (r *review) isTool(file string) bool {
	return toolFolder(file) != "" && (r.before.Has(file) || r.after.Has(file)) && catalog.RoleOf(r.before.Tree, file) != lang.TestCode
}

// withParts adds to scripts the modules and data that they load from their own
// folder of tools.
func (r *review) withParts(scripts []string) []string {
	for i := 0; i < len(scripts); i++ {
		for _, file := range r.loadedBy(scripts[i]) {
			if toolFolder(file) == toolFolder(scripts[i]) && r.isTool(file) && !slices.Contains(scripts, file) {
				scripts = append(scripts, file)
			}
		}
	}
	return scripts
}

// loadedBy lists the paths that the imports and strings of the base's script may mean.
func (r *review) loadedBy(file string) []string {
	if toolFolder(file) == "" || r.before.ID(file) == "" {
		return nil
	}
	source, err := r.before.Parser.Parse(r.before.Tree, file)
	if err != nil || source == nil {
		return nil
	}
	tree, ok := source.Syntax.(*treesitter.Tree)
	if !ok {
		return nil
	}
	var paths []string
	tree.Root.Walk(func(node *treesitter.Node) bool {
		for _, name := range namesIn(node) {
			for _, ending := range moduleEndings {
				paths = append(paths, path.Join(path.Dir(file), name)+ending, path.Clean(name)+ending)
			}
		}
		return true
	})
	return paths
}

// namesIn gives the paths that one string or Python import spells.
func namesIn(node *treesitter.Node) []string {
	switch node.Kind {
	case "string_fragment", "string_content":
		// TypeScript imports a .ts file by the name of its output.
		return []string{node.Text, strings.TrimSuffix(node.Text, ".js")}
	case "import_statement", "import_from_statement":
		from := modulePath(node.Field("module_name").String())
		var names []string
		for _, child := range node.Named() {
			if child.Is("aliased_import") {
				child = child.Field("name")
			}
			if child.Is("dotted_name", "relative_import") {
				names = append(names, modulePath(child.Text), path.Join(from, modulePath(child.Text)))
			}
		}
		return names
	default:
		return nil
	}
}

// modulePath turns "..rules.style" into "../rules/style".
func modulePath(module string) string {
	name := strings.TrimLeft(module, ".")
	return strings.Repeat("../", max(0, len(module)-len(name)-1)) + strings.ReplaceAll(name, ".", "/")
}
