// Package actions renders a report for a GitHub Actions job: annotations as workflow commands, and a summary.
package actions

import (
	"crypto/rand"
	"fmt"
	"io"
	"strings"

	"lattice/checks"
	"lattice/comment"
	"lattice/comment/markdown"
	"lattice/judge/evidence"
	"lattice/judge/terminal/plain"
)

// StopCommands makes the runner take all that follows for plain text, until resume is called.
func StopCommands(log io.Writer) (resume func()) {
	token := rand.Text()
	fmt.Fprintf(log, "::stop-commands::%s\n", token)
	// A command's output may have left its last line open.
	return func() { fmt.Fprintf(log, "\n::%s::\n", token) }
}

// maxPerLevel is as many annotations of one level as GitHub shows for a step.
const maxPerLevel = 10

var (
	inMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	inProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	commands   = map[string]string{"failure": "error", "warning": "warning", "notice": "notice"}
)

// Annotations returns a line for a verdict that is not a pass, and for each of the first findings that have a place.
func Annotations(report evidence.Report) string {
	var out strings.Builder
	shown := map[string]int{}
	if report.Verdict != evidence.VerdictPass {
		fmt.Fprintf(&out, "::error title=Lattice::%s\n", inMessage.Replace(plain.Verdict(&report).Word))
		shown["error"]++
	}
	for _, a := range overall(report).Annotations {
		command := commands[a.GetAnnotationLevel()]
		if shown[command]++; shown[command] <= maxPerLevel {
			fmt.Fprintf(&out, "::%s file=%s,line=%d,title=%s::%s\n",
				command, inProperty.Replace(a.GetPath()), a.GetStartLine(), inProperty.Replace(a.GetTitle()), inMessage.Replace(a.GetMessage()))
		}
	}
	return out.String()
}

// Summary is the App's comment, and then its table of steps. RepoURL may be empty.
func Summary(report evidence.Report, repoURL string) string {
	var noApprovals string
	if report.Verdict == evidence.VerdictNeedsHuman {
		noApprovals = "A job takes no approvals, so it stays red. A maintainer who agrees with the change merges it by bypassing this check."
	}
	return markdown.Blocks(
		strings.TrimSuffix(comment.Render(report, comment.Context{RepoURL: repoURL}), "\n"), noApprovals, markdown.Folded("Steps", checks.StepTable(report.Steps)),
	) + "\n"
}

func overall(report evidence.Report) checks.Run {
	report.Settings.PerGateChecks = false
	return checks.Render(report, checks.Context{})[0]
}
