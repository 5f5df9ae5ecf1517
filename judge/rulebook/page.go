package rulebook

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"lattice/judge/spec"
)

// Page is an entry, parsed in full.
type Page struct {
	// Note has the front matter as written (Fields), and the text (Lines, Code, Raw).
	spec.Note
	// Fault says why the entry cannot be read. The page is then empty but for its Title.
	Fault error
	// Title is the top heading, or else the file's name.
	Title string
	// Sections has one for each heading, the title's included, in the order of the file.
	Sections []Section
	// RuntimeRules is nil when there is no such section.
	RuntimeRules *Section
	// Questions are those to answer before a design.
	Questions []spec.Passage
}

// Section is a heading, and all that stands under it.
type Section struct {
	Heading string
	Level   int
	// Line is the heading's, and End the section's last.
	Line, End int
	// Lines includes those of deeper sections.
	Lines []spec.Line
}

// Page parses the entry on first use.
func (e *Entry) Page() *Page {
	e.parse.Do(func() {
		p := &Page{Fault: e.fault}
		if p.Fault == nil {
			p.Note, p.Fault = spec.ParseNote([]byte(e.source))
		}
		p.readSections()
		p.Title = cmp.Or(p.Title, p.Fields["title"].Text, e.name())
		e.page = p
	})
	return e.page
}

func (p *Page) readSections() {
	for i, line := range p.Lines {
		if !isHeading(line) {
			continue
		}
		s := Section{Heading: line.Text, Level: line.Level, Line: line.Line, End: len(p.Raw), Lines: p.Lines[i+1:]}
		if next := slices.IndexFunc(s.Lines, func(l spec.Line) bool { return isHeading(l) && l.Level <= s.Level }); next >= 0 {
			s.Lines, s.End = s.Lines[:next], s.Lines[next].Line-1
		}
		if len(p.Sections) == 0 && s.Level == 1 {
			p.Title = s.Heading
		}
		p.Sections = append(p.Sections, s)
	}
	asked := 0
	for i, s := range p.Sections {
		switch name := headingKey(s.Heading); {
		case p.RuntimeRules == nil && startsWithAny(name, "runtime rule", "运行时规则", "运行规则"):
			p.RuntimeRules = &p.Sections[i]
		case s.Line > asked && startsWithAny(name, "设计前确认", "设计前问题", "设计前需确认", "pre design question", "predesign question", "pre design confirmation",
			"questions before design", "questions to confirm", "questions to answer before", "confirm before design", "before design", "design question"):
			p.Questions, asked = append(p.Questions, s.questions()...), s.End
		}
	}
}

func isHeading(l spec.Line) bool { return l.Level > 0 && !l.Quoted }

// headingKey is a heading's words, without its number.
func headingKey(heading string) string {
	if number, rest, found := strings.Cut(heading, "、"); found && strings.Trim(number, "一二三四五六七八九十") == "" {
		heading = rest
	}
	return strings.TrimLeftFunc(spec.Words(heading), func(r rune) bool { return r == ' ' || unicode.IsDigit(r) })
}

func startsWithAny(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// questions are a section's outer items and its rows, or else its lines that ask something.
func (s Section) questions() []spec.Passage {
	var listed, asking []spec.Passage
	open := false
	for _, l := range s.Lines {
		switch {
		case l.Item && l.Depth == 1:
			listed = append(listed, spec.Passage{Text: strings.TrimPrefix(l.Text, "[ ] "), Line: l.Line})
		case open && l.Depth == 1 && l.Cells == nil:
			listed[len(listed)-1].Text += " " + l.Text
		case l.Header != nil && len(l.Cells) > 0:
			cell := slices.IndexFunc(l.Cells, asks)
			if cell < 0 {
				cell = max(0, slices.IndexFunc(l.Cells, func(cell string) bool { return len(cell) > len("Q10.") }))
			}
			listed = append(listed, spec.Passage{Text: l.Cells[cell], Line: l.Line})
		case asks(l.Text):
			asking = append(asking, l.Passage)
		}
		open = l.Depth == 1 && (l.Item || open)
	}
	if listed == nil {
		return asking
	}
	return slices.DeleteFunc(listed, func(q spec.Passage) bool {
		return slices.Contains([]string{"", "none", "n a", "无"}, spec.Words(q.Text))
	})
}

func asks(text string) bool { return strings.ContainsAny(text, "?？") }

// Text is a section as written, with its heading.
func (p *Page) Text(s Section) string { return p.between(s.Line, s.End) }

func (p *Page) between(first, last int) string {
	return strings.Trim(strings.Join(p.Raw[first-1:last], "\n"), "\n") + "\n"
}

// textOf is a line's text, or its cells'.
func textOf(l spec.Line) string {
	if l.Cells != nil {
		return strings.Join(l.Cells, " | ")
	}
	return l.Text
}

func (p *Page) codeBetween(first, last int) []spec.CodeBlock {
	from := func(line int) int {
		i, _ := slices.BinarySearchFunc(p.Code, line, func(b spec.CodeBlock, line int) int { return b.Line - line })
		return i
	}
	return p.Code[from(first):from(last+1)]
}

// topics are the outermost sections below the title: on a page of knowledge, each is a fact of its own.
func (p *Page) topics() (topics []Section) {
	end := 0
	for i, s := range p.Sections {
		if holdsAll := s.End == len(p.Raw) && i < len(p.Sections)-1 && len(topics) == 0; s.Line > end && !holdsAll && s.Heading != p.Title {
			topics, end = append(topics, s), s.End
		}
	}
	return topics
}

// lastDay is that of a line "expires_at: DATE" in the section, as a promoted lesson has.
func (s Section) lastDay() string {
	for _, line := range s.Lines {
		if label, value, found := strings.Cut(spec.Fold(line.Text), ":"); found && len(label) < maxLabelBytes && spec.Words(label) == "expires at" {
			return Date(value)
		}
	}
	return ""
}
