package spec

import (
	"regexp"
	"slices"
	"strings"

	"lattice/judge/lazy"
)

// table is shared by rows that belong together, even across a blank line.
type table struct {
	columns []column
	// headerLine is 0 for rows with no header.
	headerLine int
}

// column is what a table's header says of the cells below it.
type column int

const (
	otherColumn column = iota
	// behaviourColumn holds the criterion itself, such as Given, When or Then.
	behaviourColumn
	testColumn
	noteColumn
	resultColumn
	// outcomeColumn holds either the expected result or that of a test run.
	outcomeColumn
)

var columnNames = []struct {
	kind column
	name func() *regexp.Regexp
}{
	{testColumn, lazy.Regexp(`^((red|failing|unit|e2e|integration|automated|covering|gate) )?` +
		`(tests?|verification|verify|validation|evidence|(verified|covered|tested) by|how (to verify|verified))` +
		`( (name|case|method|id|file|function|evidence|test|verification|command|plan|type)s?)?( s)?$|` +
		`^(红灯|失败|单元|自动化|对应)?(验证|测试|驗證|測試|验收方式|证据)(方式|方法|手段|用例|名称?|函数|文件)?( [a-z ]+)?$`)},
	{behaviourColumn, lazy.Regexp(`\b(given|when|then|expected|condition|action|input|output|scenario|description|criterion|behaviou?r)|条件|操作|期望|预期|场景|描述|输入`)},
	{noteColumn, lazy.Regexp(`^(notes?|reason|comments?|remarks?|备注|原因)$`)},
	{resultColumn, lazy.Regexp(`^(status|passed|covered|coverage|done|owner|状态|负责人)$`)},
	{outcomeColumn, lazy.Regexp(`^(result|结果)$`)},
}

func readColumn(header rich) column {
	name := Words(header.plain())
	for _, c := range columnNames {
		if c.name().MatchString(name) {
			return c.kind
		}
	}
	return otherColumn
}

func (t *table) column(index int) column {
	if index < len(t.columns) {
		return t.columns[index]
	}
	return otherColumn
}

// describes reports whether the table has room for what a criterion demands,
// and not only for its tests and results.
func (t *table) describes() bool {
	if len(t.columns) < 2 {
		return true
	}
	if t.columns[0] == testColumn {
		return false
	}
	for _, c := range t.columns[1:] {
		if c == behaviourColumn || c == otherColumn {
			return true
		}
	}
	return false
}

func (t *table) statesBehaviour() bool { return slices.Contains(t.columns, behaviourColumn) }

func isDelimiter(source string) bool {
	source = Fold(source)
	return strings.Contains(source, "|") && strings.ContainsAny(source, "-—") && strings.Trim(source, "|:-— \t") == ""
}

var unfencedRow = lazy.Regexp("(?i)^[*`_]*AC[-_ ]?\\d[^\\s|:]*( [(\\[][^|]*)?\\s*\\|")

// isRow recognises a row even where Markdown sees no table.
func isRow(source string) bool {
	source = Fold(source)
	return strings.HasPrefix(source, "|") || unfencedRow().MatchString(source)
}

// addRow adds a row. heads says that a delimiter line follows it.
func (p *page) addRow(row line, heads bool) {
	if isDelimiter(row.source) {
		return
	}
	row.form, row.table = rowForm, p.openTable()
	continued := row.table != nil && !heads
	columns := 0
	if continued {
		columns = len(row.table.columns)
	}
	empty := true
	for _, cell := range splitCells(row.source, columns) {
		text := readInline(cell)
		row.cells, empty = append(row.cells, text), empty && text == ""
	}
	if empty {
		return
	}
	if l, found := readLabel(row.cells[0]); !continued && (!found || l.id == "" && !hasDigit(l.written)) {
		row.table = &table{headerLine: row.number}
		for _, cell := range row.cells {
			row.table.columns = append(row.table.columns, readColumn(cell))
		}
	} else if row.table == nil {
		row.table = &table{}
	}
	p.lines = append(p.lines, row)
}

// openTable returns the table that a row would continue: one that no more
// than a few stray lines, and no heading, have interrupted.
func (p *page) openTable() *table {
	const strayLines = 5
	for i := len(p.lines) - 1; i >= max(0, len(p.lines)-1-strayLines) && p.lines[i].form != headingForm; i-- {
		if p.lines[i].table != nil {
			return p.lines[i].table
		}
	}
	return nil
}

// maxCells bounds a row. The last cell takes whatever is left.
const maxCells = 64

// splitCells splits a row at its pipes. While there are more cells than
// columns, a pipe inside a code span is taken for part of the code.
func splitCells(source string, columns int) []string {
	if !strings.Contains(source, "|") || strings.HasPrefix(source, "｜") {
		source = strings.ReplaceAll(source, "｜", "|")
	}
	source = strings.ReplaceAll(strings.TrimSpace(source), `\|`, codeMark)
	parts := strings.SplitN(strings.TrimSuffix(strings.TrimPrefix(source, "|"), "|"), "|", maxCells)
	surplus := len(parts) - columns
	var cells []string
	for _, part := range parts {
		part = strings.ReplaceAll(part, codeMark, "|")
		if last := len(cells) - 1; columns > 0 && surplus > 0 && last >= 0 && strings.Count(cells[last], "`")%2 == 1 {
			cells[last] += "|" + part
			surplus--
		} else {
			cells = append(cells, part)
		}
	}
	return cells
}
