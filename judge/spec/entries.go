package spec

import (
	"slices"
	"strconv"
	"strings"

	"lattice/judge/lazy"
)

// entry is one item of a list of criteria that have no ids.
type entry struct {
	line
	kind entryKind
	// position and suffix are the 3 and the a of a written 3a, and parent is the 2 of 2.3.
	position       int
	suffix, parent string
	// rest is the first line without its number.
	rest rich
	// given is true when it opens with Given, so that the next steps may be items of their own.
	given bool
	body  []line
}

// entryKind is how a list writes its entries, the more telling ways last.
type entryKind int

const (
	sentenceEntry entryKind = iota
	bulletEntry
	rowEntry
	numberedEntry
	titledEntry
)

const scenarioWords = `acceptance (test )?scenarios?|(验收|驗收|接受)(场景|場景|情境|情景)|受け?入れ?シナリオ|(인수|수락|수용|승인) ?시나리오|` +
	`escenarios de aceptación|cenários de aceit\pL+|scénarios d acceptation|akzeptanzszenarien|сценарии при[её]мки|kịch bản chấp nhận`

var (
	listHeading = lazy.Regexp(`^(\d+ )*(` + scenarioWords + `|acceptance( criteri(a|on)| tests?)?|(test )?scenarios$|(验收|驗收|接受)(标准|標準|条件|條件|准则|準則)?|` +
		`受け?入れ?(基準|条件)|(인수|수락|수용|승인) ?(기준|조건)|crit[eé]rios de ace\pL+|critères d acceptation|(akzeptanz|abnahme)kriterien|` +
		`criteri di accettazione|критерии при[её]мки|tiêu chí chấp nhận|kriteria penerimaan)( |$)`)
	asideLabel = lazy.Regexp(`edge cases?|\bnotes?\b|requirements|out of scope|边界|邊界|备注|说明`)

	writtenNumber = lazy.Regexp(`^(?:\[[ xX]\] *)?\**(?:(\d{1,9}(?:\.\d{1,9}){0,5})\.(\d{1,9})([a-z]?)[.):]?\**(?: |$|(\p{Han}))|\(?(\d{1,9})([a-z]?)(?:[.)]\**(?: |$|(\PN))|、))`)
	scenarioTitle = lazy.Regexp(`(?i)^(?:(?:acceptance )?scenario|场景|場景|情境|シナリオ|시나리오|escenario|cenário)(?: ?#?(?:\d+[.-])?(\d{1,9})| [A-Z]\b| *:)[ .:—-]*|` +
		`^AC[-_ ]?[\w.-]*\d\b[ .:—-]*`)
	openingStep = lazy.Regexp(`(?i)^(given\b|假设|假定|假如|给定|給定|假設|前提|dado\b)`)
	laterStep   = lazy.Regexp(`(?i)^((when|then|and|but|cuando|quando|entonces|então)\b|当|當|那么|那麼|则|則|并且|而且)`)
	outcomeWord = lazy.Regexp(`(?i)\b(then|shall|entonces|então)\b|那么|那麼|[ ,，;；][则則]|应当|应该`)
)

// opensList recognises the heading or the line above a list of criteria.
func opensList(l line) bool {
	if l.announces {
		return true
	}
	text := l.text.plain()
	const longest = 80
	if l.quoted || len(text) > longest || l.form == codeForm {
		return false
	}
	if _, value, _ := strings.Cut(Fold(text), ":"); l.form != headingForm && (Words(value) != "" || !l.isBold() && !l.endsInColon() && len(strings.Fields(text)) > 2) {
		return false
	}
	return listHeading().MatchString(phrase(text))
}

func (g *group) entries() []*entry {
	if start := slices.IndexFunc(g.lines, opensList); start >= 0 {
		return readEntries(g.lines[start:], true)
	}
	return readEntries(g.lines, false)
}

// entryList gathers the entries of one group.
type entryList struct {
	entries []*entry
	// open is the entry that the next line may belong to.
	open *entry
	// label is the line that announced the list.
	label line
	// announced holds until something else comes between the label and an entry.
	announced bool
	// aside is true below a label such as Notes.
	aside bool
}

func readEntries(lines []line, announced bool) []*entry {
	list := entryList{announced: announced}
	for _, l := range lines {
		depth := 0
		if list.label.form == itemForm {
			depth = list.label.depth
		}
		e := readEntry(l, depth)
		switch {
		case opensList(l) && (l.form != itemForm || list.open == nil):
			list.label, list.open, list.announced, list.aside = l, nil, true, false
		case list.open != nil && list.open.holds(l, e):
			list.open.body = append(list.open.body, l)
		case e != nil && list.accepts(e):
			list.entries, list.open, list.announced = append(list.entries, e), e, true
		case e == nil && l.depth <= depth && l.form != rowForm && l.form != codeForm && !l.quoted:
			list.interrupt(l)
		default:
			list.open = nil
		}
	}
	return list.entries
}

