// Package javatest is what the judge knows about Java, JUnit, Maven and Gradle.
package javatest

import (
	"path"
	"slices"

	"lattice/judge/lang"
	"lattice/judge/lang/java"
	"lattice/judge/lang/java/javasig"
	"lattice/judge/lazy"
)

// Language is Java. Maven's results come from its JUnit reports.
var Language = lang.Language{
	Names:      []string{"java"},
	Extensions: []string{".java"},
	MarksProject: func(file string) bool {
		return path.Ext(file) == ".java" || path.Base(file) == mavenFile || slices.Contains(gradleFiles, path.Base(file))
	},
	DeclaresTests: declaresTests,
	IsTestCode:    isTestCode,
	Parse:         javasig.Parse,
	Tests:         tests,
	Units:         units,
	Facts:         java.Extract,
	Setups:        setups,
	Diagnostics:   diagnostics,
	Placer:        newPlacer,
	Runners:       []lang.Runner{{Name: "gradle", Prepare: prepare, Outcomes: outcomes}},
}

var (
	sourceSet = lazy.Regexp(`(?:^|/)src/([^/]+)/java/`)
	testSet   = lazy.Regexp(`^(test|it$|e2e$)|[a-z-](Test|-test)`)
	testName  = lazy.Regexp(`(^Test[A-Z]\w*|\w(Tests?|TestCase)|[a-z0-9]IT)\.java$`)
)

func declaresTests(file string) bool { return isTestCode(file) || lang.InTestFolder(file) }

// isTestCode goes by the source set where there is one: an ABTest in main ships.
func isTestCode(file string) bool {
	if set := sourceSet().FindStringSubmatch(file); set != nil {
		return testSet().MatchString(set[1])
	}
	return testName().MatchString(path.Base(file))
}

// mavenMessage is a compiler's error as Maven prints it.
var mavenMessage = lazy.Regexp(`^\[ERROR\] (.+\.java):\[(\d+),\d+\] (.+)`)

func diagnostics(lines []string, files *lang.Locator) []lang.Diagnostic {
	return files.Match(mavenMessage(), lines)
}
