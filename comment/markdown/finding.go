package markdown

import (
	"cmp"
	"strings"

	"lattice/judge/evidence"
	"lattice/judge/terminal/plain"
)

// Findings lists findings in full: place, expected, seen and what to do next.
func (l Links) Findings(findings []evidence.Finding, budget int) string {
	return l.list(findings).Within(budget)
}

// Fitting returns the findings that Findings shows.
func (l Links) Fitting(findings []evidence.Finding, budget int) []evidence.Finding {
	_, omitted := l.list(findings).Fit(budget)
	return findings[:len(findings)-omitted]
}

func (l Links) list(findings []evidence.Finding) List[evidence.Finding] {
	return List[evidence.Finding]{Items: findings, Render: l.finding, Separator: "\n\n", Singular: "finding"}
}

func (l Links) finding(f evidence.Finding) string {
	return Join("\n",
		Icon(plain.Finding(f).Tone)+" **"+message(f)+"**",
		item("Where: ", Join(", step ", cmp.Or(l.Place(f.Place), "the whole change"), Code(f.Step, plain.NameBytes))),
		quoted("Expected:", f.Expected),
		quoted("Seen:", f.Seen),
		item("Next: ", Text(f.Next, plain.SentenceBytes)),
		item("Category: ", Text(plain.Class(f), plain.SentenceBytes)),
		l.lessons(f),
		approveHint(f),
	)
}

func message(f evidence.Finding) string {
	return cmp.Or(Text(f.Message, plain.SentenceBytes), "Finding")
}

func item(lead, value string) string {
	if value == "" {
		return ""
	}
	return "- " + lead + value
}

func quoted(lead, text string) string {
	excerpt := plain.Quote(text)
	if excerpt.Omitted == 0 && len(excerpt.Text) <= plain.SentenceBytes && !strings.Contains(excerpt.Text, "\n") {
		return item(lead+" ", Text(excerpt.Text, plain.SentenceBytes))
	}
	return "- " + lead + "\n  " + strings.ReplaceAll(Excerpt(excerpt), "\n", "\n  ")
}

func approveHint(f evidence.Finding) string {
	command := Code("/lattice approve "+plain.Line(f.ID, plain.NameBytes)+" REASON", plain.SentenceBytes)
	switch effect := f.Effect(); {
	case effect == evidence.StatusNeedsHuman:
		return "- A maintainer decides: `/lattice approve`, or for this finding alone " + command
	case effect == evidence.StatusFail && f.Waivable:
		return "- Or a maintainer can waive it: " + command
	default:
		return ""
	}
}

// Mention names a finding and its place on one line.
func (l Links) Mention(f evidence.Finding) string {
	return Join(" at ", message(f), l.Place(f.Place))
}

// Approvals says who cleared which finding, and why.
func (l Links) Approvals(approved []evidence.Finding, budget int) string {
	render := func(f evidence.Finding) string {
		by := plain.Finding(f).Word + " by " + Code(f.Approval.By, plain.NameBytes)
		return "- " + l.Mention(f) + ", " + Join(": ", by, Text(f.Approval.Reason, plain.SentenceBytes))
	}
	return Section("Approved", List[evidence.Finding]{Items: approved, Render: render, Separator: "\n", Singular: "approval"}.Within(budget))
}

// Advice folds away the findings that block nothing.
func (l Links) Advice(title string, advice []evidence.Finding, budget int) string {
	return Folded(title+" ("+plain.Count(len(advice), "finding", "")+", not blocking)", l.Findings(advice, budget))
}
