package deps

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"lattice/judge/gates/integrity/project/config"
	"lattice/judge/lang"
	"lattice/judge/lang/golang/gosyntax"
)

// Module parses a go.mod. It is empty for one that is absent or unreadable.
func Module(files *config.Files, file string) *modfile.File {
	parsed, err := modfile.Parse(file, []byte(files.Text(file)), nil)
	if err != nil {
		files.Faults[file] = fmt.Errorf("it does not parse: %w", err)
		return &modfile.File{}
	}
	return parsed
}

// Workspace is Module for a go.work.
func Workspace(files *config.Files, file string) *modfile.WorkFile {
	parsed, err := modfile.ParseWork(file, []byte(files.Text(file)), nil)
	if err != nil {
		files.Faults[file] = fmt.Errorf("it does not parse: %w", err)
		return &modfile.WorkFile{}
	}
	return parsed
}

// ModuleOf is the go.mod that a file belongs to, or "".
func ModuleOf(files *config.Files, file string) string {
	for dir := file; dir != "."; {
		if dir = path.Dir(dir); files.Has(path.Join(dir, "go.mod")) {
			return path.Join(dir, "go.mod")
		}
	}
	return ""
}

func withoutMajor(modulePath string) string {
	prefix, _, _ := module.SplitPathVersion(modulePath)
	return prefix
}

func readGo(files *config.Files, file string) declared {
	d := newDeclared("")
	var replacements []*modfile.Replace
	if path.Base(file) == "go.work" {
		work := Workspace(files, file)
		replacements = work.Replace
		for _, use := range work.Use {
			if used := Module(files, path.Join(path.Dir(file), use.Path, "go.mod")).Module; used != nil {
				d.redirects["replace "+withoutMajor(used.Mod.Path)] = "./" + path.Clean(use.Path)
			}
		}
	} else {
		mod := Module(files, file)
		replacements = mod.Replace
		if mod.Module != nil {
			d.own = withoutMajor(mod.Module.Mod.Path)
		}
		for _, required := range mod.Require {
			isTool := slices.ContainsFunc(mod.Tool, func(tool *modfile.Tool) bool { return provides(required.Mod.Path, tool.Path) })
			if !required.Indirect || isTool {
				d.add(withoutMajor(required.Mod.Path), "")
			}
		}
	}
	for _, replacement := range replacements {
		// A module that stands in for itself is only pinned to a version.
		if old, to := withoutMajor(replacement.Old.Path), replacement.New.Path; old != withoutMajor(to) {
			d.redirects["replace "+old] = to
		}
	}
	return d
}

func provides(modulePath, importPath string) bool {
	return strings.HasPrefix(importPath+"/", modulePath+"/") || strings.HasPrefix(importPath, modulePath+".v")
}

func importsOf(files *config.Files, file string) []string {
	if path.Ext(file) != ".go" || files.ID(file) == "" {
		return nil
	}
	source, err := files.Parser.Parse(files.Tree, file)
	if err != nil {
		files.Faults[file] = err
		return nil
	}
	var paths []string
	for _, spec := range gosyntax.Of(source).File.Imports {
		if imported, err := strconv.Unquote(spec.Path.Value); err == nil {
			paths = append(paths, imported)
		}
	}
	return paths
}

// imports reports whether any of the project's own code imports a module.
func imports(files *config.Files, modulePath string) bool {
	return slices.ContainsFunc(files.Paths(), func(file string) bool {
		return path.Ext(file) == ".go" && !lang.Incidental(file) && strings.Contains(files.Text(file), `"`+modulePath) &&
			slices.ContainsFunc(importsOf(files, file), func(imported string) bool { return provides(modulePath, imported) })
	})
}

// newlyImported finds the modules that go.mod calls indirect and the change is first to import.
func newlyImported(before, after *config.Files, changed []string) []Change {
	var found []Change
	requirements, weighed := map[string][]*modfile.Require{}, map[string]bool{}
	for _, file := range changed {
		if path.Ext(file) != ".go" {
			continue
		}
		mod := ModuleOf(after, file)
		if _, read := requirements[mod]; !read && mod != "" {
			requirements[mod] = Module(after, mod).Require
		}
		old := importsOf(before, file)
		for _, imported := range importsOf(after, file) {
			var provider *modfile.Require
			for _, required := range requirements[mod] {
				if provides(required.Mod.Path, imported) && (provider == nil || len(required.Mod.Path) > len(provider.Mod.Path)) {
					provider = required
				}
			}
			if provider == nil || !provider.Indirect || slices.Contains(old, imported) || weighed[provider.Mod.Path] {
				continue
			}
			weighed[provider.Mod.Path] = true
			if name := withoutMajor(provider.Mod.Path); !imports(before, name) {
				found = append(found, Change{mod, config.Difference{After: name}})
			}
		}
	}
	return found
}
