package pyfacts

import (
	"regexp"
	"strings"

	"lattice/judge/lazy"
)

var (
	groupNumber = lazy.Regexp(`\\(\d)`)
	upper       = lazy.Regexp(`[A-Z]`)
	innerUpper  = lazy.Regexp(`\B[A-Z]`)
	wordStart   = lazy.Regexp(`([a-z0-9])([A-Z])`)
	acronymEnd  = lazy.Regexp(`([A-Z])([A-Z][a-z])`)
	// lookaheads has, for the patterns that Go cannot compile, the letters before which they match.
	lookaheads = map[string]*regexp.Regexp{"(?=[A-Z])": upper(), "(?<!^)(?=[A-Z])": innerUpper()}
)

// snakeCase puts underscores in a class's name as Flask-SQLAlchemy does.
func snakeCase(name string) string {
	return strings.ToLower(wordStart().ReplaceAllString(acronymEnd().ReplaceAllString(name, "${1}_$2"), "${1}_$2"))
}

// substitute is re.sub, which projects use to make table names of class names.
func substitute(pattern, replacement, subject string) value {
	if hasHole(pattern+replacement+subject) || len(replacement) > 16 {
		return nil
	}
	if letters := lookaheads[pattern]; letters != nil {
		return newText(letters.ReplaceAllString(subject, replacement+"${0}"))
	}
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return nil
	}
	return newText(compiled.ReplaceAllString(subject, groupNumber().ReplaceAllString(replacement, "$${$1}")))
}

// pieces is re.split or re.findall, for a pattern without groups.
func (m *machine) pieces(function, pattern, subject string) value {
	if hasHole(pattern + subject) {
		return nil
	}
	if letters := lookaheads[pattern]; letters != nil && function == "split" {
		pattern, subject = hole, letters.ReplaceAllString(subject, hole+"${0}")
	}
	compiled, err := regexp.Compile(pattern)
	if err != nil || compiled.NumSubexp() > 0 {
		return nil
	}
	if function == "split" {
		return m.textList(compiled.Split(subject, -1))
	}
	return m.textList(compiled.FindAllString(subject, -1))
}
