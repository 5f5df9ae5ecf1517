// Package javascript is what the judge knows about JavaScript, TypeScript,
// node --test, Jest and Vitest.
package javascript

import (
	"path"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/javascript/jscode"
	"lattice/judge/lang/javascript/jsfacts"
	"lattice/judge/lang/javascript/jsproof"
	"lattice/judge/lang/javascript/jssuite"
	"lattice/judge/lazy"
)

var extensions = []string{".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx"}

// Language is JavaScript, with TypeScript's syntax.
var Language = lang.Language{
	Names:        []string{"node", "javascript", "typescript"},
	Extensions:   extensions,
	MarksProject: func(file string) bool { return file == "package.json" },
	DeclaresTests: func(file string) bool {
		return (hasTestName(file) || lang.InTestFolder(file)) && path.Ext(stem(file)) != ".d"
	},
	IsTestCode:  func(file string) bool { return hasTestName(file) || setUpName().MatchString(stem(file)) },
	Parse:       parse,
	Tests:       declarations,
	Proof:       &jsproof.Proof,
	Suite:       &jssuite.Suite,
	Code:        &jscode.Code,
	Facts:       jsfacts.Extract,
	Setups:      setups,
	Diagnostics: diagnostics,
	Runners:     []lang.Runner{{Name: "node", Prepare: prepare, Outcomes: outcomes, Shim: jsproof.Shim}, framework("jest"), framework("vitest")},
}

var (
	testName = lazy.Regexp(`^test(-.*)?$|[._-]tests?$|[._-]spec$`)
	// setUpName matches the usual names of what a runner loads around the tests.
	setUpName = lazy.Regexp(`(?i)^\.?(jest|vitest|mocha|tests?)[._-]?(global[._-]?)?(set-?up|teardown|polyfills|shims?)([._-]|$|env|after|files)|` +
		`^set-?up[._-]?(tests?|jest|vitest|mocha)([._-]|$|env)`)
)

func hasTestName(file string) bool {
	return testName().MatchString(stem(file))
}

// stem is a file's name without its extension, which compiling leaves as it is.
func stem(file string) string {
	return strings.TrimSuffix(path.Base(file), path.Ext(file))
}