// interrupt notes a heading or a paragraph, which may divide the list or end it.
func (list *entryList) interrupt(l line) {
	list.open = nil
	if l.form == headingForm || l.isBold() || l.endsInColon() {
		list.aside = asideLabel().MatchString(Words(l.text.plain()))
	}
	switch {
	case l.form == headingForm:
		list.announced = list.announced && !list.aside && list.label.form == headingForm && l.level > list.label.level
	case len(list.entries) > 0 || list.aside:
		list.announced = false
	}
}

// accepts takes an entry past an interruption when it goes on with the count,
// or reads as a criterion.
func (list *entryList) accepts(e *entry) bool {
	var last entry
	if len(list.entries) > 0 {
		last = *list.entries[len(list.entries)-1]
	}
	text := e.rest.plain()
	switch {
	case list.announced && e.kind != sentenceEntry:
		return e.kind >= last.kind || outcomeWord().MatchString(text)
	case last.position > 0 && e.position == last.position+1, e.parent != "" && e.parent == last.parent:
		return true
	case list.aside || e.kind < last.kind:
		return false
	case e.kind == sentenceEntry:
		return e.given || list.label.number > 0
	default:
		return e.kind == titledEntry || e.given || outcomeWord().MatchString(text) && (list.label.number > 0 || e.kind == numberedEntry)
	}
}

// readEntry returns nil for a line that cannot open an entry of a list at that depth.
func readEntry(l line, depth int) *entry {
	top := l.depth == depth && l.form != itemForm || l.depth == depth+1 && l.form == itemForm
	if l.quoted || l.form == codeForm {
		return nil
	}
	e := &entry{line: l, rest: l.text, position: l.ordinal}
	folded := Fold(string(l.text))
	number, title := writtenNumber().FindStringSubmatch(folded), scenarioTitle().FindStringSubmatch(folded)
	switch {
	case l.form == rowForm && l.number != l.table.headerLine && !l.continuesRow() && top:
		e.kind = rowEntry
	case l.form == itemForm && top && l.ordinal > 0:
		e.kind = numberedEntry
	// An item that Markdown does not know, such as 3a, continues the one above.
	case number != nil && (top || l.continues && l.depth == depth+1 && (number[3]+number[6] != "" || number[1] != "")):
		e.kind, e.parent, e.suffix = numberedEntry, number[1], number[3]+number[6]
		e.position, _ = strconv.Atoi(number[2] + number[5])
		e.rest = l.text.end(unfold(string(l.text), number[4]+number[7]+folded[len(number[0]):]))
	case !top || l.form == rowForm:
		return nil
	case l.form == itemForm:
		e.kind = bulletEntry
	case title != nil:
		e.kind, e.rest = titledEntry, l.text.end(unfold(string(l.text), folded[len(title[0]):]))
		e.position, _ = strconv.Atoi(title[1])
	case l.form == proseForm && (openingStep().MatchString(folded) || strings.Contains(folded, "SHALL")):
		e.kind = sentenceEntry
	default:
		return nil
	}
	e.given = openingStep().MatchString(e.rest.plain())
	return e
}

// holds reports whether l belongs to the entry. next is the entry that l could open.
func (e *entry) holds(l line, next *entry) bool {
	switch {
	case next != nil && next.kind >= e.kind:
		return next.kind <= bulletEntry && (next.kind > e.kind || e.given && laterStep().MatchString(next.rest.plain()))
	case l.form == headingForm:
		return e.form == headingForm && l.level > e.level
	case e.form == rowForm:
		return l.table == e.table
	default:
		return next != nil || e.form == headingForm || l.continues || l.depth > 0 && (!l.quoted || l.form != itemForm) || l.form == codeForm || laterStep().MatchString(l.text.plain())
	}
}

// ownNumber is a label that only repeats an entry's position.
var ownNumber = lazy.Regexp(`(?i)^(?:US ?-?\d+[-/.])?(?:AC|AS|S|scenario|场景)[- ]?\d+(?:[-.]\d+)?\b`)

func (e *entry) criterion(id string, shared Criterion) Criterion {
	d := draft{Criterion: shared, foreign: true}
	d.ID, d.Line = id, e.number
	rest := withoutClaims(e.rest)
	d.addLine(d.cutLeadingMarks(rest[len(ownNumber().FindString(string(rest))):]))
	for i, cell := range e.cells {
		if i > 0 || len(strings.Fields(string(cell))) > 1 || !hasDigit(string(cell)) {
			d.addCell(cell, e.table.column(i), true)
		}
	}
	for _, l := range e.body {
		d.addBody(l)
	}
	return d.finish(e.joint())
}
