// Package catalog lists the languages, and answers questions across all of them.
package catalog

import (
	"path"
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/golang"
	"lattice/judge/lang/java/javatest"
	"lattice/judge/lang/javascript"
	"lattice/judge/lang/python"
	"lattice/judge/lang/rust"
)

var languages = []*lang.Language{&golang.Language, &python.Language, &javascript.Language, &javatest.Language, &rust.Language}

// languageOf returns nil for a file in none of the languages.
func languageOf(file string) *lang.Language {
	extension := path.Ext(file)
	for _, language := range languages {
		if slices.Contains(language.Extensions, extension) {
			return language
		}
	}
	return nil
}

// HasCode reports whether a project in the manifest's language has anything to
// build. It is true for a language that the catalog does not know.
func HasCode(src lang.Source, language string) bool {
	for _, known := range languages {
		if slices.Contains(known.Names, strings.ToLower(language)) {
			return slices.ContainsFunc(src.Paths(), known.MarksProject)
		}
	}
	return true
}

// Setups lists the default commands that fetch the project's dependencies.
func Setups(src lang.Source) []lang.Setup {
	var setups []lang.Setup
	for _, language := range languages {
		setups = append(setups, language.Setups(src)...)
	}
	return setups
}

// TestFiles lists the files that may declare tests. It reads none of them.
func TestFiles(src lang.Source) []string {
	var files []string
	for _, file := range src.Paths() {
		if language := languageOf(file); language != nil && language.DeclaresTests(file) && !excluded(file) {
			files = append(files, file)
		}
	}
	return files
}
