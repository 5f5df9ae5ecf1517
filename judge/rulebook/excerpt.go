package rulebook

import (
	"math"
	"slices"
	"strings"

	"lattice/judge/rulebook/terms"
)

const (
	// passageBytes is the length past which a passage ends at the next paragraph or item.
	passageBytes = 700
	gapMark      = "[…]\n"
)

// passage is a run of a page's lines that can be read alone, under its headings.
type passage struct {
	first, last int
	// headings are the lines of those above it.
	headings []int
}

// passages divides a page at its headings, and its long sections outside code and tables.
func (p *Page) passages() (all []passage) {
	var headings, levels []int
	bytes, counted := 0, 0
	for _, line := range p.Lines {
		for ; counted < line.Line-1; counted++ {
			bytes += len(p.Raw[counted])
		}
		if isHeading(line) {
			above, _ := slices.BinarySearch(levels, line.Level)
			headings, levels = append(slices.Clone(headings[:above]), line.Line), append(levels[:above], line.Level)
		}
		opens := line.Item && line.Depth == 1 || line.Depth == 0 && line.Line > 1 && p.Raw[line.Line-2] == ""
		if len(all) > 0 && !isHeading(line) && (bytes < passageBytes || !opens) {
			continue
		}
		if len(all) > 0 {
			all[len(all)-1].last = line.Line - 1
		}
		all, bytes = append(all, passage{line.Line, len(p.Raw), headings}), 0
	}
	return all
}

// excerpt is the passages of a match that best answer the work, in the page's order and within a limit.
// It is empty when none fits.
func (s *survey) excerpt(m *match, limit int) string {
	p := m.entry.Page()
	passages := slices.DeleteFunc(p.passages(), func(at passage) bool {
		holds := func(section Section) bool { return section.Line <= at.first && at.first <= section.End }
		onlyHeading := slices.Contains(at.headings, at.first) && strings.Count(p.between(at.first, at.last), "\n") == 1
		return onlyHeading || len(m.sections) > 0 && !slices.ContainsFunc(m.sections, holds)
	})
	kept, room := make([]bool, len(p.Raw)), limit-len(gapMark)
	for _, at := range best(passages, len(passages), func(at passage) float64 { return s.worthOfPassage(p, at) }) {
		var lines []int
		// A gap may open before the passage, and before each heading.
		cost := len(gapMark)
		for _, line := range at.headings {
			if line < at.first && !kept[line-1] {
				lines, cost = append(lines, line), cost+len(gapMark)
			}
		}
		for line := at.first; line <= at.last; line++ {
			lines = append(lines, line)
		}
		for _, line := range lines {
			cost += len(p.Raw[line-1]) + 1
		}
		if cost <= room {
			room -= cost
			for _, line := range lines {
				kept[line-1] = true
			}
		}
	}
	if !slices.Contains(kept, true) {
		return ""
	}
	var text strings.Builder
	for i, line := range p.Raw {
		if kept[i] {
			text.WriteString(line + "\n")
		} else if i > 0 && kept[i-1] {
			text.WriteString(gapMark)
		}
	}
	return text.String()
}

func (s *survey) worthOfPassage(p *Page, at passage) (worth float64) {
	text := p.between(at.first, at.last)
	found := slices.Clone(s.scanner.Scan(text))
	for _, line := range at.headings {
		found = append(found, s.scanner.Scan(p.Raw[line-1])...)
	}
	counts := map[terms.ID]float64{}
	for _, term := range found {
		worth += s.worth[term] * (saturated(counts[term]+1) - saturated(counts[term]))
		counts[term]++
	}
	return worth / math.Sqrt(max(1, float64(len(text))/passageBytes))
}
