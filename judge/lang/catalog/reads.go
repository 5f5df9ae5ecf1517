package catalog

import (
	"slices"
	"strings"

	"lattice/judge/lang"
)

// Reads reports whether the judge can read the test results of a project in the
// manifest's language. A project that names none gets the benefit of the doubt.
func Reads(language string) bool {
	return language == "" || slices.ContainsFunc(languages, func(known *lang.Language) bool {
		return slices.Contains(known.Names, strings.ToLower(language))
	})
}

// RunnerNames lists the test runners that the judge reads, as people call them.
func RunnerNames() []string {
	return []string{"go test", "pytest", "unittest", "node --test", "Jest", "Vitest", "Maven", "Gradle", "cargo test", "any that writes JUnit XML"}
}
