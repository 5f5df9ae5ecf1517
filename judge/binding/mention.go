package binding

import (
	"maps"
	"path"
	"slices"
	"strings"

	"lattice/judge/spec"
	"lattice/judge/spec/cite"
)

// mention is a criterion naming its test, as in `tests/test_fee.py::test_free`.
type mention struct {
	spec *spec.Spec
	id   string
	// file is the end of the test's path, when the spec gives one.
	file string
	// name is squashed, and runs from an enclosing test to the named one.
	name string
	// needle is text that the test's file must hold.
	needle string
}

func mentionsIn(specs []*spec.Spec) map[string][]mention {
	mentions := map[string][]mention{}
	for _, s := range specs {
		for _, criterion := range s.Criteria {
			for _, written := range criterion.TestNames {
				if m, ok := readMention(written); ok {
					m.spec, m.id = s, criterion.ID
					mentions[m.name] = append(mentions[m.name], m)
				}
			}
		}
	}
	return mentions
}

func readMention(written string) (mention, bool) {
	var m mention
	parts := strings.Split(written, "::")
	if len(parts) > 1 && path.Ext(parts[0]) != "" {
		m.file, parts = parts[0], parts[1:]
	}
	m.name = cite.Squash(strings.Join(parts, " "))
	m.needle, _, _ = strings.Cut(parts[0], "/")
	// A lone word is not a test's name, and a bare "TestAC1" fits every spec's test.
	unnumbered := strings.TrimRight(strings.TrimPrefix(m.name, "test"), "0123456789")
	return m, len(cite.Words(written)) > 1 && m.needle != "" && (unnumbered != "ac" || m.file != "")
}

// mentioning returns the mentions of a test, or of anything that encloses it.
func (x *index) mentioning(file string, names []string) []mention {
	var found []mention
	for first := 0; first < len(names) && len(x.mentions) > 0; first++ {
		name := ""
		for _, part := range names[first:] {
			name += cite.Squash(part)
			for _, m := range x.mentions[name] {
				if m.file == "" || strings.HasSuffix("/"+file, "/"+m.file) {
					found = append(found, m)
				}
			}
		}
	}
	return found
}

// namedTests links each declared test to the criteria that name it.
func (x *index) namedTests() []Link {
	var links []Link
	for _, file := range slices.Sorted(maps.Keys(x.tests)) {
		for _, test := range x.tests[file] {
			for _, m := range x.mentioning(file, Names(test)) {
				links = append(links, Link{Ref: Ref{m.spec.Path, m.id}, Test: test, Line: test.Line})
			}
		}
	}
	return links
}
