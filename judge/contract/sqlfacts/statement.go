package sqlfacts

import (
	"slices"
	"strings"
	"unicode"

	"lattice/judge/contract"
	"lattice/judge/lazy"
)

// maxTokens bounds a statement, because Postgres's parser recurses on the C stack.
const maxTokens = 20_000

type statement struct {
	// tokens holds no comments.
	tokens []token
	// abridged means that a comment or an ellipsis stands for columns that are left out.
	abridged bool
}

// withoutEllipses makes a spec's CREATE TABLE whole where dots or a comment stand for columns.
func (s statement) withoutEllipses() statement {
	if !s.tokens[0].is("CREATE") || s.kind() != contract.Tables || len(s.tokens) > maxTokens {
		return s
	}
	kept, depth := []token{s.tokens[0]}, 0
	for i := 1; i < len(s.tokens); i++ {
		t, last := s.tokens[i], kept[len(kept)-1]
		isDots := t.is(".") && (s.tokens[i-1].is(".") || i+1 < len(s.tokens) && s.tokens[i+1].is("."))
		if isDots || strings.Trim(t.text, "…") == "" {
			t.text, s.abridged = ",", s.abridged || depth == 1
		}
		switch {
		case t.is(",") && (depth == 0 || last.is(",", "(")):
			continue
		case t.is("("):
			depth++
		case t.is(")"):
			if depth--; last.is(",") {
				kept = kept[:len(kept)-1]
			}
		}
		kept = append(kept, t)
	}
	s.tokens = kept
	return s
}

// withoutIndexes takes MySQL's INDEX name (column) out of a CREATE TABLE, since specs write it into Postgres tables too.
func (s statement) withoutIndexes() statement {
	var kept []token
	depth, inIndex := 0, false
	for i, t := range s.tokens {
		if depth == 1 && t.is(",", ")") {
			inIndex = t.is(",") && s.tokens[0].is("CREATE") && isIndex(s.tokens[i+1:])
		}
		if t.is("(") {
			depth++
		} else if t.is(")") {
			depth--
		}
		if !inIndex {
			kept = append(kept, t)
		}
	}
	s.tokens = kept
	return s
}

// isIndex tells an index from a column such as key varchar(8).
func isIndex(tokens []token) bool {
	if len(tokens) > 0 && tokens[0].is("FULLTEXT", "SPATIAL") {
		tokens = tokens[1:]
	}
	open := slices.IndexFunc(tokens[:min(len(tokens), 3)], func(t token) bool { return t.is("(") })
	return open > 0 && open+1 < len(tokens) && tokens[0].is("INDEX", "KEY") && !unicode.IsDigit(rune(tokens[open+1].text[0]))
}

// opening is the tokens that say what sort of statement this is.
func (s statement) opening() []token {
	tokens := s.tokens[:min(len(s.tokens), 12)]
	if i := slices.IndexFunc(tokens, func(t token) bool { return t.is("(", "AS", "ON", "SELECT") }); i >= 0 {
		return tokens[:i]
	}
	return tokens
}

// object is the index of the word that says what a statement creates, alters or drops, or -1.
func (s statement) object() int {
	return slices.IndexFunc(s.opening(), func(t token) bool {
		return t.is("TABLE", "INDEX", "INTO", "TRIGGER", "PROCEDURE", "FUNCTION", "RULE", "EVENT", "VIEW", "TYPE", "PUBLICATION", "EXTENSION")
	})
}

func (s statement) isRoutine() bool {
	i := s.object()
	return i > 0 && s.tokens[0].is("CREATE") && s.tokens[i].is("TRIGGER", "PROCEDURE", "FUNCTION", "RULE", "EVENT")
}

// kind is empty for a statement that changes neither tables nor rows.
func (s statement) kind() contract.Kind {
	first, i := s.tokens[0], s.object()
	has := func(words ...string) bool {
		return slices.ContainsFunc(s.tokens[:max(i, 0)], func(t token) bool { return t.is(words...) })
	}
	switch {
	case first.is("INSERT", "REPLACE", "COPY"):
		return contract.Seeds
	case i < 1 || !first.is("CREATE", "ALTER", "DROP", "RENAME") || has("TEMP", "TEMPORARY", "VIRTUAL"):
		return ""
	case s.tokens[i].is("TABLE"), s.tokens[i].is("INDEX") && (has("UNIQUE") || first.is("DROP")):
		return contract.Tables
	default:
		return ""
	}
}

