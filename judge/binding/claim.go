package binding

import (
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/spec"
)

// claim is one test's citation of one criterion id.
type claim struct {
	test *lang.Test
	// row is the table row that cites, and is empty when the declaration does.
	row  string
	line int
	id   string
	// qualifier is the spec whose id stands before the citation, if any.
	qualifier *spec.Spec
}

// identity is what stays the same when a test is edited or moved.
func (c *claim) identity() string {
	return strings.Join(append(Names(c.test), c.row, c.id), "\x00")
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

func (x *index) claimsOf(test *lang.Test) []*claim {
	claims := x.cited(test.Name, claim{test: test, line: test.Line})
	nameCites := len(claims) > 0
	for line := range strings.Lines(test.Comment) {
		for _, c := range x.cited(line, claim{test: test, line: test.Line}) {
			if i := slices.IndexFunc(claims, func(other *claim) bool { return other.id == c.id }); i < 0 && asserts(line, nameCites) {
				claims = append(claims, c)
			} else if i >= 0 && claims[i].qualifier == nil {
				claims[i].qualifier = c.qualifier
			}
		}
	}
	for _, row := range test.Cases {
		claims = append(claims, x.cited(row.Name, claim{test: test, row: row.Name, line: row.Line})...)
	}
	return claims
}

// cited fills in a template once for each citation in a text.
func (x *index) cited(text string, template claim) []*claim {
	var claims []*claim
	for _, citation := range spec.Citations(text) {
		c := template
		c.id, c.qualifier = citation.ID, x.qualifier(citation.Before)
		// In "redeem/AC-1, AC-2" the spec goes for both.
		if c.qualifier == nil && len(claims) > 0 {
			c.qualifier = claims[len(claims)-1].qualifier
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
func asserts(line string, nameCites bool) bool {
	among := func(list []string) func(string) bool {
		return func(word string) bool { return slices.Contains(list, word) }
	}
	lead := words(spec.Citations(line)[0].Before)
	if slices.ContainsFunc(words(line), among(reminders)) || slices.ContainsFunc(lead[max(0, len(lead)-2):], among(contrasts)) {
		return false
	}
	return !nameCites || len(lead) == 0 || slices.ContainsFunc(lead, among(labels))
}

// qualifiedFor spells the claim with a spec's id, in the style of its name.
func (c *claim) qualifiedFor(s *spec.Spec) string {
	name := c.test.Name
	if c.row != "" {
		name = c.row
	}
	citations := spec.Citations(name)
	if len(citations) == 0 || !strings.HasPrefix(name, citations[0].Before) {
		return s.ID + "/" + c.id
	}
	before, parts := citations[0].Before, words(s.ID)
	qualifier := s.ID + "/"
	if strings.HasPrefix(name, "test_") {
		qualifier = strings.Join(parts, "_") + "_"
	} else if strings.HasPrefix(name, "Test") && !strings.Contains(name, " ") {
		qualifier = camel(parts) + "_"
	}
	return before + qualifier + name[len(before):]
}
