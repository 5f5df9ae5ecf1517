package catalog

import (
	"slices"

	"lattice/judge/lang"
	"lattice/judge/lang/suite"
)

// Suites follows the tests of one commit, in any language. It is for one goroutine.
type Suites struct {
	files   lang.Files
	readers map[*lang.Language]*suite.Reader
}

// NewSuites returns the Suites of a commit.
func NewSuites(parser *Parser, src lang.Source) *Suites {
	s := &Suites{parser.Files(src), map[*lang.Language]*suite.Reader{}}
	for _, language := range languages {
		s.readers[language] = suite.NewReader(s.files, language.Suite, ServesTests)
	}
	return s
}

// Of returns the reader for a file that the catalog Parses.
func (s *Suites) Of(file string) *suite.Reader { return s.readers[languageOf(file)] }

// SharesNames reports whether a test file sees another file's names without importing it.
func (s *Suites) SharesNames(test, other string) bool {
	return slices.Contains(languageOf(test).Suite.Shared(s.files, test), other)
}

// Essence is equal for two tests with the same calls, inputs and expectations.
// It is empty when the source does not show them.
func Essence(parser *Parser, src lang.Source, outcome lang.Outcome) string {
	if outcome.Test == nil || !Parses(outcome.File) {
		return ""
	}
	cases, err := NewSuites(parser, src).Of(outcome.File).Cases(outcome.File)
	if c := suite.Reported(cases, outcome); err == nil && c != nil {
		return c.Essence()
	}
	return ""
}

// Units lists a file's test code. It reports false for a file that does not
// parse, and for a language that has a Suite or is not known.
func Units(parser *Parser, src lang.Source, file string) ([]lang.Unit, bool) {
	if !Knows(file) || Parses(file) {
		return nil, false
	}
	if src.ID(file) == "" {
		return nil, true
	}
	parsed, err := parser.Parse(src, file)
	if err != nil {
		return nil, false
	}
	return languageOf(file).Units(parsed), !parsed.Syntax.HasErrors()
}
