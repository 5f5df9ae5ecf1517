package spec

import (
	"cmp"
	"slices"
	"strings"

	"lattice/judge/lazy"
)

// definitions decides which candidates define a criterion and which mention one.
type definitions struct {
	spec  *Spec
	first map[string]*candidate
	// defining holds the tables that define a criterion.
	defining map[*table]bool
	// details holds what headings add to criteria that are defined above them.
	details map[string]Criterion
}

// define fills in the criteria. The surest candidates choose first, so that a
// mention above a definition does not take its place.
func (s *Spec) define(candidates []*candidate) {
	d := definitions{s, map[string]*candidate{}, map[*table]bool{}, map[string]Criterion{}}
	var sure, doubtful, outside, loose, looser []*candidate
	for _, c := range candidates {
		switch {
		case c.free && c.reports:
		case c.inCriteria && !c.tentative && !c.refers:
			sure = append(sure, c)
		case c.inCriteria:
			doubtful = append(doubtful, c)
		case c.refers || c.tentative:
		case c.free && c.working:
			looser = append(looser, c)
		case c.form == rowForm:
			outside = append(outside, c)
		default:
			loose = append(loose, c)
		}
	}
	for _, c := range sure {
		d.add(c)
	}
	d.addLoose(loose)
	d.addTables(outside)
	// With no section for them, criteria may stand under any heading, such as Order Status.
	if len(sure) == 0 {
		d.addLoose(slices.DeleteFunc(looser, d.isAside))
	}
	d.addDoubtful(doubtful)
	for i, c := range s.Criteria {
		if more, found := d.details[c.ID]; found {
			s.Criteria[i].elaborate(more)
		}
	}

	slices.SortStableFunc(s.Criteria, func(a, b Criterion) int { return cmp.Compare(a.Line, b.Line) })
	slices.SortStableFunc(s.Unreadable, func(a, b Passage) int { return cmp.Compare(a.Line, b.Line) })
}

// addTables takes the rows outside the criteria section. A table there that
// restates an id is about the criteria, and defines none.
func (d definitions) addTables(rows []*candidate) {
	for len(rows) > 0 {
		end := 1
		for end < len(rows) && rows[end].table == rows[0].table {
			end++
		}
		if !slices.ContainsFunc(rows[:end], d.restates) {
			for _, c := range rows[:end] {
				d.add(c)
			}
		}
		rows = rows[end:]
	}
}

func (d definitions) addDoubtful(candidates []*candidate) {
	for _, c := range candidates {
		first := d.first[c.label.id]
		switch {
		case c.label.foreign:
			if d.defining[c.table] {
				d.add(c)
			}
		case c.label.several:
			if first == nil || d.defining[c.table] {
				d.spec.Unreadable = append(d.spec.Unreadable, Passage{(rich(c.label.written) + c.label.rest).plain(), c.number})
			}
		case first == nil, first.isSibling(c), c.form == rowForm && !c.tentative && c.table.describes():
			d.add(c)
		}
	}
}

// restates reports whether c repeats a defined id in another form, or in a
// table of another kind, and so may only say more about that criterion.
func (d definitions) restates(c *candidate) bool {
	first := d.first[c.label.id]
	switch {
	case first == nil:
		return false
	case first.form != c.form || first.depth != c.depth || first.tentative != c.tentative:
		return true
	case c.form != rowForm:
		return c.refers
	case slices.Equal(first.table.columns, c.table.columns):
		return !c.inCriteria && !c.table.statesBehaviour()
	default:
		return c.refers || !c.inCriteria || first.table.statesBehaviour() && !c.table.statesBehaviour()
	}
}

// isSibling reports whether two candidates may be entries of one list or table.
func (c *candidate) isSibling(other *candidate) bool {
	return c.form == other.form && c.form != proseForm && c.table == other.table && c.depth == other.depth &&
		c.place == other.place && c.quoted == other.quoted
}

func (d definitions) add(c *candidate) {
	id := c.label.id
	switch first := d.first[id]; {
	case id == "":
		d.spec.Unreadable = append(d.spec.Unreadable, Passage{c.label.written, c.number})
	case first != nil && c.free && d.restates(c):
		if _, found := d.details[id]; !found && c.form == headingForm && !c.refers {
			d.details[id] = c.criterion()
		}
	case first != nil:
		d.spec.Repeats = append(d.spec.Repeats, Repeat{id, c.number, first.number, d.restates(c)})
	default:
		d.first[id] = c
		d.spec.Criteria = append(d.spec.Criteria, c.criterion())
		if c.table != nil {
			d.defining[c.table] = true
		}
	}
}

// findUndefined also looks at code blocks, where a criterion may have been
// put by mistake.
func (s *Spec) findUndefined() {
	known := map[string]bool{}
	for _, c := range s.Criteria {
		known[c.ID] = true
	}
	note := func(id string, number int) {
		if id != "" && !known[id] {
			known[id] = true
			s.Undefined = append(s.Undefined, Passage{id, number})
		}
	}
	for _, passage := range s.Prose {
		for citation := range scan(passage.Text, 0) {
			if !otherSpec().MatchString(citation.Before[max(0, len(citation.Before)-2):]) {
				note(citation.ID, passage.Line)
			}
		}
	}
	for _, block := range s.Code {
		for i, text := range strings.Split(block.Text, "\n") {
			l, _ := readLabel(rich(text))
			note(l.id, block.Line+i)
		}
	}
}

// otherSpec matches the end of a qualifier, as in late-fine/AC-7.
var otherSpec = lazy.Regexp(`\pL[/#]$`)
