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
	for _, l := range p.lines {
		if l.form == headingForm && l.number != title && !l.quoted {
			if _, isCriterion := readLabel(l.text); !isCriterion {
				d.Sections = append(d.Sections, Passage{l.text.plain(), l.number})
			}
		}
		for _, text := range append([]rich{l.text}, l.cells...) {
			if text != "" {
				d.Prose = append(d.Prose, Passage{strings.ReplaceAll(string(text), codeMark, "`"), l.number})
			}
		}
	}
	return d
}
