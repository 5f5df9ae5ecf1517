package jsfacts

import (
	"bytes"
	"slices"
	"strings"
	"text/scanner"

	"lattice/judge/contract"
)

// prismaBlock is a model, an enum, a datasource or the like.
type prismaBlock struct {
	keyword, name string
	lines         []prismaLine
	contract.Place
}

// prismaLine is a field, a setting, or an attribute of a block.
type prismaLine struct {
	// words are the tokens before the first attribute.
	words []string
	// attributes has the tokens between the brackets of each, by a name such as @db.Text or @@map.
	attributes map[string][]string
	contract.Place
}

// parsePrisma gives the first line that makes no sense, or 0.
func parsePrisma(file string, content []byte) (blocks []*prismaBlock, faultyLine int) {
	var s scanner.Scanner
	s.Init(bytes.NewReader(content))
	s.Mode = scanner.ScanIdents | scanner.ScanInts | scanner.ScanStrings | scanner.ScanComments | scanner.SkipComments
	s.Whitespace &^= 1 << '\n'
	// Prisma has escapes that Go has not, so the structure alone decides what is faulty.
	s.Error = func(*scanner.Scanner, string) {}
	var open *prismaBlock
	var tokens []string
	place, depth := contract.Place{File: file}, 0
	for token := s.Scan(); token != scanner.EOF; token = s.Scan() {
		if len(tokens) == 0 {
			place.Line = s.Line
		}
		switch {
		case token == '\n' && (depth > 0 || len(tokens) == 0):
		case token == '{' && open == nil && len(tokens) == 2:
			open, tokens = &prismaBlock{keyword: tokens[0], name: tokens[1], Place: place}, nil
		case (token == '\n' || token == '}') && depth == 0 && open != nil:
			if len(tokens) > 0 {
				open.lines, tokens = append(open.lines, newPrismaLine(tokens, place)), nil
			}
			if token == '}' {
				blocks, open = append(blocks, open), nil
			}
		case depth == 0 && strings.ContainsRune("\n{})", token):
			return blocks, place.Line
		default:
			depth += nesting(s.TokenText())
			tokens = append(tokens, s.TokenText())
		}
	}
	if open != nil || len(tokens) > 0 {
		return blocks, place.Line
	}
	return blocks, 0
}

func nesting(token string) int {
	switch token {
	case "(", "[":
		return 1
	case ")", "]":
		return -1
	}
	return 0
}

func newPrismaLine(tokens []string, place contract.Place) prismaLine {
	line := prismaLine{attributes: map[string][]string{}, Place: place}
	for i := 0; i < len(tokens); {
		if tokens[i] != "@" {
			line.words, i = append(line.words, tokens[i]), i+1
			continue
		}
		start := i
		for i++; i < len(tokens) && (tokens[i-1] == "@" || tokens[i-1] == "." || tokens[i] == "."); {
			i++
		}
		name, arguments := strings.Join(tokens[start:i], ""), []string{}
		for depth := 0; i < len(tokens) && (depth > 0 || tokens[i] == "("); i++ {
			if depth += nesting(tokens[i]); depth > 1 || depth == 1 && tokens[i] != "(" {
				arguments = append(arguments, tokens[i])
			}
		}
		line.attributes[name] = arguments
	}
	return line
}

// nameIn reads the name that an attribute takes first, or as `name:`.
func (l prismaLine) nameIn(attribute string) string {
	arguments := l.attributes[attribute]
	for i, token := range arguments {
		if strings.HasPrefix(token, `"`) && (i == 0 || i > 1 && arguments[i-2] == "name") {
			return strings.Trim(token, `"`)
		}
	}
	return ""
}

// fieldsIn reads the list of a key, without the options of its fields.
func (l prismaLine) fieldsIn(attribute string) []string {
	var fields []string
	arguments, depth := l.attributes[attribute], 0
	for _, token := range arguments[slices.Index(arguments, "[")+1:] {
		if depth += nesting(token); depth < 0 {
			break
		} else if depth == 0 && token != "," && token != ")" {
			fields = append(fields, token)
		}
	}
	return fields
}

func (l prismaLine) isList() bool { return slices.Contains(l.words, "[") }
