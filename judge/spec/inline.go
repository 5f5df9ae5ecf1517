package spec

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// goldmark's inline parse is quadratic, so it gets one line or cell at a time,
// and one past these limits is read as it is written.
const (
	maxInlineBytes  = 8 << 10
	maxInlineMarkup = 256
)

// rich is text without markup, except that codeMark surrounds each code span.
type rich string

// codeMark cannot occur in a file that decode accepts.
const codeMark = "\x00"

func (r rich) plain() string {
	return strings.TrimSpace(strings.ReplaceAll(string(r), codeMark, ""))
}

// rewrite applies one function to the text outside code spans, and another to
// each span.
func (r rich) rewrite(prose, code func(string) string) rich {
	parts := strings.Split(string(r), codeMark)
	for i, part := range parts {
		if i%2 == 0 {
			parts[i] = prose(part)
		} else {
			parts[i] = code(part)
		}
	}
	return rich(strings.Join(parts, codeMark))
}

// end returns a suffix of r, which may begin inside a code span.
func (r rich) end(suffix string) rich {
	if strings.Count(string(r[:len(r)-len(suffix)]), codeMark)%2 == 1 {
		return rich(codeMark + suffix)
	}
	return rich(suffix)
}

func keep(s string) string { return s }

var (
	inlineParser = parser.NewParser(
		parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 0)),
		parser.WithInlineParsers(parser.DefaultInlineParsers()...),
	)
	invisible = strings.NewReplacer("\u200b", "", "\u2060", "", "\ufeff", "", "\u00ad", "")
)

func readInline(source string) rich { return renderInline(source, nil) }

// renderInline strips the markup of one line. When link is given, it chooses
// the text that stands for each link.
func renderInline(source string, link func(label, target string) string) rich {
	source = strings.TrimSpace(invisible.Replace(source))
	markup := 0
	for _, c := range []byte(source) {
		if strings.IndexByte("*_`[]<&\\", c) >= 0 {
			markup++
		}
	}
	if markup == 0 || markup > maxInlineMarkup || len(source) > maxInlineBytes {
		return rich(source)
	}
	r := inlineRenderer{source: []byte(source), link: link}
	return rich(strings.TrimSpace(r.children(inlineParser.Parse(text.NewReader(r.source)))))
}

type inlineRenderer struct {
	source []byte
	link   func(label, target string) string
}

func (r inlineRenderer) children(parent ast.Node) string {
	var out strings.Builder
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		if parameter := r.angled(node); parameter != "" && strings.HasSuffix(out.String(), "/") {
			out.WriteString(parameter)
		} else {
			out.WriteString(r.render(node))
		}
	}
	return out.String()
}

// angled returns what Markdown takes for a tag or a link in /items/<id> and /items/<int:id>.
func (r inlineRenderer) angled(node ast.Node) string {
	var written string
	switch n := node.(type) {
	case *ast.RawHTML:
		written = string(n.Segments.Value(r.source))
	case *ast.AutoLink:
		written = "<" + string(n.URL(r.source)) + ">"
	}
	if strings.ContainsAny(written, "/ !") || strings.EqualFold(written, "<br>") {
		return ""
	}
	return written
}

func (r inlineRenderer) render(node ast.Node) string {
	switch n := node.(type) {
	case *ast.Text:
		value := n.Value(r.source)
		if !n.IsRaw() {
			value = util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(value)))
		}
		return string(value)
	case *ast.CodeSpan:
		return codeMark + r.children(n) + codeMark
	case *ast.AutoLink:
		return string(n.URL(r.source))
	case *ast.RawHTML:
		return " "
	case *ast.Link:
		if r.link != nil {
			return r.link(rich(r.children(n)).plain(), string(n.Destination))
		}
	}
	return r.children(node)
}
