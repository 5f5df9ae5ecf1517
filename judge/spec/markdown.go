package spec

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"lattice/judge/lazy"
)

const (
	// maxDepth limits how deeply lists and quotes nest.
	maxDepth = 20
	// maxNameBytes limits the heading of a requirement, which each id below it repeats.
	maxNameBytes = 1 << 10
)

// form is the way in which a line is written.
type form int

const (
	proseForm form = iota
	itemForm
	headingForm
	rowForm
	codeForm
)

// line is one visible line.
type line struct {
	form   form
	number int
	source string
	// text is empty for a row, which has cells instead.
	text  rich
	cells []rich
	// table is set for a row.
	table *table
	// level is a heading's level.
	level int
	// ordinal is the number that an item is written with, or 0.
	ordinal int
	// language is that of a line of code.
	language string
	// depth counts the list items around the line.
	depth  int
	quoted bool
	// announces marks the label of a list of criteria that is known only by its place.
	announces bool
	// continues is true after the first line of a paragraph.
	continues bool
}

// page is a Markdown file as a flat list of lines.
type page struct {
	// lines leaves out codeLines.
	lines, codeLines []line
	code             []CodeBlock
	// fault is set when a part of the file is missing from lines.
	fault *Error

	source []byte
	// starts holds the offset of each line.
	starts []int
	// htmlQuotes counts the open <blockquote> and <pre> elements.
	htmlQuotes int
}

// readMarkdown leaves out goldmark's table extension, which drops surplus
// cells and the rows of a broken table: see table.go.
func readMarkdown(source string) *page {
	p := &page{source: []byte(strings.TrimSuffix(source, "\n") + "\n")}
	offset := 0
	for text := range strings.Lines(source) {
		p.starts = append(p.starts, offset)
		offset += len(text)
	}
	blocks := parser.DefaultBlockParsers()
	for i := range blocks {
		if block, ok := blocks[i].Value.(parser.BlockParser); ok {
			blocks[i].Value = shallowParser{block, p}
		}
	}
	p.addChildren(parser.NewParser(parser.WithBlockParsers(blocks...)).Parse(text.NewReader(p.source)), line{})
	return p
}

var unspacedMarker = lazy.Regexp(`^( *)(?:(#{1,6}|[-*+]|\d{1,9}[.)])[\x{a0}\x{202f}\x{3000}]|(#{2,6})(\pL))`)

// spaceMarkers puts an ordinary space after the markers of headings and items,
// where a word processor or a Chinese keyboard put another or none. Markdown
// would take such a line for more of the criterion above it.
func spaceMarkers(source string) string {
	var out strings.Builder
	for text := range strings.Lines(source) {
		if marker := unspacedMarker().FindStringSubmatch(text[:min(len(text), 64)]); marker != nil {
			text = marker[1] + marker[2] + marker[3] + " " + marker[4] + text[len(marker[0]):]
		}
		out.WriteString(text)
	}
	return out.String()
}

// shallowParser opens no block past maxDepth, where goldmark turns quadratic.
type shallowParser struct {
	parser.BlockParser
	page *page
}

func (s shallowParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for node := parent; node != nil; node = node.Parent() {
		if node.Kind() == ast.KindListItem || node.Kind() == ast.KindBlockquote {
			depth++
		}
	}
	if depth > maxDepth {
		_, position := reader.Position()
		s.page.refuse(position.Start, fmt.Sprintf("lists and quotes are nested more than %d deep", maxDepth))
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, pc)
}

func (p *page) refuse(offset int, cause string) {
	if p.fault == nil {
		p.fault = &Error{Line: p.lineAt(offset), Cause: cause}
	}
}

func (p *page) lineAt(offset int) int {
	number, _ := slices.BinarySearch(p.starts, offset+1)
	return number
}

// addChildren adds the blocks in parent. Their lines inherit from at.
func (p *page) addChildren(parent ast.Node, at line) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		p.addBlock(node, at)
		at.form, at.ordinal = proseForm, 0
	}
}

func (p *page) addBlock(node ast.Node, at line) {
	switch n := node.(type) {
	case *ast.ListItem:
		at.form, at.depth = itemForm, at.depth+1
		at.ordinal = p.ordinalOf(n)
		p.addChildren(n, at)
	case *ast.Blockquote:
		at.quoted = true
		p.addChildren(n, at)
	case *ast.List:
		p.addChildren(n, at)
	case *ast.Heading:
		// A rule right below a table or paragraph does not make it a title.
		lines := p.passages(n)
		if len(lines) == 1 && !isRow(lines[0].Text) || p.source[min(n.Pos(), len(p.source)-1)] == '#' {
			at.form, at.level = headingForm, n.Level
		}
		p.addLines(lines, at)
	case *ast.FencedCodeBlock:
		p.addFence(n, at)
	case *ast.CodeBlock:
		if lines := p.passages(n); len(lines) > 0 && isRow(lines[0].Text) {
			p.addLines(lines, at)
		} else {
			p.addCode(n, "", at)
		}
	case *ast.HTMLBlock:
		p.addHTML(n, at)
	default:
		p.addLines(p.passages(n), at)
	}
}

