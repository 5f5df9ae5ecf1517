package plain

import (
	"fmt"
	"slices"
	"strings"

	"lattice/judge/evidence"
)

// Retries says what is spent and what is left, or nothing when that is of no concern.
func Retries(r *evidence.Report) string {
	retries := r.Retries
	if retries.Spent == 0 && (retries.Max == 0 || len(r.Attempts) == 0 && r.Verdict != evidence.VerdictFail) {
		return ""
	}
	line := fmt.Sprintf("Retries: %d of %d spent, %d left.", retries.Spent, retries.Max, retries.Left())
	if r.Verdict == evidence.VerdictFail && retries.Left() <= 1 {
		line += " If the next attempt keeps one of these failures, it goes to a person."
	}
	return line
}

// AttemptName is as in "Attempt 2 (spent a retry)".
func AttemptName(attempt evidence.Attempt) string {
	name := fmt.Sprintf("Attempt %d", attempt.Number)
	if attempt.Spent {
		name += " (spent a retry)"
	}
	return name
}

// AttemptOutcome names the failure that had stood longest, and counts the others.
func AttemptOutcome(attempt evidence.Attempt) string {
	if len(attempt.Failures) == 0 {
		return ""
	}
	line := Line(attempt.Failures[0].Message, NameBytes)
	if more := len(attempt.Failures) - 1 + attempt.Omitted; more > 0 {
		line += fmt.Sprintf(" (and %d more)", more)
	}
	return line
}

// Persistent describes the failures that several attempts in a row have had, and that are still there.
func Persistent(r *evidence.Report) []string {
	if len(r.Attempts) == 0 {
		return nil
	}
	var lines []string
	for _, failure := range r.Attempts[len(r.Attempts)-1].Failures {
		there := func(f evidence.Finding) bool { return f.ID == failure.ID && f.Effect() == evidence.StatusFail }
		if failure.Times > 1 && slices.ContainsFunc(r.Findings, there) {
			lines = append(lines, fmt.Sprintf("%s (%s, %d attempts in a row)", Line(failure.Message, NameBytes), Line(failure.Category, NameBytes), failure.Times))
		}
	}
	return lines
}

// Class is a finding's category and next action, or nothing.
func Class(f evidence.Finding) string {
	if f.Category == "" || f.Approval != nil {
		return ""
	}
	return Line(f.Category, NameBytes) + " → " + Line(f.Action, NameBytes)
}

// Lessons are the cited lessons, by the id of their finding.
type Lessons map[string][]evidence.Lesson

// Cite keeps a few lessons for each finding, as single lines. A lesson that
// fits many findings has its text beside the first alone.
func Cite(all []evidence.Lesson) Lessons {
	const perFinding, textBytes = 2, 600
	cited, told := Lessons{}, map[evidence.Place]bool{}
	for _, lesson := range all {
		if len(cited[lesson.Finding]) == perFinding {
			continue
		}
		lesson.Title, lesson.Text = Line(lesson.Title, NameBytes), Line(strings.Join(strings.Fields(lesson.Text), " "), textBytes)
		if told[lesson.Place] || lesson.Text == lesson.Title {
			lesson.Text = ""
		}
		cited[lesson.Finding], told[lesson.Place] = append(cited[lesson.Finding], lesson), true
	}
	return cited
}
