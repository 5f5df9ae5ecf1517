package dashboard

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"lattice/app/history"
	"lattice/judge/evidence"
	"lattice/judge/terminal/plain"
)

// The files below a run's page.
const (
	recordPart = "record.json"
	signedPart = "record.dsse.json"
)

// The end of each log that the page shows, and of all of them together.
const (
	logLines    = 500
	logBytes    = 64 << 10
	allLogBytes = 512 << 10
)

type runPage struct {
	frame
	source
	history.Run
	Summary              history.Summary
	Next                 string
	Unchecked            string
	Criteria             criteriaTable
	Findings             cut[findingCard]
	Steps                []stepRow
	Siblings             runTable
	RecordURL, SignedURL string
}

type findingCard struct {
	evidence.Finding
	Lessons []evidence.Lesson
	// Command is what a maintainer can comment to clear it, if anything.
	Command string
}

type stepRow struct {
	evidence.Result
	Log plain.Excerpt
	// LogURL is the whole log, if the step has one.
	LogURL string
}

func (v *visit) run(run history.Run) (document, error) {
	report, files, own := &run.Report, v.source(run.Summary()), runTarget(run.Report.RunID)+"/"
	p := runPage{
		frame: v.frame(plain.Verdict(report).Word, runsTarget, selection{}), source: files, Run: run, Summary: run.Summary(),
		Next: nextStep(report), Unchecked: plain.Unchecked(report), Criteria: newCriteriaTable(report.Criteria, files),
		Findings: findingCards(report), RecordURL: v.link(own + recordPart),
	}
	if len(run.Envelope) > 0 {
		p.SignedURL = v.link(own + signedPart)
	}
	for _, step := range report.Steps {
		row, output := stepRow{Result: step}, step.Summary
		if i := slices.IndexFunc(run.Logs, func(log history.Log) bool { return log.Step == step.Name }); i >= 0 {
			output, row.LogURL = run.Logs[i].Text, v.link(own+logPart(i))
		}
		row.Log = plain.Tail(output, logLines, min(logBytes, allLogBytes/len(report.Steps)))
		p.Steps = append(p.Steps, row)
	}
	if pull := report.Origin.PullRequest; pull != 0 {
		filter := history.RunFilter{Filter: history.Filter{Repositories: []int64{run.Repository.ID}}, PullRequest: pull}
		siblings, err := v.history.Runs(v.ctx, filter, history.Page{})
		if err != nil {
			return document{}, err
		}
		p.Siblings = runTable{v, siblings.Runs, report.RunID}
	}
	return page("run", p)
}

// Newer is the id of the pull request's latest run, if this is not it.
func (p runPage) Newer() string {
	if runs := p.Siblings.Runs; len(runs) > 0 && runs[0].ID != p.Report.RunID {
		return runs[0].ID
	}
	return ""
}

func nextStep(report *evidence.Report) string {
	blocking := report.Blocking()
	switch {
	case report.Escalation != nil && report.Origin.PullRequest != 0:
		return "A maintainer reads what was tried, and lifts the escalation with /lattice approve."
	case report.Escalation != nil:
		return "Stop, and ask a person to read what was tried."
	case report.Error != nil:
		return plain.Fault(report.Error.Fault)
	case len(blocking) > 0:
		return cmp.Or(plain.Line(blocking[0].Next, paragraphBytes), "Read the findings below.")
	case report.Verdict != evidence.VerdictPass:
		return "Read the steps below."
	case report.Partial:
		return "Run the steps that were not checked before you rely on this pass."
	case len(report.Criteria) > 0:
		return "A reviewer reads whether each test means what its criterion says."
	default:
		return "Review the change as usual."
	}
}

func findingCards(report *evidence.Report) cut[findingCard] {
	kept := first(plain.Group(report.Findings).All(), maxFindings)
	cards := cut[findingCard]{Omitted: kept.Omitted}
	for _, finding := range kept.Shown {
		card := findingCard{Finding: finding}
		card.Lessons = slices.DeleteFunc(slices.Clone(report.Lessons), func(l evidence.Lesson) bool { return l.Finding != finding.ID })
		effect := finding.Effect()
		if report.Origin.PullRequest != 0 && (effect == evidence.StatusNeedsHuman || effect == evidence.StatusFail && finding.Waivable) {
			card.Command = "/lattice approve " + plain.Line(finding.ID, plain.NameBytes) + " REASON"
		}
		cards.Shown = append(cards.Shown, card)
	}
	return cards
}

func logPart(index int) string { return "log-" + strconv.Itoa(index+1) + ".txt" }

// attachment is one of the files below a run's page.
func attachment(run history.Run, part string) (document, error) {
	record := func(content []byte) (document, error) {
		return document{http.StatusOK, "application/json", fileName(run.Report.RunID) + strings.TrimPrefix(part, "record"), content}, nil
	}
	if part == recordPart {
		return record(run.Record)
	} else if part == signedPart && len(run.Envelope) > 0 {
		return record(run.Envelope)
	}
	for i, log := range run.Logs {
		if part == logPart(i) {
			text := plain.Head(log.Text, len(log.Text)+1, len(log.Text)).Text + "\n"
			return document{status: http.StatusOK, contentType: "text/plain; charset=utf-8", body: []byte(text)}, nil
		}
	}
	return document{}, history.ErrNotFound
}