// ordinalOf reads an item's number from the source, since goldmark keeps only a list's first.
func (p *page) ordinalOf(item *ast.ListItem) int {
	rest := bytes.TrimLeft(p.source[min(max(item.Pos(), 0), len(p.source)):], " \t")
	number, _ := readNumber(string(rest[:min(len(rest), maxDigits+1)]), 0)
	return number
}

func (p *page) passages(node ast.Node) []Passage {
	segments := node.Lines().Sliced(0, node.Lines().Len())
	if html, ok := node.(*ast.HTMLBlock); ok && html.HasClosure() {
		segments = append(slices.Clip(segments), html.ClosureLine)
	}
	lines := make([]Passage, len(segments))
	for i, segment := range segments {
		lines[i] = Passage{Text: strings.TrimSpace(string(segment.Value(p.source))), Line: p.lineAt(segment.Start)}
	}
	return lines
}

func (p *page) addCode(node ast.Node, language string, at line) {
	if lines := node.Lines(); lines.Len() > 0 {
		p.code = append(p.code, CodeBlock{language, Passage{string(lines.Value(p.source)), p.lineAt(lines.At(0).Start)}})
	}
	at.form, at.language = codeForm, language
	for _, passage := range p.passages(node) {
		if passage.Text != "" {
			at.number, at.source, at.text = passage.Line, passage.Text, rich(codeMark+passage.Text+codeMark)
			p.codeLines, at.continues = append(p.codeLines, at), true
		}
	}
}

// hiddenHeading opens criteria in a dialect with no AC ids.
var hiddenHeading = lazy.Regexp(`(?im)^#{2,5} *(scenario|requirement|user story|acceptance|场景|需求|用户故事|验收)`)

func (p *page) addFence(fence *ast.FencedCodeBlock, at line) {
	p.addCode(fence, strings.ToLower(string(fence.Language(p.source))), at)
	lines := fence.Lines()
	unclosed := lines.Len() > 0 && lines.At(lines.Len()-1).Stop == len(p.source)
	if unclosed && (MayCite(lines.Value(p.source)) || hiddenHeading().Match(lines.Value(p.source))) {
		p.refuse(fence.Pos(), "the code block is never closed, and hides the criteria below it")
	}
}

// addHTML reads the text between tags too: a table right below <details> is
// still meant as one.
func (p *page) addHTML(block *ast.HTMLBlock, at line) {
	lines := p.passages(block)
	switch {
	case block.HTMLBlockType == ast.HTMLBlockType1:
		p.addCode(block, "", at)
	case block.HTMLBlockType == ast.HTMLBlockType2 && lastCommentEnd(lines) < 0:
		p.refuse(block.Pos(), "the HTML comment is never closed")
	default:
		p.addLines(lines, at)
	}
}

func lastCommentEnd(lines []Passage) int {
	last := len(lines) - 1
	for last >= 0 && !strings.Contains(lines[last].Text, "-->") {
		last--
	}
	return last
}

// addLines adds the lines of one block, without the comments that span them.
func (p *page) addLines(lines []Passage, at line) {
	lastEnd, inComment, inTable, quoted := lastCommentEnd(lines), false, false, at.quoted
	for i, passage := range lines {
		at.number, at.source = passage.Line, passage.Text
		if inComment {
			var closed bool
			if _, at.source, closed = strings.Cut(at.source, "-->"); !closed {
				continue
			}
			inComment = false
		}
		at.quoted = p.inHTMLQuote(at.source) || quoted
		heads := i+1 < len(lines) && isDelimiter(lines[i+1].Text)
		inTable = inTable || heads
		if at.form != headingForm && (isRow(at.source) || inTable && strings.Contains(at.source, "|")) {
			p.addRow(at, heads)
		} else {
			at.text = readInline(at.source)
			if start := at.text.openComment(); start >= 0 && i < lastEnd {
				at.text, inComment = at.text[:start], true
			}
			if at.text.plain() == "" {
				continue
			}
			if at.form == headingForm && len(at.text) > maxNameBytes && namedRequirement().MatchString(Fold(headingName(at))) {
				p.refuse(p.starts[at.number-1], fmt.Sprintf("a requirement's heading is longer than %d bytes", maxNameBytes))
			}
			p.lines = append(p.lines, at)
		}
		at.form, at.text, at.ordinal, at.continues = proseForm, "", 0, true
	}
}

var (
	quoteStart = lazy.Regexp(`(?i)<(blockquote|pre)[ >]`)
	quoteEnd   = lazy.Regexp(`(?i)</(blockquote|pre)>`)
)

// inHTMLQuote follows the quotes that are written as HTML, as bots write
// release notes, from one line to the next.
func (p *page) inHTMLQuote(source string) bool {
	if strings.HasPrefix(source, "<") && !strings.HasPrefix(source, "<!--") {
		p.htmlQuotes += len(quoteStart().FindAllStringIndex(source, -1))
	}
	if p.htmlQuotes == 0 {
		return false
	}
	p.htmlQuotes = max(0, p.htmlQuotes-len(quoteEnd().FindAllStringIndex(source, -1)))
	return true
}

// openComment returns where a comment starts that the line does not close, or -1.
func (r rich) openComment() int {
	blank := func(code string) string { return strings.Repeat(" ", len(code)) }
	return strings.Index(string(r.rewrite(keep, blank)), "<!--")
}
