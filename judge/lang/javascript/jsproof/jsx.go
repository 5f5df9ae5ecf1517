package jsproof

import (
	"encoding/json"
	"fmt"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/treesitter"
)

// element visits what a JSX element holds, and gives each run of text a mutant.
func (r *rewriter) element(node *treesitter.Node, in place) {
	// A compiler may look the text of this element up in a catalog.
	translated := node.Field("open_tag").Field("name").String() == "Trans"
	from := node.Offset
	for _, child := range node.Children {
		if child.Is("jsx_text", "html_character_reference") {
			continue
		}
		if written := string(r.source[from:child.Offset]); !translated && strings.TrimSpace(written) != "" {
			r.markup(from, written, shownText(written), in)
		}
		r.visit(child, in)
		from = end(child)
	}
}

// attribute gives a mutant to a value in quotes, as one in braces has.
func (r *rewriter) attribute(node *treesitter.Node, in place) {
	value := node.Children[len(node.Children)-1]
	if value.Is("string") && len(value.Text) >= 2 && !strings.Contains(value.Text, "\n") {
		r.markup(value.Offset, value.Text, value.Text[1:len(value.Text)-1], in)
	} else {
		r.children(node, in)
	}
}

// markup replaces what is written at an offset by an expression with the same value.
func (r *rewriter) markup(offset int, written, value string, in place) {
	literal, err := json.Marshal(value)
	// Only the compiler knows every character reference.
	if err != nil || strings.Contains(written, "&") {
		return
	}
	first := offset + len(written) - len(strings.TrimLeft(written, " \t\n"))
	if question := r.plant(lang.OtherConstant, first, offset+len(strings.TrimRight(written, " \t\n")), in); question != "" {
		r.insert(offset, "{"+fmt.Sprintf(otherValue, question)+string(literal)+")"+strings.Repeat("\n", strings.Count(written, "\n"))+"}")
		r.copied = offset + len(written)
	}
}

// shownText follows JSX: space around a line break goes, and lines are joined by one.
func shownText(written string) string {
	var shown []string
	lines := strings.Split(written, "\n")
	for i, line := range lines {
		if i > 0 {
			line = strings.TrimLeft(line, " \t")
		}
		if i < len(lines)-1 {
			line = strings.TrimRight(line, " \t")
		}
		if line != "" {
			shown = append(shown, line)
		}
	}
	return strings.Join(shown, " ")
}
