package lang

import (
	"slices"

	"lattice/judge/contract"
)

// Extractor reads the routes, tables and error codes out of a project's code
// in one language, without running it.
type Extractor func(Search) contract.Facts

// Search is what an Extractor is asked.
type Search struct {
	// Files is the whole commit, for settings, schemas and module files.
	Files Files
	// Paths are the language's files that are not tests, samples or vendored.
	Paths []string
	Kinds []contract.Kind
}

// Wants reports whether facts of a kind are asked for.
func (s Search) Wants(kind contract.Kind) bool { return slices.Contains(s.Kinds, kind) }
