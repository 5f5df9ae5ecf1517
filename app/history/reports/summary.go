package reports

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"lattice/app/history"
	"lattice/comment/markdown"
	"lattice/judge/evidence"
	"lattice/judge/terminal/plain"
)

// Summary is one run.
type Summary struct {
	Heading
	Source    history.Source     `json:"source"`
	Record    json.RawMessage    `json:"record"`
	Revisions []history.Revision `json:"revisions"`
	Outcomes  []history.Outcome  `json:"outcomes"`
	Logs      []history.Log      `json:"logs,omitempty"`

	run     history.Run
	process history.Process
}

// NewSummary reports on a run, and on whichever logs it has.
func NewSummary(run history.Run, unreadable []history.Unreadable) Summary {
	process, err := run.Process()
	if err != nil {
		unreadable = append(unreadable, history.Unreadable{Path: run.Report.RunID, Problem: "some embedded evidence: " + err.Error()})
	}
	return Summary{heading("eval-summary", unreadable), run.Source, run.Record, run.Revisions, append([]history.Outcome{}, run.Outcomes...), run.Logs, run, process}
}

// Markdown has the shell Lattice's sections, and those that only Lattice's records can fill.
func (s Summary) Markdown() string {
	r := &s.run.Report
	m, loop := r.Metrics, r.LoopState
	metrics := slices.Concat(
		[]field{{"Steps", fmt.Sprintf("%d passed / %d failed / %d skipped / %d total", m.StepsPassed, m.StepsFailed, m.StepsSkipped, m.StepsTotal)}},
		figureFields(s.run.Figures()),
		[]field{{"Loop", markdown.Join(", ", fmt.Sprintf("retry %d / %d", r.Pipeline.RetryCount, r.Pipeline.RetryMax), loop.NextAction, loop.FailedStep, loop.FailureCategory, loop.DefaultAction, loop.LearnDraft)}},
	)
	var changes string
	if len(s.Revisions) > 1 {
		changes = table(s.Revisions, func(v history.Revision) []string {
			return []string{v.At.Format(time.RFC3339), string(v.Verdict), v.Headline}
		}, "Time", "Verdict", "Result")
	}
	return s.document("Lattice Eval Summary",
		fields("Field", field{"Run", r.RunID}, field{"Status", r.Pipeline.Status}, field{"Result", r.Headline}, field{"Source", string(s.Source)},
			field{"Project", r.Project}, field{"Spec", cmp.Or(r.SpecFile, "none")}, field{"Git SHA", r.GitSHA}, field{"Kernel", r.KernelVersion},
			field{"Duration", fmt.Sprintf("%d ms", r.Pipeline.DurationMS)}, field{"Exit Code", fmt.Sprint(r.Pipeline.ExitCode)}),
		section("Metrics", fields("Metric", metrics...)),
		section("Verdicts", changes),
		section("Gates", table(s.process.Gates, func(g history.Gate) []string {
			var counts []string
			for _, name := range slices.Sorted(maps.Keys(g.Metrics)) {
				counts = append(counts, name+"="+g.Metrics[name].String())
			}
			return []string{g.Gate, g.Status, strings.Join(counts, ", ")}
		}, "Gate", "Status", "Key Metrics")),
		section("Criteria", table(r.Criteria, func(c evidence.Criterion) []string {
			return []string{c.Spec, c.ID, string(c.State), c.Text}
		}, "Spec", "Criterion", "State", "Text")),
		section("Findings", table(r.Findings, func(f evidence.Finding) []string {
			return []string{f.Step, string(f.Effect()), f.Category, f.String(), f.Message}
		}, "Step", "Effect", "Category", "Place", "Message")),
		section("Review Evidence", s.reviews()),
		section("TDD Evidence", table(s.process.Evidence.TDD, func(t history.TDD) []string {
			return []string{t.Task, t.Status, strings.Join(t.Criteria, ", "), t.Test.Name}
		}, "Task", "Status", "ACs", "Test")),
		section("Outcome Links", outcomeTable(s.Outcomes)),
		section("Failed Steps", s.failedSteps()),
		section("Logs", s.logs()),
	)
}

func (s Summary) reviews() string {
	reviews := slices.Clone(s.process.Evidence.Reviews)
	for _, step := range s.run.Report.Steps {
		if step.Review != nil && len(s.process.Evidence.Reviews) == 0 {
			reviews = append(reviews, history.TaskReview{Task: step.Name, Review: *step.Review})
		}
	}
	return table(reviews, func(r history.TaskReview) []string {
		axes := fmt.Sprintf("spec %s, quality %s, tests %s, risk %s", r.Axes.SpecCompliance, r.Axes.CodeQuality, r.Axes.TestCoverage, r.Axes.Risk)
		return []string{r.Task, string(r.Verdict), axes, fmt.Sprint(len(r.Findings))}
	}, "Task", "Verdict", "Axes", "Findings")
}

func (s Summary) failedSteps() string {
	var blocks []string
	for _, step := range s.run.Report.Steps {
		if step.Status == evidence.StatusFail {
			blocks = append(blocks, output(step.Name, markdown.Join("\n", step.Note, step.Summary)))
		}
	}
	return markdown.Blocks(blocks...)
}

func (s Summary) logs() string {
	var blocks []string
	for _, log := range s.Logs {
		blocks = append(blocks, output(log.Step, log.Text))
	}
	return markdown.Blocks(blocks...)
}

func output(step, text string) string {
	// The limits leave a stored log whole.
	const lines, bytes, nameBytes = 1 << 22, 1 << 24, 200
	return markdown.Blocks("### "+markdown.Text(step, nameBytes), markdown.Excerpt(plain.Tail(text, lines, bytes)))
}
