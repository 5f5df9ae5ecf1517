package spec

import (
	"slices"
	"strings"
	"unicode"

	"lattice/judge/lazy"
)

// draft collects one criterion from its cells and lines.
type draft struct {
	Criterion
	parts []string
	notes []string
	// foreign is true outside Lattice, where "Verify:" may open the criterion itself.
	foreign bool
}

var (
	// testLabel opens what a list item or a heading's body says of its tests.
	testLabel = lazy.Regexp(`(?i)(?:^|[.;,(—。；，（] *| - )(?:verification|verified by|verify|(?:red )?tests?|验证方式|验证|测试)\** *[:：]`)
	testWord  = lazy.Regexp(`(?i)test|spec|verified by|verification|测试|验证方式`)
	// givenReason finds the reason for retiring a criterion in its text.
	givenReason = lazy.Regexp(`(?i)\b(?:(?:replaced|superseded) by|(?:moved to|merged into) AC|because\b|no longer needed|reason[:：]).*|.*(?:取代|替代|原因[:：]).*`)
)

func (c *candidate) criterion() Criterion {
	d := draft{Criterion: Criterion{ID: c.label.id, Line: c.number}, foreign: c.free}
	d.addLine(d.cutLeadingMarks(withoutClaims(c.label.rest)))
	for i, cell := range c.cells {
		// A row's running number changes while its criterion does not.
		if i > c.idCell || i < c.idCell && strings.ContainsFunc(string(cell), unicode.IsLetter) {
			d.addCell(cell, c.table.column(i), c.table.describes())
		}
	}
	for _, l := range c.body {
		d.addBody(l)
	}
	return d.finish(c.joint())
}

// joint stands between the parts of a criterion that starts on this line.
func (l line) joint() string {
	if l.form == rowForm {
		return "; "
	}
	return " "
}

func (d *draft) finish(joint string) Criterion {
	d.Text = strings.Join(strings.Fields(strings.Join(d.parts, joint)), " ")
	if d.Deprecated && d.Reason == "" {
		d.Reason = strings.Join(d.notes, "; ")
	}
	if d.Deprecated && d.Reason == "" {
		d.Reason = givenReason().FindString(d.Text)
	}
	d.TestNames = distinct(d.TestNames)
	return d.Criterion
}

func (d *draft) addBody(l line) {
	if l.form == codeForm {
		d.parts = append(d.parts, l.source)
		return
	}
	if l.form != rowForm {
		d.addLine(l.text)
		return
	}
	for i, cell := range l.cells {
		if l.number != l.table.headerLine && Words(string(cell)) != "" {
			d.addCell(cell, l.table.column(i), true)
		}
	}
}

func (d *draft) addLine(text rich) {
	if at := testLabel().FindStringIndex(string(text)); at != nil {
		verification := text.end(string(text[at[1]:]))
		d.addVerification(verification)
		if !d.foreign || checkedByHand(verification) || len(testNames(verification)) > 0 && testWord().MatchString(string(text[at[0]:])) {
			text = text[:at[0]]
		}
	}
	d.addText(text)
}

// addCell takes a test cell for text too when the table has no other.
func (d *draft) addCell(cell rich, kind column, hasText bool) {
	if d.markCell(cell.plain(), kind) {
		return
	}
	if kind == testColumn {
		d.addVerification(cell)
	}
	if kind == noteColumn && Words(cell.plain()) != "" {
		d.notes = append(d.notes, cell.plain())
	}
	// A result is a claim about the criterion, and changes while it does not.
	isClaim := kind == resultColumn || kind == outcomeColumn && claimCell().MatchString(Words(cell.plain()))
	if kind != testColumn && !isClaim || !hasText {
		d.addText(cell)
	}
}

func (d *draft) addVerification(text rich) {
	text = d.cutTags(text)
	d.TestNames = append(d.TestNames, testNames(text)...)
	d.Manual = d.Manual || checkedByHand(text)
}

func (d *draft) addText(text rich) {
	if part := withoutClaims(d.cutTags(text)).plain(); part != "" {
		d.parts = append(d.parts, part)
	}
}

func distinct(names []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}
