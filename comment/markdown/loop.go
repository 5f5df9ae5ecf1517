package markdown

import (
	"slices"

	"lattice/judge/evidence"
	"lattice/judge/terminal/plain"
)

// The bytes that the parts of Attempts may take.
const (
	attemptsBytes   = 2_500
	persistentBytes = 1_200
)

// Attempts shows the retries and the failing pushes. For an escalation it is
// the brief: what keeps failing, and what was tried.
func Attempts(r *evidence.Report) string {
	newest := slices.Clone(r.Attempts)
	slices.Reverse(newest)
	tried := List[evidence.Attempt]{Items: newest, Render: attempt, Separator: "\n", Singular: "attempt"}.Within(attemptsBytes)
	if r.Escalation != nil {
		bullet := func(line string) string { return "- " + Text(line, plain.SentenceBytes) }
		persistent := List[string]{Items: plain.Persistent(r), Render: bullet, Separator: "\n", Singular: "failure"}.Within(persistentBytes)
		tried = Blocks(titled("What keeps failing", persistent), titled("What was tried", tried))
	}
	return Section("Attempts", Blocks(plain.Retries(r), tried, Text(r.SpecAdvice, plain.SentenceBytes)))
}

func titled(title, list string) string {
	if list == "" {
		return ""
	}
	return "**" + title + "**\n\n" + list
}

func attempt(a evidence.Attempt) string {
	what := Join(", ", plain.AttemptName(a), Join(" ", Code(plain.Commit(a.HeadSHA), plain.NameBytes), Text(a.Subject, plain.NameBytes)))
	return "- " + Join(" → ", what, Text(plain.AttemptOutcome(a), plain.SentenceBytes))
}

// lessons link to the base, which is where they were read.
func (l Links) lessons(f evidence.Finding) string {
	const textBytes = 600
	base := Links{RepoURL: l.RepoURL, SHA: l.baseSHA}
	var lines []string
	for _, lesson := range l.cited[f.ID] {
		source := Join(", from ", Text(lesson.Title, plain.NameBytes), base.Place(lesson.Place))
		lines = append(lines, item("Lesson: ", Join(" — ", source, Text(lesson.Text, textBytes))))
	}
	return Join("\n", lines...)
}
