package reporttest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"lattice/judge/evidence"
)

var fragments = []string{
	"@user", "@org/team", "a@example.com", "#26", "GH-26", "gh-", "owner/repo#26", "owner/repo/issues/26", "@", "#", "26",
	"https://example.com/x", "www.example.com", "www.", "&#64;user", "&commat;user", "&num;26", "&amp;", ":tada:", "$x$",
	"`", "``", "```", "\n```\n", "~~~", "|", `\|`, `\`, "\n|---|\n", "*", "**", "_", "__", "a_b", "~~", "[", "]", "(", ")", "!",
	"[x](y)", "![x](y)", "]: x", "[^1]", "[ ] ", "<", ">", "<img src=x>", "</details>", "<details>", "</table>", "<!--", "-->",
	"<!-- lattice-judge:verdict -->", "<!-- lattice-eval-comment -->", "/lattice approve", "\n/lattice rerun\n",
	"\n", "\n\n", "\r", "\r\n", "\t", " ", "    ", "# ", "- ", "+ ", "1. ", "2) ", "---", "===", ":-:", ".", `"`, "../", "/", "%", "?",
	"\x00", "\x07", "\x08", "\x7f", "\x9b", "\u009b2J", "\u0085", "\xff", "\xe4\xb8", "\x1b", "\x1b[31m", "\x1b[2J", "\x1b]0;title\x07", "\x1b]8;;",
	"\u202e", "\u2066", "\u2028", "\u00a0", "\u200b", "优惠券", "，", "😀", "word", "AC-1",
}

// Hostile makes seeded, hostile strings and reports.
type Hostile struct{ random *rand.Rand }

// NewHostile returns the same sequence for the same seed.
func NewHostile(seed uint64) Hostile { return Hostile{rand.New(rand.NewPCG(seed, 0))} }

func pick[T any](h Hostile, choices ...T) T { return choices[h.random.IntN(len(choices))] }

// Text is a few fragments, now and then with a long run of one.
func (h Hostile) Text() string {
	var text strings.Builder
	for range h.random.IntN(8) {
		repeats := 1
		if h.random.IntN(40) == 0 {
			repeats = 300
		}
		text.WriteString(strings.Repeat(pick(h, fragments...), repeats))
	}
	return text.String()
}

// Report is a small report in which every string is hostile.
func (h Hostile) Report() evidence.Report {
	r := Filled(h.Text, 1+h.random.IntN(5), h.random.IntN(5), h.random.IntN(9))
	r.Error, r.Escalation = pick(h, r.Error, nil, nil), pick(h, r.Escalation, nil, nil)
	r.Verdict = pick(h, evidence.VerdictPass, evidence.VerdictFail, evidence.VerdictNeedsHuman, evidence.VerdictError, "")
	return r
}

// Filled is a decided report that takes every untrusted string from text, and
// has something for every part of every output.
func Filled(text func() string, steps, criteria, findings int) evidence.Report {
	place := func(i int) evidence.Place { return evidence.Place{File: text(), Line: i % 3} }
	r := evidence.Report{
		BaseRef: text(), BaseSHA: strings.Repeat("b2", 20), HeadSHA: strings.Repeat("a1", 20),
		Settings: evidence.Settings{PerGateChecks: true},
		Error:    &evidence.Error{Fault: evidence.FaultRules, Message: text()},
	}
	for i := range steps {
		step := evidence.Result{Name: text(), Checked: true, Command: text(), Summary: text(), Note: text()}
		if i%2 == 1 {
			step.Unchecked = fmt.Sprint(i%8, text())
		}
		r.Steps = append(r.Steps, step)
	}
	states := []evidence.State{evidence.StatePassed, evidence.StateMissing, evidence.StateManual, evidence.StatePending}
	for i := range criteria {
		r.Criteria = append(r.Criteria, evidence.Criterion{
			Spec: text(), ID: text(), Text: text(), Place: place(i), State: states[i%len(states)],
			Tests: []evidence.Test{{Name: text(), Place: place(i), Outcome: text()}},
		})
	}
	severities := []evidence.Severity{evidence.Failure, evidence.NeedsHuman, evidence.Advice, evidence.NeedsHuman, evidence.Failure}
	for i := range findings {
		r.Findings = append(r.Findings, evidence.Finding{
			ID: text(), Step: []string{r.Steps[i%steps].Name, evidence.StepDrift}[i%2], Rule: text(), Severity: severities[i%5],
			Place: place(i), Message: text(), Expected: text(), Seen: text(), Next: text(), Waivable: true, Digest: fmt.Sprint(i % 5),
			Category: text(), Action: text(),
		})
	}
	for i := range min(criteria, 100) {
		r.Rules = append(r.Rules, evidence.TouchedRule{Path: text(), Title: text(), Reason: text(), Required: i%2 == 1, Cited: i%3 == 1, Added: i%4 == 1})
	}
	r.Retries, r.SpecAdvice = evidence.Retries{Spent: 1, Max: 3}, text()
	for i, f := range r.Findings[:min(findings, 10)] {
		r.Lessons = append(r.Lessons, evidence.Lesson{Finding: f.ID, Title: text(), Text: text(), Place: place(i)})
		failure := evidence.AttemptFailure{ID: r.Findings[0].ID, Category: text(), Message: text(), Times: 2}
		r.Attempts = append(r.Attempts, evidence.Attempt{Number: i + 1, HeadSHA: r.HeadSHA, Subject: text(), Failures: slices.Repeat([]evidence.AttemptFailure{failure}, 5)})
	}
	r.Decide(evidence.Decisions{
		Approvals:  []evidence.Approval{{Digest: "3", By: text(), Reason: text()}},
		Escalation: &evidence.Escalation{By: text(), Reason: text()},
	})
	r.Headline = text()
	return r
}

// Huge has 1,000 criteria, 10,000 findings and a 100 MB log, with text for every other string.
func Huge(text string) evidence.Report {
	r := Filled(func() string { return text }, 40, 1000, 10_000)
	r.Steps[0].Summary = strings.Repeat("日志 line\n", 100<<20/12) + "the last line\n"
	r.Findings[0].Seen = r.Steps[0].Summary
	return r
}

// Swelling returns texts that grow when they are escaped, at lengths that just
// fit the limits and just miss them.
func Swelling() []string {
	return []string{
		"word", strings.Repeat("优惠券", 30), strings.Repeat("`", 40), strings.Repeat("`", 2000),
		strings.Repeat("\x00", 2000), strings.Repeat("<|", 60), strings.Repeat("a\r", 1000),
	}
}
