package spec

import (
	"slices"
	"strings"

	"lattice/judge/lazy"
)

// readIDs reads criteria that have AC ids, by the rules of Lattice or of FreeForm.
func readIDs(dialect Dialect, lines []line, title int) *Spec {
	s := &Spec{Dialect: dialect}
	if dialect == Lattice {
		s.define(findCandidates(lines, title, false))
		return s
	}
	s.define(withoutGroups(findCandidates(lines, title, true)))
	// One kind of spec keeps its criteria in code blocks, and has only their groups outside.
	if fenced := unfence(lines); fenced != nil {
		other := &Spec{Dialect: dialect}
		other.define(withoutGroups(findCandidates(fenced, title, true)))
		kept := map[string]bool{}
		for _, c := range other.Criteria {
			kept[c.ID] = true
		}
		if !slices.ContainsFunc(s.Criteria, func(c Criterion) bool { return kept[c.ID] }) {
			return other
		}
	}
	return s
}

// freeID spells any AC id. It is empty for one with no number, such as AC-XX.
func (l label) freeID() string {
	if l.id != "" || l.foreign || !hasDigit(l.written) {
		return l.id
	}
	return "AC-" + strings.ToUpper(strings.Trim(l.written[len("AC"):], "-_#—.: "))
}

var fencedLabel = lazy.Regexp(`^AC[-_]?[\w.-]*\d[a-z]? *:`)

// unfence turns the lines of plain code blocks that open with an id into
// paragraphs. It returns nil when there are none.
func unfence(lines []line) []line {
	var out []line
	inside := false
	for i, l := range lines {
		opens := l.form == codeForm && slices.Contains([]string{"", "text", "txt", "gherkin"}, l.language) && fencedLabel().MatchString(Fold(l.source))
		if inside = opens || inside && l.form == codeForm && l.continues; !inside {
			continue
		}
		if out == nil {
			out = slices.Clone(lines)
		}
		out[i].form, out[i].text, out[i].continues = proseForm, rich(l.source), !opens
	}
	return out
}

// withoutGroups drops each id that only heads the ones that extend it, as AC-1
// heads AC-1.1, and its later mentions.
func withoutGroups(candidates []*candidate) []*candidate {
	groups := map[string]bool{}
	for i, c := range candidates[:max(0, len(candidates)-1)] {
		if extendsID(candidates[i+1].label.id, c.label.id) && !c.statesOutcome() {
			groups[c.label.id] = true
		}
	}
	return slices.DeleteFunc(candidates, func(c *candidate) bool { return groups[c.label.id] })
}

var leadingZeros = lazy.Regexp(`\b0+(\d)`)

func extendsID(id, parent string) bool {
	rest, found := strings.CutPrefix(leadingZeros().ReplaceAllString(id, "$1"), leadingZeros().ReplaceAllString(parent, "$1"))
	return found && parent != "" && rest != "" && !isDigit(rest[0])
}

var thenWord = lazy.Regexp(`(?i)\bthen\b|\bshall\b|那么|那麼`)

// statesOutcome reports whether a candidate demands something of its own.
func (c *candidate) statesOutcome() bool {
	filled := 0
	for _, cell := range c.cells {
		if cell != "" {
			filled++
		}
	}
	if c.form == rowForm {
		return filled > 2 || filled == len(c.cells) && filled > 1
	}
	return thenWord().MatchString(c.label.rest.plain()) || slices.ContainsFunc(c.body, func(l line) bool { return thenWord().MatchString(l.text.plain()) })
}

// addLoose takes definitions outside any criteria section. There, an id that
// is defined already is only mentioned.
func (d definitions) addLoose(candidates []*candidate) {
	for _, c := range slices.DeleteFunc(candidates, func(c *candidate) bool { return d.first[c.label.id] != nil }) {
		d.add(c)
	}
}

// isAside decides on a candidate below a heading that may be about work on
// criteria: by the form of the spec's other criteria, or else by that heading.
func (d definitions) isAside(c *candidate) bool {
	if len(d.spec.Criteria) == 0 {
		return c.reviewing
	}
	return d.first[d.spec.Criteria[0].ID].form != c.form
}

// elaborate adds to a criterion what a heading says that restates it, as below a summary table.
func (c *Criterion) elaborate(more Criterion) {
	c.Text, c.Marks = strings.TrimSpace(c.Text+" "+more.Text), c.with(more.Marks)
	c.TestNames = distinct(append(c.TestNames, more.TestNames...))
	if c.Reason == "" {
		c.Reason = more.Reason
	}
}
