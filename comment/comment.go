// Package comment renders a report as the one comment that Lattice keeps on a
// pull request.
package comment

import (
	"slices"

	"lattice/comment/markdown"
	"lattice/judge/evidence"
	"lattice/judge/terminal/plain"
)

// Marker opens the comment. It differs from the shell Lattice's, whose script
// edits any comment that holds its own.
const Marker = "<!-- lattice-judge:verdict -->"

// The bytes that each part may take. The matrix gets what the others leave.
const (
	maxBytes       = 65_000
	findingsBytes  = 14_000
	driftBytes     = 5_000
	approvalsBytes = 2_500
	adviceBytes    = 2_500
	rulesBytes     = 3_000
	overlapsBytes  = 1_500
	changeBytes    = 700
	actionsBytes   = 12_000
)

// Context is what a comment needs besides the report.
type Context struct {
	// RepoURL is the repository's web address. Without it there are no links.
	RepoURL string
	// Previous is the report of the last push, if there was one.
	Previous *evidence.Report
	// LearnDraft is the file that the pull request's escalation wrote, if it is escalated.
	LearnDraft string
	// Overlaps are the other open pull requests that change the same specs, routes or tables.
	Overlaps []Overlap
}

// Render returns the comment's body, which is at most 65,000 bytes long.
func Render(report evidence.Report, context Context) string {
	r := &report
	links := markdown.LinksOf(r, context.RepoURL)
	findings := plain.Group(r.Findings)
	drift, others := splitDrift(r.Findings)

	// Whoever is called in reads the history first, and an author the findings.
	brief, attempts := "", markdown.Attempts(r)
	if r.Escalation != nil {
		brief, attempts = attempts, ""
	}

	above := markdown.Blocks(
		opening(r, findings.Blocking),
		markdown.Escalation(r),
		markdown.Error(r),
		brief,
		markdown.Section("What to do", markdown.Blocks(links.Findings(others.Blocking, findingsBytes), driftPointer(drift))),
		attempts,
	)
	below := markdown.Blocks(
		markdown.Section("Drift", markdown.Blocks(
			links.Findings(drift.Blocking, driftBytes),
			links.Advice("Other drift", drift.Advice, adviceBytes),
		)),
		links.Rules(r.Rules, rulesBytes),
		overlaps(context.Overlaps, context.RepoURL),
		changes(r, context.Previous),
		links.Approvals(findings.Approved, approvalsBytes),
		links.Advice("Advice", others.Advice, adviceBytes),
		learnDraft(context.LearnDraft),
		markdown.Folded("Next actions for the author's agent", markdown.Fence("json", ActionsOf(r).encode())),
	)
	const separators = len("\n\n\n\n\n")
	return markdown.Blocks(above, matrix(r, links, maxBytes-len(above)-len(below)-separators), below) + "\n"
}

// Shown returns the blocking findings that the comment has room to spell out.
// An approval covers no others, or one could be hidden behind a hundred.
func Shown(report evidence.Report, context Context) []evidence.Finding {
	links := markdown.LinksOf(&report, context.RepoURL)
	drift, others := splitDrift(report.Findings)
	return slices.Concat(links.Fitting(others.Blocking, findingsBytes), links.Fitting(drift.Blocking, driftBytes))
}

// Text makes untrusted text inert, for a reply: one line of Markdown that shows
// its first 1,000 bytes, mentions nobody and holds no command.
func Text(untrusted string) string {
	const limit = 1000
	return markdown.Text(untrusted, limit)
}

// opening is the first five lines, which are all that a reviewer must read.
func opening(r *evidence.Report, blocking []evidence.Finding) string {
	verdict := plain.Verdict(r)
	var coverage string
	if r.Verdict == evidence.VerdictFail || r.Verdict == evidence.VerdictNeedsHuman {
		coverage = plain.Coverage(r)
	}
	return markdown.Blocks(
		Marker+"\n## "+markdown.Icon(verdict.Tone)+" "+markdown.Text(verdict.Word, plain.SentenceBytes),
		markdown.Join("\n",
			markdown.Join(" ", whoActs(blocking), coverage, markdown.Join(" ", "Lattice ran on", markdown.Commits(r))+"."),
			markdown.Unchecked(r),
		),
	)
}

func whoActs(blocking []evidence.Finding) string {
	failures := slices.IndexFunc(blocking, func(f evidence.Finding) bool { return f.Effect() != evidence.StatusFail })
	if failures < 0 {
		failures = len(blocking)
	}
	part := func(n int, who string) string {
		if n == 0 {
			return ""
		}
		return "**" + plain.Count(n, "finding", "") + " for " + who + ".**"
	}
	return markdown.Join(" ", part(failures, "the author to fix"), part(len(blocking)-failures, "a maintainer to decide"))
}

func splitDrift(findings []evidence.Finding) (drift, others plain.Findings) {
	var ofDrift, rest []evidence.Finding
	for _, finding := range findings {
		if finding.Step == evidence.StepDrift {
			ofDrift = append(ofDrift, finding)
		} else {
			rest = append(rest, finding)
		}
	}
	return plain.Group(ofDrift), plain.Group(rest)
}

func driftPointer(drift plain.Findings) string {
	if len(drift.Blocking) == 0 {
		return ""
	}
	return "See **Drift**, below, for " + plain.Count(len(drift.Blocking), "blocking finding", "") + "."
}
