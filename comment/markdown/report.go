package markdown

import (
	"fmt"

	"lattice/judge/evidence"
	"lattice/judge/terminal/plain"
)

// Commits says which commits were judged.
func Commits(r *evidence.Report) string {
	base := Join(" at ", Code(r.BaseRef, plain.NameBytes), Code(plain.Commit(r.BaseSHA), plain.NameBytes))
	return Join(" against ", Code(plain.Commit(r.HeadSHA), plain.NameBytes), base)
}

// Unchecked is one line on what a partial run did not check.
func Unchecked(r *evidence.Report) string {
	const aboveLongest = 2000
	return Text(plain.Unchecked(r), aboveLongest)
}

// Error says whose fault an error is, and what to do about it.
func Error(r *evidence.Report) string {
	if r.Error == nil {
		return ""
	}
	return Blocks(
		plain.Fault(r.Error.Fault)+" Comment `/lattice rerun` to judge again.",
		Excerpt(plain.Cause(r.Error)),
	)
}

// Escalation says who handed the pull request to a person, and why.
func Escalation(r *evidence.Report) string {
	if r.Escalation == nil {
		return ""
	}
	var inherited string
	if from := r.Escalation.From; from > 0 {
		inherited = fmt.Sprintf("It was raised on pull request %d, whose branch or commits this one carries on.", from)
	}
	return Join("\n",
		Join(": ", "Escalated by "+Code(r.Escalation.By, plain.NameBytes), Text(r.Escalation.Reason, plain.SentenceBytes)),
		inherited,
		"A maintainer lifts this with `/lattice approve`.",
	)
}
