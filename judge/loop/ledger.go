// Package loop closes the loop around a verdict: it classifies failures, counts
// retries, and says when to hand a change to a person. The service and the
// command line differ only in where they keep a Ledger.
package loop

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"lattice/judge/evidence"
	"lattice/judge/terminal/plain"
)

// What a ledger remembers, so that it stays small however long a branch lives.
const (
	maxSeen     = 200
	maxAttempts = 10
	maxFailures = 5
)

// Ledger is the count of retries of one pull request or local branch.
type Ledger struct {
	Spent int `json:"spent"`
	// Max is the limit of the last verdict.
	Max int `json:"max"`
	// Seen is the content that has been judged, oldest first.
	Seen []string `json:"seen"`
	// Open maps each failure of the last verdict to the attempts in a row that had it.
	Open     map[string]int     `json:"open"`
	Attempts []evidence.Attempt `json:"attempts"`
	// Last is the content of the last attempt.
	Last string `json:"last"`
}

// Push is what a report judged.
type Push struct {
	// Content identifies it. Only the first run of some content can spend a retry.
	Content string
	Subject string
	Draft   bool
	// Held means that a person already has the change, so a pass refills nothing.
	Held bool
}

// Count enters a report, with people's approvals applied. It returns an
// escalation when this push has used up the retries.
func (l *Ledger) Count(report *evidence.Report, push Push) *evidence.Escalation {
	fresh := !slices.Contains(l.Seen, push.Content)
	if fresh {
		l.Seen = last(append(l.Seen, push.Content), maxSeen)
	}
	if report.Error != nil || push.Draft {
		return nil
	}
	l.Max = report.Retries.Max
	if len(report.Blocking()) == 0 && !push.Held {
		*l = Ledger{Max: l.Max, Seen: []string{push.Content}, Open: map[string]int{}}
		return nil
	}

	failures, repeated := l.reopen(report, fresh)
	if len(failures) == 0 {
		return nil
	}
	spends := fresh && repeated && !push.Held
	if spends {
		l.Spent++
	}
	l.note(report, push, failures, fresh, spends)
	if spends && l.Spent >= l.Max || fresh && !push.Held && l.Max == 0 {
		return exhausted(report, l.Spent)
	}
	return nil
}

// reopen makes the report's failures the open ones, and returns them, those
// that have stood longest first.
func (l *Ledger) reopen(report *evidence.Report, fresh bool) (failures []evidence.AttemptFailure, repeated bool) {
	open := map[string]int{}
	for _, f := range report.Findings {
		if f.Effect() != evidence.StatusFail {
			continue
		}
		times := l.Open[f.ID]
		repeated = repeated || times > 0
		if fresh || times == 0 {
			times++
		}
		open[f.ID] = times
		failures = append(failures, evidence.AttemptFailure{
			ID: f.ID, Step: f.Step, Rule: f.Rule, Category: f.Category, Message: plain.Line(f.Message, plain.SentenceBytes), Times: times,
		})
	}
	l.Open = open
	slices.SortStableFunc(failures, func(a, b evidence.AttemptFailure) int { return cmp.Compare(b.Times, a.Times) })
	return failures, repeated
}

// note adds an attempt, or brings the last one up to date when it is judged again.
func (l *Ledger) note(report *evidence.Report, push Push, failures []evidence.AttemptFailure, fresh, spends bool) {
	shown := failures[:min(maxFailures, len(failures))]
	attempt := evidence.Attempt{
		Number: 1, RunID: report.RunID, HeadSHA: report.HeadSHA, At: report.EndedAt, Subject: plain.Line(push.Subject, plain.NameBytes),
		Spent: spends, Failures: shown, Omitted: len(failures) - len(shown),
	}
	earlier := l.Attempts
	if n := len(earlier); n > 0 && !fresh && l.Last == push.Content {
		attempt.Number, attempt.Spent, earlier = earlier[n-1].Number, earlier[n-1].Spent, earlier[:n-1]
	} else if n > 0 {
		attempt.Number = earlier[n-1].Number + 1
	}
	l.Attempts, l.Last = last(append(slices.Clone(earlier), attempt), maxAttempts), push.Content
}

// Blank reports whether no verdict has been counted yet.
func (l *Ledger) Blank() bool { return l.Open == nil }

// Refill gives back every retry. The open failures stay, so the next push that
// keeps one of them spends the first.
func (l *Ledger) Refill() {
	l.Spent, l.Attempts, l.Last = 0, nil, ""
	for id := range l.Open {
		l.Open[id] = 1
	}
}

// Show puts the count into a report. Decide then derives the fields that restate it.
func (l *Ledger) Show(report *evidence.Report) {
	report.Retries.Spent, report.Attempts = l.Spent, l.Attempts
	// A run that broke off may not have read the manifest.
	if report.Error != nil && !l.Blank() {
		report.Retries.Max = l.Max
	}
	report.SpecAdvice = specAdvice(report, l.Open)
}

// exhausted is the escalation of a change that still fails with no retry left.
func exhausted(report *evidence.Report, spent int) *evidence.Escalation {
	reason := "it fails, and no retry is allowed"
	if spent > 0 {
		reason = "it still fails after " + english.Plural(spent, "retry", "retries")
	}
	return &evidence.Escalation{ID: report.RunID, By: "Lattice", Automatic: true, Reason: reason, At: report.EndedAt, BaseRef: report.BaseRef}
}

// specAdvice says when the trouble may lie in what was asked, and not in the code.
func specAdvice(report *evidence.Report, open map[string]int) string {
	const (
		manyCriteria = 3
		question     = "Question the spec before trying again: it may be wrong, unclear or at odds with itself."
	)
	var failing, times int
	for _, f := range report.Findings {
		if f.Effect() == evidence.StatusFail {
			failing++
			// No spec explains a missing tool.
			if f.Category != environment.Category {
				times = max(times, open[f.ID])
			}
		}
	}
	// Criteria that did not run have one cause, such as a broken build.
	var criteria int
	for _, c := range report.Criteria {
		if !c.Soft && (c.State == evidence.StateFailing || c.State == evidence.StateHollow || c.State == evidence.StateMissing) {
			criteria++
		}
	}
	switch {
	case times > 1:
		return fmt.Sprintf("The same failure has stood for %d attempts in a row. %s", times, question)
	case failing > 0 && criteria >= manyCriteria:
		return fmt.Sprintf("%d criteria fail at once. %s", criteria, question)
	default:
		return ""
	}
}

func last[T any](items []T, n int) []T { return items[max(0, len(items)-n):] }
