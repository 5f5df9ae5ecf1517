package checks

import (
	"slices"

	"lattice/comment/markdown"
	"lattice/judge/evidence"
	"lattice/judge/terminal/plain"
)

// The bytes that each part may take, of the 65,535 that GitHub allows the
// summary, and as many again the text.
const (
	tableBytes     = 35_000
	rulesBytes     = 3_000
	findingsBytes  = 26_000
	approvalsBytes = 3_000
	adviceBytes    = 5_000
	logsBytes      = 30_000
)

// The end of each step's output that is shown.
const (
	logLines = 60
	logBytes = 6_000
)

// StepTable is a Markdown table of the steps, with problems first if it must be cut.
func StepTable(steps []evidence.Result) string {
	if len(steps) == 0 {
		return ""
	}
	rows := markdown.List[evidence.Result]{Items: steps, Render: gateRow, Separator: "\n", Singular: "step"}
	body, omitted := rows.Fit(tableBytes)
	if omitted > 0 {
		rows.Items = problemsFirst(steps)
		body = rows.Within(tableBytes)
	}
	return markdown.Header("Gate", "Result", "Time", "Note") + "\n" + body
}

func gateRow(step evidence.Result) string {
	return markdown.Row(
		markdown.Code(step.Name, plain.NameBytes),
		markdown.Label(plain.Step(step)),
		plain.Duration(step),
		markdown.Text(plain.Note(step), plain.SentenceBytes),
	)
}

func problemsFirst(steps []evidence.Result) []evidence.Result {
	return slices.SortedStableFunc(slices.Values(steps), func(a, b evidence.Result) int {
		return int(plain.Step(a).Tone - plain.Step(b).Tone)
	})
}

// details is the text under the summary: findings, then logs.
func details(r *evidence.Report, findings plain.Findings, steps []evidence.Result) string {
	links := markdown.LinksOf(r, "")
	logged := slices.DeleteFunc(problemsFirst(steps), func(step evidence.Result) bool { return step.Summary == "" })
	return markdown.Blocks(
		markdown.Section("What to do", links.Findings(findings.Blocking, findingsBytes)),
		links.Approvals(findings.Approved, approvalsBytes),
		links.Advice("Advice", findings.Advice, adviceBytes),
		markdown.List[evidence.Result]{Items: logged, Render: log, Separator: "\n\n", Singular: "log"}.Within(logsBytes),
	)
}

// log shows the end of a step's output, folded unless the step blocks.
func log(step evidence.Result) string {
	body := markdown.Blocks(
		markdown.Code(step.Command, plain.SentenceBytes),
		markdown.Excerpt(plain.Tail(step.Summary, logLines, logBytes)),
	)
	if !plain.Step(step).Blocks() {
		body = markdown.Folded("Show", body)
	}
	return markdown.Section("Output of "+markdown.Code(step.Name, plain.NameBytes), body)
}
