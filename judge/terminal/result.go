package terminal

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"lattice/judge/evidence"
	"lattice/judge/terminal/plain"
)

// What is printed of a large report.
const (
	maxCriteria = 100
	maxTests    = 3
	maxRules    = 15
	maxFindings = 50
	maxLogs     = 5
	logLines    = 40
	logBytes    = 8 << 10
)

func (p *Printer) result(r *evidence.Report) string {
	var out strings.Builder
	for _, section := range [][]string{p.criteria(r.Criteria), p.rules(r.Rules), p.logs(r.Steps), p.findings(r.Findings, plain.Cite(r.Lessons)), p.attempts(r), p.closing(r)} {
		if len(section) > 0 {
			out.WriteString("\n" + strings.Join(section, "\n") + "\n")
		}
	}
	return out.String()
}

func (p *Printer) criteria(all []evidence.Criterion) []string {
	if len(all) == 0 {
		return nil
	}
	name, shown := plain.CriterionNames(all), all
	if len(all) > maxCriteria {
		shown = plain.ProblemsFirst(all)[:maxCriteria]
	}
	var nameWidth, stateWidth int
	for _, criterion := range shown {
		nameWidth = max(nameWidth, ansi.StringWidth(name(criterion)))
		stateWidth = max(stateWidth, len(plain.State(criterion).Word))
	}
	lines := []string{p.bold("Criteria")}
	for _, criterion := range shown {
		state := plain.State(criterion)
		lines = append(lines, "  "+p.mark(state.Tone)+" "+pad(name(criterion), nameWidth)+"  "+
			p.paint(state.Tone, pad(state.Word, stateWidth))+"  "+plain.Line(criterion.Text, plain.SentenceBytes))
		lines = append(lines, indent("      ", p.tests(criterion.Tests))...)
		for _, seen := range criterion.Evidence {
			lines = append(lines, "      "+plain.Line(seen.Text, plain.SentenceBytes))
		}
	}
	return append(lines, indent("  ", leftOut(len(all)-len(shown), "criterion", "criteria"))...)
}

func (p *Printer) tests(all []evidence.Test) []string {
	var lines []string
	for _, test := range plain.FirstTests(all, maxTests) {
		line := plain.Line(test.Outcome, plain.NameBytes) + ": " + plain.Line(test.Name, plain.NameBytes) + "  " + plain.Place(test.Place)
		lines = append(lines, p.paint(plain.Quiet, strings.TrimSpace(line)))
	}
	return append(lines, leftOut(len(all)-len(lines), "test", "")...)
}

func (p *Printer) rules(all []evidence.TouchedRule) []string {
	if len(all) == 0 {
		return nil
	}
	lines := []string{p.bold("Rules that this change touches")}
	for _, rule := range all[:min(maxRules, len(all))] {
		lines = append(lines, "  "+plain.Line(rule.Title, plain.NameBytes)+"  "+plain.Line(rule.Path, plain.PathBytes),
			"      "+p.paint(plain.Quiet, plain.RuleNote(rule)))
	}
	return append(lines, indent("  ", leftOut(len(all)-maxRules, "rule", ""))...)
}

// logs come before the findings, which are then nearest to the prompt.
func (p *Printer) logs(steps []evidence.Result) []string {
	blocking := slices.DeleteFunc(slices.Clone(steps), func(step evidence.Result) bool {
		return step.Summary == "" || !plain.Step(step).Blocks()
	})
	var lines []string
	for _, step := range blocking[:min(maxLogs, len(blocking))] {
		lines = append(lines, p.bold("Output of "+plain.Line(step.Name, plain.NameBytes)))
		lines = append(lines, indent("  ", plain.Tail(step.Summary, logLines, logBytes).Quoted())...)
	}
	return append(lines, leftOut(len(blocking)-maxLogs, "log", "")...)
}

func (p *Printer) findings(all []evidence.Finding, lessons plain.Lessons) []string {
	if len(all) == 0 {
		return nil
	}
	lines := []string{p.bold("Findings")}
	for _, finding := range plain.Group(all).All()[:min(maxFindings, len(all))] {
		label := plain.Finding(finding)
		title := plain.Line(finding.Message, plain.SentenceBytes)
		if place := plain.Place(finding.Place); place != "" {
			title = place + ": " + title
		}
		tag := "[" + label.Word + ", " + plain.Line(finding.Step, plain.NameBytes) + "]"
		lines = append(lines, "  "+p.mark(label.Tone)+" "+title+" "+p.paint(plain.Quiet, tag))
		lines = append(lines, indent("      ", plain.Details(finding))...)
		lines = append(lines, indent("      ", lessonLines(lessons[finding.ID]))...)
	}
	return append(lines, indent("  ", leftOut(len(all)-maxFindings, "finding", ""))...)
}

func (p *Printer) closing(r *evidence.Report) []string {
	var lines []string
	if r.Error != nil {
		lines = append([]string{plain.Fault(r.Error.Fault)}, indent("  ", plain.Cause(r.Error).Quoted())...)
	}
	if r.Escalation != nil && r.Escalation.Reason != "" {
		lines = append(lines, "Escalated: "+plain.Line(r.Escalation.Reason, plain.SentenceBytes))
	}
	if r.Escalation != nil && r.Escalation.Automatic {
		lines = append(lines, "Ask a person. A pass clears the count, and so does --reset-retries.")
	}
	if unchecked := plain.Unchecked(r); unchecked != "" {
		lines = append(lines, unchecked)
	}
	if r.HeadSHA != "" {
		lines = append(lines, p.paint(plain.Quiet, commits(r)))
	}
	verdict := plain.Verdict(r)
	return append(lines, p.mark(verdict.Tone)+" "+p.bold(verdict.Word))
}

func commits(r *evidence.Report) string {
	line := "Ran on " + plain.Commit(r.HeadSHA)
	if r.Uncommitted {
		line += " and uncommitted work"
	}
	if r.BaseSHA != "" {
		line += " against " + plain.Line(r.BaseRef, plain.NameBytes) + " at " + plain.Commit(r.BaseSHA)
	}
	return line + "."
}

func indent(prefix string, lines []string) []string {
	for i := range lines {
		lines[i] = prefix + lines[i]
	}
	return lines
}

func leftOut(n int, singular, plural string) []string {
	if n <= 0 {
		return nil
	}
	return []string{plain.LeftOut(n, singular, plural)}
}
