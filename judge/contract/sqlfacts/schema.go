// Package sqlfacts reads tables and rows from SQL, with the parsers of MySQL
// (Vitess) and Postgres (libpg_query).
package sqlfacts

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"lattice/judge/contract"
)

// maxName is more than either database allows in a name.
const maxName = 256

// Schema is what a series of scripts leaves behind. The zero value is empty.
type Schema struct {
	// Outline means that the scripts describe a database and do not build one,
	// so a column says nothing of NULL unless it has the word.
	Outline bool
	// SkipRows spares the parsing of a dump's data when only tables are wanted.
	SkipRows bool

	tables map[string]*table
	// indexed holds the tables that were given a key, by its name.
	indexed map[string][]*table
	// gone holds the tables and columns that were dropped or renamed, by their ids.
	gone map[string]contract.Term
	// gaps is keyed by table, because a table made afresh leaves its gaps behind.
	gaps map[string][]contract.Gap

	// These describe the statement being applied.
	at          contract.Place
	abridged    bool
	columnLines map[string]int
	rowLines    []int
}

// Apply runs a script that starts at a place. A statement about tables or rows
// that cannot be read becomes a gap.
func (s *Schema) Apply(script string, start contract.Place) {
	if s.tables == nil {
		s.tables, s.indexed, s.gone = map[string]*table{}, map[string][]*table{}, map[string]contract.Term{}
	}
	split(script, start.Line, func(st statement) {
		if s.Outline {
			st = st.withoutEllipses()
		}
		s.at, s.abridged = contract.Place{File: start.File, Line: st.tokens[0].line}, st.abridged
		s.apply(st)
	})
}

// Skip records a script that could not be had.
func (s *Schema) Skip(file string, cause error) {
	for _, kind := range []contract.Kind{contract.Tables, contract.Seeds} {
		s.addGap(contract.Gap{Kind: kind, Reason: cause.Error(), Place: contract.Place{File: file}})
	}
}

func (s *Schema) addGap(gap contract.Gap) {
	if s.gaps == nil {
		s.gaps = map[string][]contract.Gap{}
	}
	name := strings.ToLower(gap.Prefix)
	s.gaps[name] = append(s.gaps[name], gap)
}

func (s *Schema) apply(st statement) {
	kind := st.kind()
	gap := func(reason string) {
		s.addGap(contract.Gap{Kind: kind, Reason: reason, Prefix: st.table(), Place: s.at})
	}
	switch {
	case st.tokens[0].is("DELETE", "UPDATE", "TRUNCATE"):
		s.editRows(st)
	case kind == "":
		s.noteHiddenChanges(st)
	case kind == contract.Seeds && s.SkipRows:
	case len(st.tokens) > maxTokens:
		gap(fmt.Sprintf("the statement has more than %d words and signs", maxTokens))
	case st.tokens[0].is("COPY"):
		gap("the rows of a COPY are not read")
	case kind == contract.Seeds && st.hasPlaceholder(s.Outline):
	case kind == contract.Seeds && !st.listsValues():
		if !s.Outline {
			gap("the rows are computed")
		}
	default:
		s.columnLines, s.rowLines = st.lines()
		// MySQL goes first, because Postgres takes its KEY name (column) for a column.
		if !s.applyMySQL(st.text(asWritten)) && !s.applyPostgres(st.withoutIndexes().text(forPostgres)) {
			gap("the statement is neither MySQL nor Postgres")
		}
	}
}

// noteHiddenChanges looks into DO blocks and prepared statements, which may or may not run what they hold.
func (s *Schema) noteHiddenChanges(st statement) {
	if !st.tokens[0].is("DO", "SET", "PREPARE", "EXECUTE", "IF") {
		return
	}
	var inner scanner
	for _, t := range st.tokens {
		inner.text += " " + strings.Trim(strings.ReplaceAll(t.text, "$", " "), `'"`)
		if len(inner.text) > maxTokens {
			break
		}
	}
	for t := inner.next(); t.text != ""; t = inner.next() {
		if t.is("CREATE", "ALTER", "DROP") && inner.peek().is("TABLE") {
			hidden, ahead := statement{tokens: []token{t}}, inner
			for range 8 {
				hidden.tokens = append(hidden.tokens, ahead.next())
			}
			s.addGap(contract.Gap{Kind: contract.Tables, Reason: "the table is changed under a condition", Prefix: strings.Trim(hidden.table(), "%'"), Place: s.at})
		}
	}
}

