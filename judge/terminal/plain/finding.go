package plain

import (
	"strings"

	"lattice/judge/evidence"
)

// Details are the lines under a finding's message: expected, seen, next,
// category and who approved it.
func Details(f evidence.Finding) []string {
	var lines []string
	add := func(lead, value string) {
		if value != "" {
			lines = append(lines, lead+value)
		}
	}
	quote := func(lead, text string) {
		if excerpt := Quote(text); excerpt.Omitted == 0 && !strings.Contains(excerpt.Text, "\n") {
			add(lead+" ", excerpt.Text)
		} else {
			lines = append(append(lines, lead), excerpt.Quoted()...)
		}
	}
	quote("Expected:", f.Expected)
	quote("Seen:", f.Seen)
	add("Next: ", Line(f.Next, SentenceBytes))
	add("Category: ", Class(f))
	if f.Approval != nil {
		add("Approved by: ", Line(f.Approval.By, NameBytes))
		add("Reason: ", Line(f.Approval.Reason, SentenceBytes))
	}
	return lines
}

// Quoted puts a bar before each line, so that none can pass for one of ours,
// and says how much is missing.
func (e Excerpt) Quoted() []string {
	var lines []string
	for line := range strings.Lines(e.Text) {
		lines = append(lines, strings.TrimRight("│ "+line, " \n"))
	}
	if e.Omitted > 0 {
		lines = append(lines, LeftOut(e.Omitted, "byte", ""))
	}
	return lines
}
