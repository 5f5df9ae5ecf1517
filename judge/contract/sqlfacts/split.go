package sqlfacts

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"

	"lattice/judge/lazy"
)

// token is a word, a quoted name, a string, a comment or one sign.
type token struct {
	text         string
	offset, line int
}

func (t token) is(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(t.text, word) })
}

// name is the token without the quotes of an identifier.
func (t token) name() string { return strings.Trim(t.text, "`\"") }

// scanner finds where the statements of either dialect start and end, so that
// one which no parser takes costs only itself.
type scanner struct {
	text         string
	offset, line int
	// delimiter ends a statement too, after the mysql client's DELIMITER command.
	delimiter string
}

// wideSigns are typed for their ASCII twins on a Chinese keyboard.
const wideSigns = "，；（）"

var dollarQuote = lazy.Regexp(`^\$([A-Za-z_]\w*)?\$`)

// next returns a token with no text at the end.
func (s *scanner) next() token {
	s.advance(len(s.text) - s.offset - len(strings.TrimLeft(s.text[s.offset:], " \t\r\n\f\u00a0\u3000")))
	rest := s.text[s.offset:]
	t := token{offset: s.offset, line: s.line}
	if s.delimiter != "" && strings.HasPrefix(rest, s.delimiter) {
		t.text = ";"
		s.advance(len(s.delimiter))
	} else if r, size := utf8.DecodeRuneInString(rest); strings.ContainsRune(wideSigns, r) {
		t.text = width.Narrow.String(string(r))
		s.advance(size)
	} else if rest != "" {
		t.text = rest[:tokenLength(rest)]
		s.advance(len(t.text))
	}
	return t
}

func (s *scanner) advance(bytes int) {
	s.line += strings.Count(s.text[s.offset:s.offset+bytes], "\n")
	s.offset += bytes
}

// skipPast moves beyond the next end, and returns what it passed.
func (s *scanner) skipPast(end string) string {
	rest := s.text[s.offset:]
	passed := rest[:through(rest, 0, end)]
	s.advance(len(passed))
	return passed
}

func through(text string, from int, end string) int {
	if i := strings.Index(text[from:], end); i >= 0 {
		return from + i + len(end)
	}
	return len(text)
}

func isComment(text string) bool {
	return strings.HasPrefix(text, "--") || strings.HasPrefix(text, "/*") || strings.HasPrefix(text, "# ")
}

func tokenLength(text string) int {
	switch c := text[0]; {
	case strings.HasPrefix(text, "/*"):
		return through(text, 2, "*/")
	case isComment(text):
		return through(text, 0, "\n")
	case c == '\'', c == '"', c == '`':
		return quotedLength(text)
	case c == '$' && dollarQuote().MatchString(text):
		tag := dollarQuote().FindString(text)
		return through(text, len(tag), tag)
	}
	word := strings.IndexFunc(text, func(r rune) bool {
		return strings.ContainsRune(wideSigns+"\u00a0\u3000", r) || r < 0x80 && r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	})
	if word < 0 {
		return len(text)
	}
	return max(1, word)
}

func quotedLength(text string) int {
	for i := 1; i < len(text); i++ {
		// A backslash escapes in MySQL only, so 'C:\' is closed when a value can end there.
		closesValue := i+2 < len(text) && text[i+1] == text[0] && strings.IndexByte(",);\n", text[i+2]) >= 0
		switch {
		case text[i] == '\\' && !closesValue, text[i] == text[0] && i+1 < len(text) && text[i+1] == text[0]:
			i++
		case text[i] == text[0]:
			return i + 1
		}
	}
	return len(text)
}

// split calls visit with each statement of a script that starts on a line.
func split(text string, line int, visit func(statement)) {
	s := scanner{text: text, line: line}
	current, blocks := statement{}, 0
	finish := func() {
		if len(current.tokens) > 0 {
			visit(current)
		}
		current, blocks = statement{}, 0
	}
	var previous token
	for t := s.next(); t.text != ""; previous, t = t, s.next() {
		switch {
		case isComment(t.text):
			current.abridged = current.abridged || len(current.tokens) > 0 && elision().MatchString(t.text)
			continue
		case len(current.tokens) == 0 && t.is("DELIMITER"):
			s.delimiter = strings.TrimSpace(s.skipPast("\n"))
			continue
		case len(current.tokens) == 0 && t.is(`\`):
			s.skipPast("\n")
			continue
		case t.is(";") && blocks <= 0:
			if previous.is("STDIN") {
				s.skipPast("\n\\.")
			}
			finish()
			continue
		case t.is("BEGIN", "CASE") && !previous.is("END") && current.isRoutine():
			blocks++
		case t.is("END") && blocks > 0 && !s.peek().is("IF", "LOOP", "WHILE", "REPEAT"):
			blocks--
		case t.line > previous.line && s.opensStatement(t) && !current.isRoutine() && (len(current.tokens) == 0 || !current.tokens[0].is("WITH", "EXPLAIN")):
			// Specs often leave the semicolon out.
			finish()
		}
		if len(current.tokens) <= maxTokens {
			current.tokens = append(current.tokens, t)
		}
	}
	finish()
}

var elision = lazy.Regexp(`(?i)^\W*(\.\.\.|…)|(existing|other|remaining) (columns|fields)|(其他|其余|原有|现有|已有)字段`)

func (s *scanner) peek() token {
	ahead := *s
	return ahead.next()
}

func (s *scanner) opensStatement(t token) bool {
	return t.is("CREATE") || t.is("ALTER", "DROP") && s.peek().is("TABLE") || t.is("INSERT") && s.peek().is("INTO")
}
