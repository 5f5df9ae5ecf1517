// Package golang is what the judge knows about Go and go test.
package golang

import (
	"path"
	"strings"

	"golang.org/x/mod/modfile"

	"lattice/judge/lang"
	"lattice/judge/lang/golang/gocode"
	"lattice/judge/lang/golang/gofacts"
	"lattice/judge/lang/golang/goproof"
	"lattice/judge/lang/golang/gosuite"
	"lattice/judge/lang/golang/gosyntax"
	"lattice/judge/lazy"
	"lattice/judge/memo"
)

// Language is Go.
var Language = lang.Language{
	Names:      []string{"go", "golang"},
	Extensions: []string{".go"},
	MarksProject: func(file string) bool {
		return path.Ext(file) == ".go" && !lang.Under(file, "vendor")
	},
	DeclaresTests: isTestFile,
	IsTestCode: func(file string) bool {
		return isTestFile(file) || lang.Under(file, "testutil", "testutils", "testhelper", "testhelpers")
	},
	Parse: func(path string, content []byte, _ memo.Store) (lang.Syntax, error) {
		return gosyntax.Parse(path, content)
	},
	Tests:  declarations,
	Proof:  &goproof.Proof,
	Suite:  &gosuite.Suite,
	Code:   &gocode.Code,
	Facts:  gofacts.Extract,
	Setups: setups,
	Diagnostics: func(lines []string, files *lang.Locator) []lang.Diagnostic {
		return files.Match(prefixedMessage(), lines)
	},
	Runners: []lang.Runner{{Name: "go", Prepare: prepare, Outcomes: outcomes, Shim: shim}},
}

// prefixedMessage is a type error as vet prints it, or a dependency that go could not load.
var prefixedMessage = lazy.Regexp(`^(?:vet|go): ([^:]+):(\d+)(?::\d+)?: (.+)`)

func isTestFile(file string) bool {
	return strings.HasSuffix(file, "_test.go")
}

// setups downloads for each module. Inside a workspace, go applies go.work by itself.
func setups(src lang.Source) []lang.Setup {
	var found []lang.Setup
	for _, file := range src.Paths() {
		if path.Base(file) != "go.mod" || lang.Foreign(file) || !hasRequirements(src, file) {
			continue
		}
		folder := path.Dir(file)
		script := "go mod download"
		workspace, uses := workspaceOf(src, folder)
		vendorAt := workspace
		if !uses {
			vendorAt = folder
			if workspace != "" {
				script = "GOWORK=off " + script
			}
		}
		if src.ID(path.Join(vendorAt, "vendor/modules.txt")) == "" {
			found = append(found, lang.Setup{Script: lang.InFolder(folder, script), Ambient: true})
		}
	}
	return found
}

// hasRequirements is true for a go.mod that cannot be read too, so that go says what is wrong.
func hasRequirements(src lang.Source, file string) bool {
	content, err := src.Read(file)
	if err != nil {
		return true
	}
	module, err := modfile.ParseLax(file, content, nil)
	return err != nil || len(module.Require) > 0
}

// workspaceOf finds the folder of the go.work that governs a module, and whether it lists the module.
func workspaceOf(src lang.Source, module string) (folder string, uses bool) {
	for folder = module; src.ID(path.Join(folder, "go.work")) == ""; folder = path.Dir(folder) {
		if folder == "." {
			return "", false
		}
	}
	content, err := src.Read(path.Join(folder, "go.work"))
	if err != nil {
		return folder, true
	}
	work, err := modfile.ParseWork("go.work", content, nil)
	if err != nil {
		return folder, true
	}
	for _, use := range work.Use {
		if path.Join(folder, use.Path) == module {
			return folder, true
		}
	}
	return folder, false
}
