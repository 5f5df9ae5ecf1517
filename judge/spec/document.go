package spec

import "strings"

// title is the line of the heading that names the whole file, or 0.
func (p *page) title() int {
	number := 0
	headings := 0
	for _, l := range p.lines {
		if l.form != headingForm {
			continue
		}
		if headings++; (l.level == 1) != (headings == 1) {
			return 0
		}
		if headings == 1 {
			number = l.number
		}
	}
	if headings == 1 {
		return 0
	}
	return number
}

func (p *page) document() Document {
	d := Document{Code: p.code}
	title := p.title()
	headers := map[*table][]string{}
	for _, l := range p.lines {
		shown := l.export(title)
		if shown.Header = headers[l.table]; l.table != nil && l.table.headerLine == l.number {
			headers[l.table] = shown.Cells
		}
		d.Lines = append(d.Lines, shown)
		if l.form == headingForm && l.number != title && !l.quoted {
			if _, isCriterion := readLabel(l.text); !isCriterion {
				d.Sections = append(d.Sections, Passage{l.text.plain(), l.number})
			}
		}
		for _, text := range append([]rich{l.text}, l.cells...) {
			if text != "" {
				d.Prose = append(d.Prose, Passage{text.ticked(), l.number})
			}
		}
	}
	return d
}

func (l line) export(title int) Line {
	shown := Line{Passage: Passage{l.text.ticked(), l.number}, Source: l.source, Item: l.form == itemForm, Depth: l.depth, Quoted: l.quoted}
	if l.form == headingForm {
		shown.Level, shown.Title = l.level, l.number == title
	}
	for _, cell := range l.cells {
		shown.Cells = append(shown.Cells, cell.ticked())
	}
	return shown
}

func (r rich) ticked() string { return strings.ReplaceAll(string(r), codeMark, "`") }
