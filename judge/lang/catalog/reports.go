package catalog

import (
	"strings"
	"unicode"

	"lattice/judge/lang"
	"lattice/judge/lang/java/javatest"
	"lattice/judge/lang/javascript"
)

// fromReports gives the outcomes that only the command's JUnit reports tell of.
func (r *Recorder) fromReports(native []lang.Outcome) ([]lang.Outcome, error) {
	if r.reports == nil {
		return nil, nil
	}
	names, files, tests := map[string]bool{}, map[string]bool{}, map[*lang.Test]bool{}
	for _, outcome := range native {
		files[outcome.File] = true
		for test := outcome.Test; test != nil; test = test.Parent {
			tests[test] = true
		}
		for i := range outcome.Names {
			names[letters(outcome.Names[i:]...)], names[letters(outcome.Names[:i+1]...)] = true, true
		}
	}
	// A runner that reports on a language leaves nothing of it to a file that
	// its tests could write. Maven and Mocha, though, have no other voice.
	spokenFor := map[*lang.Language]bool{}
	for _, outcome := range native {
		language := languageOf(outcome.File)
		spokenFor[language] = language != nil && language != &javascript.Language && language != &javatest.Language
	}
	cases, err := r.reports.Cases(func(c lang.Reported) bool {
		outcome := r.placer.place(c)
		switch {
		case spokenFor[languageOf(outcome.File)] || tests[outcome.Test]:
			return false
		case outcome.File == "":
			return !names[letters(c.Name)] && !names[letters(c.Class, c.Name)]
		}
		return !files[outcome.File]
	})
	outcomes := make([]lang.Outcome, len(cases))
	for i, c := range cases {
		outcomes[i] = r.placer.place(c)
		outcomes[i].FromReport = true
	}
	return outcomes, err
}

// letters joins names without the case, spaces and punctuation that reporters change.
func letters(names ...string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, strings.Join(names, ""))
}
