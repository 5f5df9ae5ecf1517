package terminal

import (
	"lattice/judge/evidence"
	"lattice/judge/terminal/plain"
)

func (p *Printer) attempts(r *evidence.Report) []string {
	var lines []string
	for _, attempt := range r.Attempts {
		lines = append(lines, plain.AttemptName(attempt)+", "+plain.Line(attempt.Subject, plain.NameBytes)+" → "+plain.AttemptOutcome(attempt))
	}
	if r.Escalation != nil {
		lines = append(lines, indent("Keeps failing: ", plain.Persistent(r))...)
	}
	for _, line := range []string{plain.Retries(r), plain.Line(r.SpecAdvice, plain.SentenceBytes)} {
		if line != "" {
			lines = append(lines, line)
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return append([]string{p.bold("Attempts")}, indent("  ", lines)...)
}

func lessonLines(lessons []evidence.Lesson) []string {
	var lines []string
	for _, lesson := range lessons {
		lines = append(lines, "Lesson: "+lesson.Title+" ("+plain.Place(lesson.Place)+")")
		lines = append(lines, plain.Excerpt{Text: lesson.Text}.Quoted()...)
	}
	return lines
}
