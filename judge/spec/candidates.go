package spec

import (
	"slices"
	"strings"

	"lattice/judge/lazy"
)

// candidate is a line that opens with an id, and so may define a criterion.
type candidate struct {
	line
	label label
	place
	// tentative candidates define an id only if nothing else does.
	tentative bool
	// free is true under the rules of FreeForm.
	free bool
	// titled is true when its first line is a title, and not a sentence.
	titled bool
	// idCell is the index of the cell that holds the label.
	idCell int
	// body holds the lines below that belong to the criterion.
	body []line
}

// place is what the headings above a line say about it.
type place struct {
	inCriteria bool
	// refers is true below a heading such as Test Plan or Change Log.
	refers bool
	// reports is true below a heading such as Acceptance Criteria Coverage.
	reports bool
	// working is true below a heading that may be about work on criteria, such as
	// Validation, and reviewing below one that very likely is, such as QA Checklist.
	working, reviewing bool
}

var (
	criteriaHeading  = lazy.Regexp(`\b(acceptance|criteria|acs)\b|验收|驗收`)
	referringHeading = lazy.Regexp(`\b(tests?( plan| strategy)?|verification( plan)?|coverage|traceability|mapping|matrix|` +
		`change ?log|history|evidence|results|progress)$|(测试|验证|測試|驗證)(计划|策略|結果|结果)?$|映射|追溯|覆盖|变更记录|修订`)
)

var (
	aboutCriteria = lazy.Regexp(`^(\d+ )*(\pL+ )?(acceptance criteria|acceptance|acs?) (mapping|traceability|coverage|status|results?|validation|verification|review|check|met)\b|` +
		`\b(mapping|coverage|verification|validation|status|review) (of|to|against|for) (the )?(acceptance|ac)|验收(标准)?的?(映射|追溯|覆盖|对照|结果|核对|记录|报告)`)
	aboutWork   = lazy.Regexp(`\b(status|testing|tests?|tasks?|validation|verification|log)\b|任务|测试|验证`)
	aboutReview = lazy.Regexp(`\b(check ?list|subtasks?|review|qa|audit|report|summary|trace\w*|coverage|mapping|notes|done|completion|gaps?|findings)\b|` +
		`^(\d+ )*(tasks|status|任务)$|进度|清单|报告|审计|核对|对照|映射|追溯|覆盖`)
)

// outline tracks the headings above the current line.
type outline []struct {
	level int
	place
}

func (o outline) here() place {
	if len(o) == 0 {
		return place{}
	}
	return o[len(o)-1].place
}

func (o outline) enter(heading line) outline {
	for len(o) > 0 && o[len(o)-1].level >= heading.level {
		o = o[:len(o)-1]
	}
	at, name := o.here(), Words(heading.text.plain())
	opens := criteriaHeading().MatchString(name)
	if opens {
		at.reports = aboutCriteria().MatchString(name)
	} else if !at.inCriteria {
		at.reviewing = at.reviewing || aboutReview().MatchString(name)
		at.working = at.working || at.reviewing || aboutWork().MatchString(name)
	}
	at.inCriteria, at.refers = at.inCriteria || opens, at.refers && !opens || referringHeading().MatchString(name)
	return append(o, outline{{heading.level, at}}...)
}

func findCandidates(lines []line, title int, free bool) []*candidate {
	var (
		found    []*candidate
		headings outline
		// open is the candidate that the next line may belong to.
		open *candidate
		// unnamed is true once the criteria are seen to be a list with no ids.
		unnamed bool
	)
	for _, l := range lines {
		c := readCandidate(l, headings.here(), free)
		switch {
		case c != nil && free:
			c.free, c.label.id = true, c.label.freeID()
			c.titled = l.form == proseForm && !sentence().MatchString(c.label.rest.plain())
			c.reports = c.reports || unnamed && c.working
		case c != nil, l.quoted:
		case l.form == headingForm && l.number != title:
			headings = headings.enter(l)
		case free && l.form == headingForm && namesCriteria(l):
			headings = headings.enter(line{text: l.text})
		case free && l.form != rowForm && opensList(l):
			headings = headings.enter(line{level: boldLevel, text: "acceptance"})
		}
		if at := headings.here(); c == nil && len(found) == 0 && l.form == itemForm && at.inCriteria && !at.working {
			unnamed = true
		}
		if open != nil && !open.holds(l) {
			open = nil
		}
		if c != nil {
			found = append(found, c)
		}
		switch {
		case c != nil && (open == nil || !c.tentative || c.form == open.form && c.depth == open.depth):
			open = c
		case open != nil:
			open.body = append(open.body, l)
		}
	}
	return found
}

