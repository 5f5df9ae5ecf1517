// Package jssuite reads what JavaScript tests check.
package jssuite

import (
	"path"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lazy"
)

// Suite is what JavaScript tells of its tests.
var Suite = lang.Suite{
	Lower: lower, Interpret: interpret, Dormant: dormant, Imported: imported,
	Shared: func(lang.Source, string) []string { return nil },
}

var testName = lazy.Regexp(`^test[.-]|[._-](test|spec)\.[a-z]+$`)

// dormant does not know the runner, and each has its own idea of a test folder.
func dormant(file *lang.File) string {
	switch {
	case lang.Incidental(file.Path) || lang.Under(file.Path, "dist") || strings.Contains("/"+file.Path, "/."):
		return "runners may pass over this folder"
	case testName().MatchString(path.Base(file.Path)):
		return ""
	case lang.InTestFolder(file.Path) && !strings.HasPrefix(path.Base(file.Path), "_") && !lang.Under(file.Path, "helpers"):
		return "not every runner takes a file of this name for a test"
	}
	return "no runner takes this file for a test"
}

func imported(src lang.Source, from, module string) []string {
	if !strings.HasPrefix(module, ".") {
		return nil
	}
	file := path.Join(path.Dir(from), module)
	for _, stem := range []string{file, strings.TrimSuffix(file, path.Ext(file)), file + "/index"} {
		for _, extension := range []string{".js", ".ts", ".mjs", ".cjs", ".mts", ".cts", ".jsx", ".tsx"} {
			if src.ID(stem+extension) != "" && path.Ext(file) != ".json" {
				return []string{stem + extension}
			}
		}
	}
	return nil
}
