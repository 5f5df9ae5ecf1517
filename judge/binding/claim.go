package binding

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/spec"
	"lattice/judge/spec/cite"
)

// claim is one test's citation of one criterion id.
type claim struct {
	test *lang.Test
	// row is the table row that cites, and is empty when the declaration does.
	row  string
	line int
	key  cite.Key
	// cites sums up all that the declaration cites, so that an edit to that list shows.
	cites string
	// before is the text that precedes the citation.
	before string
	// qualifiers are the specs whose name stands before the citation.
	qualifiers []*spec.Spec
}

// identity is what stays the same when a test is edited or moved.
func (c *claim) identity() string {
	return strings.Join(append(Names(c.test), c.row, c.key.String()), "\x00")
}

// Names lists the names of a test's enclosing declarations, then its own.
func Names(test *lang.Test) []string {
	var names []string
	for ; test != nil; test = test.Parent {
		names = append(names, test.Name)
	}
	slices.Reverse(names)
	return names
}

// surroundings are the names that may tell a test's story or requirement.
func surroundings(file string, names []string) string {
	return strings.Join(append([]string{path.Base(file)}, names...), "\n")
}

func (x *index) claimsOf(test *lang.Test) []*claim {
	claims := x.cited(surroundings(test.File, Names(test.Parent)), test.Name, claim{test: test, line: test.Line})
	within, nameCites := surroundings(test.File, Names(test)), len(claims) > 0
	for line := range strings.Lines(test.Comment) {
		cited := x.cited(within, line, claim{test: test, line: test.Line})
		for _, c := range cited {
			if i := slices.IndexFunc(claims, func(other *claim) bool { return other.key == c.key }); i < 0 && asserts(line, cited[0].before, nameCites) {
				claims = append(claims, c)
			} else if i >= 0 && claims[i].qualifiers == nil {
				claims[i].qualifiers = c.qualifiers
			}
		}
	}
	cites := ""
	for _, c := range claims {
		cites += c.key.String()
	}
	feature := x.feature(test)
	for _, c := range claims {
		if c.cites = cites; c.qualifiers == nil {
			c.qualifiers = keep(feature, c.key.Fits)
		}
	}
	for _, row := range test.Cases {
		claims = append(claims, x.cited(within, row.Name, claim{test: test, row: row.Name, line: row.Line})...)
	}
	return claims
}

// feature returns the Kiro specs that a "Feature: pay" names, as that tool tags its tests.
func (x *index) feature(test *lang.Test) []*spec.Spec {
	for ; test != nil; test = test.Parent {
		if _, rest, ok := strings.Cut(spec.Fold(test.Name+"\n"+test.Comment), "Feature:"); ok {
			name := rest[:strings.IndexAny(rest+"\n", ",;\n")]
			return keep(x.named[cite.Squash(name)], func(s *spec.Spec) bool { return s.Dialect == spec.Kiro })
		}
	}
	return nil
}

// cited fills in a template once for each citation in a text.
func (x *index) cited(within, text string, template claim) []*claim {
	var claims []*claim
	for _, citation := range x.vocabulary.Citations(within, text) {
		c := template
		c.key, c.before, c.qualifiers = citation.Key, citation.Before, keep(x.endingIn(citation.Before), citation.Fits)
		// In "pay/AC-1, AC-2" the spec goes for both.
		if c.qualifiers == nil && len(claims) > 0 {
			c.qualifiers = keep(claims[len(claims)-1].qualifiers, c.key.Fits)
		}
		claims = append(claims, &c)
	}
	return claims
}

var (
	reminders = []string{"todo", "fixme", "xxx"}
	contrasts = []string{"not", "unlike", "except", "see", "cf", "than"}
	labels    = []string{"also", "and", "covers", "verifies", "validates", "checks", "tests", "criteria", "criterion"}
)

// asserts tells a comment that says "this test covers AC-2" from one that only
// mentions it. Beside a name that cites already, it must say so outright.
func asserts(line, before string, nameCites bool) bool {
	among := func(list []string) func(string) bool {
		return func(word string) bool { return slices.Contains(list, word) }
	}
	lead := cite.Words(before)
	if slices.ContainsFunc(cite.Words(line), among(reminders)) || slices.ContainsFunc(lead[max(0, len(lead)-2):], among(contrasts)) {
		return false
	}
	return !nameCites || len(lead) == 0 || slices.ContainsFunc(lead, among(labels))
}

// qualified spells a claim with a spec's name, in the style of its own name.
func (b *Bindings) qualified(c *claim, s *spec.Spec) string {
	name, style := cmp.Or(c.row, c.test.Name), cite.Title
	if strings.HasPrefix(name, "test_") {
		style = cite.Snake
	} else if strings.HasPrefix(name, "Test") && !strings.Contains(name, " ") {
		style = cite.Camel
	}
	if len(b.head.vocabulary.Citations("", name)) == 0 || !strings.HasPrefix(name, c.before) {
		criterion, _ := s.Criterion(b.idIn(s, c))
		return cite.Spell(s, criterion, style)
	}
	names := s.Names()
	return c.before + cite.Qualifier(names[len(names)-1], style) + name[len(c.before):]
}