// namesCriteria reports whether a file's title gives the whole file to criteria.
func namesCriteria(title line) bool { return criteriaHeading().MatchString(Words(title.text.plain())) }

// holds reports whether l, which follows the candidate's body, is part of it.
func (c *candidate) holds(l line) bool {
	switch c.form {
	case headingForm:
		return l.form != headingForm || l.level > c.level
	case rowForm:
		return l.table == c.table && l.continuesRow()
	default:
		if c.free && l.depth == c.depth && (l.form == codeForm || l.form == proseForm && (c.titled || isStep(l.text.plain()))) {
			return true
		}
		return l.form != headingForm && l.form != rowForm && (l.continues || l.depth > c.depth ||
			l.form == proseForm && l.depth == c.depth && (c.depth > 0 || len(c.body) == 0 && c.label.rest.plain() == ""))
	}
}

func isStep(text string) bool {
	return openingStep().MatchString(text) || laterStep().MatchString(text)
}

func readCandidate(l line, at place, free bool) *candidate {
	if l.form == codeForm {
		return nil
	}
	if l.form == rowForm {
		return readRowCandidate(l, at)
	}
	label, found := readLabel(l.text)
	if !found || !at.inCriteria && !free || label.several && !listLabel().MatchString(Fold(l.text.plain())) {
		return nil
	}
	c := &candidate{line: l, label: label, place: at, tentative: l.quoted || label.several}
	switch l.form {
	case itemForm:
		c.tentative = c.tentative || !label.separated() && (!free || !boldLabel().MatchString(l.source))
	case proseForm:
		if !colonLabel().MatchString(Fold(label.rest.plain())) {
			styled := strings.IndexAny(l.source, "*<") == 0
			if !styled && (l.continues && label.rest.plain() != "" || !label.separated()) {
				return nil
			}
			c.tentative = c.tentative || !free || !boldLabel().MatchString(l.source) || l.continues && !label.separated()
		}
	}
	return c
}

var (
	// colonLabel matches what follows an id up to its colon, marks included.
	colonLabel = lazy.Regexp(`^([(\[].*?[)\]])?[ *]*:`)
	sentence   = lazy.Regexp(`(?i)\b(then|shall|must|should)\b|[.。]$|[，,].*[，,]`)
	// boldLabel matches an id that bold type sets apart.
	boldLabel = lazy.Regexp(`^(?:\[[ xX]\])?[^\pL\pN]*\*\*\[?AC`)
	// listLabel matches several ids that share one colon.
	listLabel = lazy.Regexp(`(?i)^(AC|and|to|[^\pL:])+:`)
)

func readRowCandidate(row line, at place) *candidate {
	if row.number == row.table.headerLine {
		return nil
	}
	c := &candidate{line: row, place: at}
	c.refers = c.refers || !row.table.describes()
	var found bool
	if c.label, found = readLabel(row.cells[0]); found {
		c.tentative = row.quoted || c.label.several
		return c
	}
	if !at.inCriteria || len(row.cells) < 2 {
		return nil
	}
	if c.label, found = readLabel(row.cells[1]); found && c.label.separated() {
		c.idCell, c.tentative = 1, true
		return c
	}
	// A row with no id may be a criterion too, unless it only names a group.
	if !row.continuesRow() && slices.ContainsFunc(row.cells[1:], func(cell rich) bool { return Words(string(cell)) != "" }) {
		c.label, c.tentative = label{written: row.cells[0].plain(), foreign: true}, true
		return c
	}
	return nil
}

// continuesRow reports whether a row has no word in its first cell.
func (l line) continuesRow() bool { return Words(string(l.cells[0])) == "" }
