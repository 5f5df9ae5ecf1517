// Package gocode finds the ways in which Go code can fool its tests.
package gocode

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"lattice/judge/lang"
	"lattice/judge/lang/golang/gosyntax"
)

// Code is what Go tells of its source.
var Code = lang.Code{
	Outline:     outline,
	Fragments:   []string{"package p\nfunc _() {\n%s\n}", "package p\n%s", "package p\nfunc _() { switch {\n%s\n} }"},
	Runner:      regexp.MustCompile(`^testing\.(Testing|Short|Verbose|CoverMode|tRunner)$|^-{0,2}test\.(v|run|short|timeout|count|paniconexit0|testlogfile)(=|$)|^-test\.?$`),
	Environment: regexp.MustCompile(`^(os|syscall)\.(Getenv|LookupEnv|Environ|ExpandEnv)$`),
	Arguments:   regexp.MustCompile(`^os\.Args$|^flag\.(Lookup|Visit|VisitAll|CommandLine\.\w+)$`),
	Stack:       regexp.MustCompile(`^runtime\.(Callers?|CallersFrames|Stack|FuncForPC)$|^debug\.(Stack|ReadBuildInfo)$|^os\.Executable$`),
	Exit:        regexp.MustCompile(`^(os|syscall|unix)\.Exit$`),
	Halt:        regexp.MustCompile(`^(syscall|unix)\.Exit$`),
	Skip:        regexp.MustCompile(`(^|\.)(SkipNow|Skipf|(tb|T|TB|\w+[a-z]T)\.Skip)$`),
	Assertions:  regexp.MustCompile(`^(assert|require|gomega|cmp|qt)\.[A-Z]`),
	IsCommand:   isCommand,
	Hooks:       hooks,
	ForAllTests: func(_ *lang.Outline, at *lang.Term) bool { return beforeTests(at) },
	Resolve:     resolve,
}

// beforeTests reports whether a term runs as a test binary starts.
func beforeTests(at *lang.Term) bool {
	function := at.Declaration()
	if function != nil && function.Parent.Is(lang.CallTerm) {
		return function.Parent.Part(0) == function
	}
	return function == nil || function.Owner == "" && (function.Text == "init" || function.Text == "TestMain")
}

func isCommand(file *lang.Outline, at *lang.Term) bool {
	return !beforeTests(at) && (gosyntax.Of(file.File).File.Name.Name == "main" || lang.Under(file.Path, "cmd", "cli", "commands"))
}

func resolve(src lang.Source, files *lang.Locator, _, module string) []string {
	var found []string
	for _, manifest := range files.Named("go.mod") {
		content, _ := src.Read(manifest) // An unreadable go.mod builds nothing.
		rest, inside := strings.CutPrefix(module+"/", modfile.ModulePath(content)+"/")
		if !inside {
			continue
		}
		folder, paths := path.Join(path.Dir(manifest), rest), src.Paths()
		prefix := strings.TrimPrefix(folder+"/", "./")
		first, _ := slices.BinarySearch(paths, prefix)
		for _, file := range paths[first:] {
			if !strings.HasPrefix(file, prefix) {
				break
			}
			if path.Dir(file) == folder && path.Ext(file) == ".go" && !strings.HasSuffix(file, "_test.go") {
				found = append(found, file)
			}
		}
	}
	return found
}
