// Package syntax helps to restate tree-sitter's nodes as terms.
package syntax

import (
	"slices"
	"strconv"
	"strings"

	"lattice/judge/lang/suite/term"
	"lattice/judge/lang/treesitter"
)

// Other restates a node that has no term of its own, keeping its operators and keywords.
func Other(n *treesitter.Node, restate func(*treesitter.Node) *term.Term) *term.Term {
	if len(n.Children) == 0 {
		return term.New(term.OpOther, strings.Join(strings.Fields(n.Text), " "))
	}
	var kids []*term.Term
	for _, child := range n.Children {
		if !child.Is(",", ";", `"`, "'", "line_continuation") {
			kids = append(kids, restate(child))
		}
	}
	return term.New(term.OpOther, n.Kind, kids...)
}

// Unescape gives the value of a string's content, whatever its quotes were.
func Unescape(content string) string {
	var value strings.Builder
	for {
		plain, rest, found := strings.Cut(content, `\`)
		value.WriteString(plain)
		if !found {
			return value.String()
		}
		if character, _, tail, err := strconv.UnquoteChar(`\`+rest, 0); err == nil {
			value.WriteRune(character)
			rest = tail
		} else if rest == "" || !strings.Contains("'\"`", rest[:1]) {
			value.WriteByte('\\')
		}
		content = rest
	}
}

// Join makes one string of the parts of a template, as far as they are literal.
func Join(parts []*term.Term) *term.Term {
	if slices.ContainsFunc(parts, func(part *term.Term) bool { return part.Op != term.OpLiteral }) {
		return term.Make(term.OpJoin, merged(parts)...)
	}
	return term.String(plain(parts))
}

// merged makes one literal of each run of them, so that it does not matter where a template was split.
func merged(parts []*term.Term) []*term.Term {
	var all []*term.Term
	for len(parts) > 0 {
		end := slices.IndexFunc(parts, func(part *term.Term) bool { return part.Op != term.OpLiteral })
		if end < 0 {
			end = len(parts)
		}
		if text := plain(parts[:end]); text != "" {
			all = append(all, term.String(text))
		}
		next := min(end+1, len(parts))
		all, parts = append(all, parts[end:next]...), parts[next:]
	}
	return all
}

func plain(literals []*term.Term) string {
	var text strings.Builder
	for _, part := range literals {
		text.WriteString(part.Plain())
	}
	return text.String()
}
