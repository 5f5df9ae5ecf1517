// Package pysuite reads what Python tests check.
package pysuite

import (
	"path"
	"slices"
	"strings"

	"lattice/judge/lang"
)

// Suite is what Python tells of its tests.
var Suite = lang.Suite{Lower: lower, Interpret: interpret, Dormant: dormant, Imported: imported, Shared: shared, Discovers: true}

func dormant(file *lang.File) string {
	name := path.Base(file.Path)
	switch {
	case !strings.HasPrefix(name, "test_") && !strings.HasSuffix(name, "_test.py"):
		return "pytest does not collect a file of this name"
	case lang.Foreign(file.Path) || lang.Under(file.Path, "build", "dist") || strings.Contains("/"+file.Path, "/."):
		return "pytest passes over this folder"
	case !lang.InTestFolder(file.Path):
		return "it is outside the test folders, where testpaths may not reach"
	}
	return ""
}

// imported looks for a module from each folder above the importer.
func imported(src lang.Source, from, module string) []string {
	name := strings.TrimLeft(module, ".")
	dots, folder := len(module)-len(name), path.Dir(from)
	for range dots - 1 {
		folder = path.Dir(folder)
	}
	for name = strings.ReplaceAll(name, ".", "/"); ; folder = path.Dir(folder) {
		for _, file := range []string{path.Join(folder, name) + ".py", path.Join(folder, name, "__init__.py"), path.Join(folder, "src", name) + ".py"} {
			if src.ID(file) != "" {
				return []string{file}
			}
		}
		if dots > 0 || folder == "." {
			return nil
		}
	}
}

// shared lists the conftest.py files above a file, nearest first.
func shared(src lang.Source, file string) []string {
	var files []string
	for folder := file; folder != "."; {
		folder = path.Dir(folder)
		files = append(files, path.Join(folder, "conftest.py"))
	}
	return slices.DeleteFunc(files, func(other string) bool { return other == file || src.ID(other) == "" })
}
