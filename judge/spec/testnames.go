package spec

import (
	"slices"
	"strings"

	"lattice/judge/lazy"
)

var (
	quotedTitle   = lazy.Regexp(`"([^"]+)"|“([^“”]+)”|「([^「」]+)」|(?:^|[\s(])'([^']+)'|‘([^‘’]+)’`)
	identifier    = lazy.Regexp(`[A-Za-z_][\w./:-]*\w(?:\[[\w.-]+\])?`)
	looksLikeCode = lazy.Regexp(`_|::|[a-z][A-Z]|^Test\d|\w\.(go|py|[cm]?[jt]sx?)\b`)
	testLike      = lazy.Regexp(`(?i)test|spec`)
	titleCall     = lazy.Regexp(`^(?:it|test|describe|t\.Run)\b[.\w]*\(`)
)

// testNames returns the code spans, quoted titles and identifiers of a cell
// that says how a criterion is tested.
func testNames(cell rich) []string {
	var names []string
	addTitles := func(text string) {
		for _, match := range quotedTitle().FindAllStringSubmatch(text, -1) {
			names = append(names, strings.Join(match[1:], ""))
		}
	}
	addIdentifiers := func(text string, inCommand bool) {
		for _, word := range identifier().FindAllString(text, -1) {
			if looksLikeCode().MatchString(word) && (!inCommand || testLike().MatchString(word)) {
				names = append(names, word)
			}
		}
	}
	for i, part := range strings.Split(string(cell), codeMark) {
		part = strings.TrimSpace(part)
		switch {
		case i%2 == 0:
			addTitles(part)
			addIdentifiers(quotedTitle().ReplaceAllString(part, " "), false)
		case titleCall().MatchString(part), part != "" && quotedTitle().FindString(part) == part:
			addTitles(part)
		case strings.Contains(part, " "):
			names = append(names, part)
			addIdentifiers(part, true)
		case part != "":
			names = append(names, strings.TrimSuffix(part, "()"))
		}
	}
	return slices.DeleteFunc(names, plainID().MatchString)
}

const (
	// maxPlannedTests bounds the names that test-plan rows add to one criterion.
	maxPlannedTests = 100
	// maxPlanSubjects bounds the criteria that one such row is about.
	maxPlanSubjects = 50
)

// bindPlannedTests adds the tests that other rows, such as those of a test
// plan, name for a criterion.
func (s *Spec) bindPlannedTests(lines []line) {
	byID, defining := map[string]*Criterion{}, map[int]bool{}
	for i, c := range s.Criteria {
		byID[c.ID], defining[c.Line] = &s.Criteria[i], true
	}
	for _, row := range lines {
		if row.form != rowForm || defining[row.number] || row.number == row.table.headerLine {
			continue
		}
		subjects, names := readPlanRow(row)
		if s.Dialect != Lattice && len(names) > 0 {
			subjects = append(subjects, wholeIDs(row)...)
		}
		for _, subject := range subjects {
			if c := byID[subject.ID]; c != nil {
				c.TestNames = append(c.TestNames, names[:max(0, min(len(names), maxPlannedTests-len(c.TestNames)))]...)
			}
		}
	}
	for _, c := range byID {
		c.TestNames = distinct(c.TestNames)
	}
}

// wholeIDs returns what may be ids of any dialect: a row's first two cells, whole or split at commas.
func wholeIDs(row line) []Citation {
	var ids []Citation
	for _, cell := range row.cells[:min(len(row.cells), 2)] {
		for _, id := range append(strings.SplitN(Fold(cell.plain()), ",", maxPlanSubjects), cell.plain()) {
			ids = append(ids, Citation{ID: strings.TrimSpace(id)})
		}
	}
	return ids
}

// readPlanRow returns the criteria that a row is about, and the tests it names.
func readPlanRow(row line) (subjects []Citation, names []string) {
	for i, cell := range row.cells {
		if row.table.column(i) == testColumn {
			names = append(names, testNames(cell)...)
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	for _, cell := range row.cells {
		if cited, ok := readCriteriaList(Fold(cell.plain()), maxPlanSubjects); ok {
			return slices.DeleteFunc(cited, func(c Citation) bool { return c.Before != "" }), names
		}
	}
	if l, _ := readLabel(row.cells[0]); l.id != "" && !l.several {
		subjects = []Citation{{ID: l.id}}
	}
	return subjects, names
}