// Facts returns the tables, by name, their rows, and the gaps.
func (s *Schema) Facts() contract.Facts {
	var facts contract.Facts
	for _, name := range slices.Sorted(maps.Keys(s.gaps)) {
		facts.Gaps = append(facts.Gaps, s.gaps[name]...)
	}
	for _, name := range slices.Sorted(maps.Keys(s.tables)) {
		t := s.tables[name]
		if t.described {
			facts.Tables = append(facts.Tables, t.export())
		}
		facts.Seeds = append(facts.Seeds, t.rows...)
	}
	return facts
}

// Gone lists the tables and columns that the scripts drop or rename, and do not bring back.
func (s *Schema) Gone() []contract.Term {
	var terms []contract.Term
	for _, id := range slices.Sorted(maps.Keys(s.gone)) {
		terms = append(terms, s.gone[id])
	}
	return terms
}

func (s *Schema) setGone(term contract.Term, gone bool) {
	if term.Gone, term.Place = true, s.at; gone {
		s.gone[term.ID()] = term
	} else {
		delete(s.gone, term.ID())
	}
}

func (s *Schema) find(name string) *table {
	key := strings.ToLower(name)
	if s.tables[key] == nil {
		s.tables[key] = &table{schema: s, Table: contract.Table{Name: name, Partial: true, Source: contract.SQL, Place: s.at}}
	}
	return s.tables[key]
}

// alter returns a table, which is partial when no script has created it.
func (s *Schema) alter(name string) *table {
	t := s.find(name)
	t.described = true
	return t
}

// create returns a table that nothing keeps when IF NOT EXISTS finds one.
func (s *Schema) create(name string, ifNotExists bool) *table {
	if old := s.tables[strings.ToLower(name)]; old != nil && !old.Partial && ifNotExists {
		return &table{schema: s}
	}
	// In a spec, a second CREATE does not undo a first that could not be read.
	if delete(s.tables, strings.ToLower(name)); !s.Outline && !ifNotExists {
		delete(s.gaps, strings.ToLower(name))
	}
	s.setGone(contract.Term{Part: contract.OfTable, Table: name}, false)
	t := s.alter(name)
	t.Partial = s.abridged
	return t
}

func (s *Schema) drop(name string) {
	delete(s.tables, strings.ToLower(name))
	delete(s.gaps, strings.ToLower(name))
	s.setGone(contract.Term{Part: contract.OfTable, Table: name}, true)
}

func (s *Schema) rename(from, to string) {
	// A dump that migrations are replayed over may have the new name already.
	if old := s.find(from); old.Partial && old.Columns == nil && !strings.EqualFold(from, to) && s.tables[strings.ToLower(to)] != nil {
		s.drop(from)
		return
	}
	for _, gap := range s.gaps[strings.ToLower(from)] {
		gap.Prefix = to
		s.addGap(gap)
	}
	t := s.alter(from)
	s.drop(from)
	s.setGone(contract.Term{Part: contract.OfTable, Table: to}, false)
	t.Name, s.tables[strings.ToLower(to)] = to, t
	for i := range t.rows {
		t.rows[i].Table = to
	}
}

// dropIndex looks in the tables that have a key of the name, and in those whose name starts it, as with a key that Postgres has named.
func (s *Schema) dropIndex(name string) {
	name = strings.ToLower(name)
	for _, t := range s.indexed[name] {
		t.dropKey(name)
	}
	delete(s.indexed, name)
	for i, c := range name[:min(len(name), maxName)] {
		if t := s.tables[name[:i]]; c == '_' && t != nil {
			t.dropKey(name)
		}
	}
}

func (s *Schema) insert(name string, columns []string, rows [][]string) {
	t := s.find(name)
	if len(columns) == 0 && !t.Partial {
		for _, column := range t.Columns {
			columns = append(columns, column.Name)
		}
	}
	for i, values := range rows {
		row := contract.Row{Table: t.Name, Values: values, Place: s.at}
		if len(columns) >= len(values) {
			row.Columns = columns[:len(values)]
		}
		if i < len(s.rowLines) {
			row.Line = s.rowLines[i]
		}
		t.rows = append(t.rows, row)
	}
}

func (s *Schema) placeOf(column string) contract.Place {
	return contract.Place{File: s.at.File, Line: cmp.Or(s.columnLines[strings.ToLower(column)], s.at.Line)}
}
