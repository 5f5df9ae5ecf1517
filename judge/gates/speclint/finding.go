package speclint

import (
	"cmp"
	"fmt"

	"lattice/judge/evidence"
	"lattice/judge/gate"
)

// text is the wording of a finding. Subject defaults to Message.
type text struct{ Message, Expected, Seen, Next, Subject string }

func fail(rule gate.Rule, file string, line int, t text) evidence.Finding {
	return evidence.Finding{
		Rule: rule.Code, Severity: evidence.Failure,
		Place:   evidence.Place{File: file, Line: max(line, 1)},
		Message: t.Message, Expected: t.Expected, Seen: t.Seen, Next: t.Next, Subject: cmp.Or(t.Subject, t.Message),
	}
}

func advise(f evidence.Finding) evidence.Finding {
	f.Severity = evidence.Advice
	return f
}

// excerpt shortens a spec's own words to fit in a finding.
func excerpt(words string) string {
	const longest = 120
	if short := fmt.Sprintf("%.*s", longest, words); short != words {
		return short + "…"
	}
	return words
}

// maxPerRule bounds the findings of one rule and severity in one spec.
const maxPerRule = 20

// shortenTo replaces the findings of each rule past most with one that counts them.
func shortenTo(most int, findings []evidence.Finding) []evidence.Finding {
	type kind struct {
		rule     string
		severity evidence.Severity
	}
	total, shown := map[kind]int{}, map[kind]int{}
	for _, f := range findings {
		total[kind{f.Rule, f.Severity}]++
	}
	var kept []evidence.Finding
	for _, f := range findings {
		k := kind{f.Rule, f.Severity}
		if shown[k]++; shown[k] > most {
			continue
		}
		if more := total[k] - most; shown[k] == most && more > 0 {
			f.Message += fmt.Sprintf(" (and %d more like it)", more)
		}
		kept = append(kept, f)
	}
	return kept
}
