package config

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
	"text/scanner"
)

// The fields of a statement in a Gradle script.
const (
	// Tokens lists its words, signs and strings. A string starts with a double quote, and has none at its end.
	Tokens = "tokens"
	// Block lists the statements in its braces.
	Block = "block"
)

// Gradle reads a Groovy or Kotlin script as a list of statements. It takes from
// those languages only what they share: comments, strings, brackets and lines.
func Gradle(content []byte) (*Value, error) {
	var s gradleScanner
	s.Init(bytes.NewReader(content))
	s.Mode, s.Whitespace = scanner.ScanIdents|scanner.ScanInts|scanner.ScanComments|scanner.SkipComments, 1<<' '|1<<'\t'
	// A stray byte or an odd number hides no statement.
	s.Error = func(*scanner.Scanner, string) {}
	statements := s.block(0)
	return statements, s.err
}

type gradleScanner struct {
	scanner.Scanner
	err error
}

func (s *gradleScanner) block(depth int) *Value {
	statements := List()
	if depth > maxDepth {
		s.err = errTooDeep
	}
	tokens, open := List(), 0
	end := func(block *Value) {
		if len(tokens.Items) > 0 || block != nil {
			statements.Items = append(statements.Items, &Value{Fields: map[string]*Value{Tokens: tokens, Block: List(block.Elements()...)}})
		}
		tokens, open = List(), 0
	}
	for s.err == nil {
		last := ""
		if len(tokens.Items) > 0 {
			last = tokens.Items[len(tokens.Items)-1].Text
		}
		switch token := s.Scan(); token {
		case scanner.EOF, '}':
			if (token == scanner.EOF) != (depth == 0) {
				s.err = errors.New("its braces do not match")
			}
			end(nil)
			return statements
		case '{':
			end(s.block(depth + 1))
		case '\n', ';':
			if open <= 0 && !slices.Contains([]string{",", "=", "."}, last) {
				end(nil)
			}
		case '"', '\'':
			tokens.Items = append(tokens.Items, &Value{Text: `"` + s.text(token, depth)})
		case '/':
			// Where no value precedes it, a slash opens one of Groovy's patterns.
			if slices.Contains([]string{"(", ",", "=", "~"}, last) {
				tokens.Items = append(tokens.Items, &Value{Text: `"` + s.text(token, depth)})
			}
		default:
			open += strings.Count("([", string(token)) - strings.Count(")]", string(token))
			tokens.Items = append(tokens.Items, &Value{Text: s.TokenText()})
		}
	}
	return statements
}

// text reads a string up to its closing quote, which may be a triple one.
func (s *gradleScanner) text(quote rune, depth int) string {
	quotes := 1
	if s.Peek() == quote {
		if s.Next(); s.Peek() != quote {
			return ""
		}
		s.Next()
		quotes = 3
	}
	var text strings.Builder
	for run := 0; run < quotes; {
		next := s.Next()
		if next == quote {
			run++
			continue
		}
		text.WriteString(strings.Repeat(string(quote), run))
		switch run = 0; {
		case next == scanner.EOF || s.err != nil:
			s.err = cmp.Or(s.err, errors.New("a string has no end"))
			return ""
		case next == '\\' && quotes == 1:
			text.WriteRune(s.Next())
		case next == '$' && quote == '"' && s.Peek() == '{':
			s.Next()
			for _, statement := range s.block(depth + 1).Items {
				text.WriteString("${" + strings.Join(statement.Get(Tokens).Strings(), "") + "}")
			}
		default:
			text.WriteRune(next)
		}
	}
	return text.String()
}
