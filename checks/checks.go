// Package checks renders a report as GitHub Check Runs.
package checks

import (
	"fmt"

	"github.com/google/go-github/v62/github"

	"lattice/comment/markdown"
	"lattice/judge/evidence"
	"lattice/judge/terminal/plain"
)

const (
	// Name is the check that a branch should require.
	Name = "Lattice"
	// AnnotationsPerRequest is the most that GitHub takes in one request.
	AnnotationsPerRequest = 50
	// ActionRerun identifies the Re-run button.
	ActionRerun = "rerun"
	// ActionEscalate identifies the Escalate button.
	ActionEscalate = "escalate"
)

// The conclusions in use. Neutral and skipped are not, because both satisfy a
// required check.
const (
	success        = "success"
	failure        = "failure"
	actionRequired = "action_required"
	cancelled      = "cancelled"
)

// titleBytes bounds names and titles.
const titleBytes = 250

// Context is what a check needs besides the report.
type Context struct {
	// PullRequest is named in the summary, since a check belongs to a commit
	// and two pull requests can share one.
	PullRequest int
	// Queued means that the commit is its entry in a merge queue.
	Queued bool
}

// Run is one completed Check Run.
type Run struct {
	Name       string
	Conclusion string
	// Output holds no annotations.
	Output *github.CheckRunOutput
	// Annotations must be sent AnnotationsPerRequest at a time.
	Annotations []*github.CheckRunAnnotation
	Actions     []*github.CheckRunAction
}

// Render returns the Lattice run, then one run per step if the settings ask for them.
func Render(report evidence.Report, context Context) []Run {
	runs := []Run{overall(&report, context)}
	if report.Settings.PerGateChecks {
		runs = append(runs, perGate(&report, context)...)
	}
	return runs
}

func overall(r *evidence.Report, context Context) Run {
	findings := plain.Group(r.Findings)
	annotations, annotationNote := annotate(findings.All())
	title := plain.Verdict(r).Word
	if headline := plain.Line(r.Headline, titleBytes); r.Verdict == evidence.VerdictFail && headline != "" {
		// GitHub's red cross already says that it failed.
		title = headline
	}
	summary := markdown.Blocks(
		markdown.Join(" ", judged(r, context), plain.Coverage(r)),
		markdown.Unchecked(r),
		markdown.Escalation(r),
		markdown.Error(r),
		StepTable(r.Steps),
		markdown.LinksOf(r, "").Rules(r.Rules, rulesBytes),
		markdown.Attempts(r),
		annotationNote,
	)
	return Run{
		Name: Name, Conclusion: conclusion(r.Verdict),
		Output:      output(title, summary, details(r, findings, r.Steps)),
		Annotations: annotations,
		Actions: []*github.CheckRunAction{
			{Label: "Re-run", Description: "Judge this commit again", Identifier: ActionRerun},
			{Label: "Escalate", Description: "Hand this pull request to a person", Identifier: ActionEscalate},
		},
	}
}

func conclusion(verdict evidence.Verdict) string {
	switch verdict {
	case evidence.VerdictPass:
		return success
	case evidence.VerdictNeedsHuman:
		return actionRequired
	default:
		return failure
	}
}

// judged names the pull request without a "#", which would make a reference.
func judged(r *evidence.Report, context Context) string {
	subject := "This change"
	if context.PullRequest > 0 {
		subject = fmt.Sprintf("Pull request %d", context.PullRequest)
	}
	if context.Queued {
		subject += ", in the merge queue"
	}
	return markdown.Join(": ", subject, markdown.Commits(r)) + "."
}

func output(title, summary, text string) *github.CheckRunOutput {
	out := &github.CheckRunOutput{Title: github.String(plain.Line(title, titleBytes)), Summary: &summary}
	if text != "" {
		out.Text = &text
	}
	return out
}
