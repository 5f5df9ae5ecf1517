// Package rust is what the judge knows about Rust and cargo test.
package rust

import (
	"path"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lazy"
	"lattice/judge/memo"
)

// Language is Rust. Any of its files may hold tests, beside production code.
var Language = lang.Language{
	Names:         []string{"rust"},
	Extensions:    []string{".rs"},
	MarksProject:  func(file string) bool { return path.Base(file) == manifest },
	DeclaresTests: func(string) bool { return true },
	IsTestCode:    isTestCode,
	Parse: func(_ string, content []byte, store memo.Store) (lang.Syntax, error) {
		return grammar.Parse(content, store)
	},
	Tests:       declarations,
	Units:       units,
	Setups:      setups,
	Diagnostics: diagnostics,
	Runners:     []lang.Runner{{Name: "cargo", Prepare: prepare, Outcomes: outcomes, Shim: shim}},
}

const manifest = "Cargo.toml"

var testName = lazy.Regexp(`^tests?\.rs$|^test_|_tests?\.rs$`)

func isTestCode(file string) bool {
	return testName().MatchString(path.Base(file)) || lang.Under(file, "benches")
}

func setups(src lang.Source) []lang.Setup {
	var found []lang.Setup
	for _, folder := range lang.Roots(src, manifest) {
		found = append(found, lang.Setup{Script: lang.IfInstalled("cargo", lang.InFolder(folder, "cargo fetch")), Ambient: true})
	}
	return found
}

// arrow is the place that rustc prints below a message.
var arrow = lazy.Regexp(`^\s*--> (.+\.rs):(\d+):\d+$`)

func diagnostics(lines []string, files *lang.Locator) []lang.Diagnostic {
	var found []lang.Diagnostic
	for i, line := range lines {
		if match := arrow().FindStringSubmatch(line); match != nil && i > 0 && strings.HasPrefix(lines[i-1], "error") {
			found = append(found, files.At(match[1], match[2], lines[i-1]))
		}
	}
	return found
}