// table guesses which table a statement that does not parse is about.
func (s statement) table() string {
	i := s.object()
	if i >= 0 && s.tokens[i].is("INDEX") {
		if i = slices.IndexFunc(s.tokens, func(t token) bool { return t.is("ON") }); i < 0 {
			return ""
		}
	}
	name, wanted := "", true
	for _, t := range s.tokens[max(i, 0)+1:] {
		switch {
		case t.is("IF", "NOT", "EXISTS", "ONLY", "[", "]", "$", "{", "}", "<", ">"):
		case t.is("."):
			wanted = true
		case !wanted || t.is("("):
			return name
		default:
			name, wanted = t.name(), false
		}
	}
	return name
}

// listsValues is false for an INSERT that takes its rows from a query.
func (s statement) listsValues() bool {
	i := slices.IndexFunc(s.tokens, func(t token) bool { return t.is("VALUES", "SET", "SELECT") })
	return i < 0 || !s.tokens[i].is("SELECT")
}

var quotedPlaceholder = lazy.Regexp(`^'(<[\w ]+>|\$?\{\w+\}|\.\.\.|…)'$`)

// hasPlaceholder reports whether an INSERT is a program's query, and no data.
func (s statement) hasPlaceholder(inSpec bool) bool {
	for i, t := range s.tokens[1:] {
		startsValue := s.tokens[i].is("(", ",")
		// In a spec, a variable or '<name>' also stands for a value.
		if inSpec && startsValue && (t.is("@") || quotedPlaceholder().MatchString(t.text)) {
			return true
		}
		if startsValue && t.is("?", "$", ":", "%", "#", "{", "<", ".", "…") && (i+2 >= len(s.tokens) || !t.is(".") || s.tokens[i+2].is(".")) {
			return true
		}
	}
	return false
}

// text leaves out the comments, and the few words that keep SQLite's tables
// and rows from reading as Postgres's.
func (s statement) text(spell func(token) string) string {
	var out strings.Builder
	end, last := s.tokens[0].offset, len(s.tokens)-1
	for i, t := range s.tokens {
		if t.offset > end {
			out.WriteByte(' ')
		}
		end = t.offset + len(t.text)
		tableOption := i >= last-1 && t.is("STRICT", "WITHOUT", "ROWID") && s.tokens[last].is("STRICT", "ROWID")
		conflictRule := (i == 1 || i == 2) && s.tokens[0].is("INSERT") && s.tokens[1].is("OR")
		if !tableOption && !conflictRule && !t.is("AUTOINCREMENT") {
			out.WriteString(spell(t))
		}
	}
	return out.String()
}

// forPostgres quotes what Postgres would refuse and SQLite takes: a name in backticks, or a table called user.
func forPostgres(t token) string {
	if strings.HasPrefix(t.text, "`") || t.is("user") {
		return `"` + t.name() + `"`
	}
	return t.text
}

func asWritten(t token) string { return t.text }

// lines finds the line of each column that a statement defines, and of each row that it inserts.
func (s statement) lines() (columns map[string]int, rows []int) {
	columns = map[string]int{}
	depth := 0
	for i, t := range s.tokens[1:] {
		previous, name := s.tokens[i], strings.ToLower(t.name())
		switch {
		case t.is("("):
			if depth++; depth == 1 && (previous.is("VALUES", "VALUE") || previous.is(",") && len(rows) > 0) {
				rows = append(rows, t.line)
			}
		case t.is(")"):
			depth--
		case columns[name] == 0 && depth <= 1 && previous.is("(", ",", "ADD", "COLUMN", "MODIFY", "ALTER", "EXISTS", "TO", "DROP"):
			columns[name] = t.line
		}
	}
	return columns, rows
}
