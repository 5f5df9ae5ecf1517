package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"lattice/judge/author"
	"lattice/judge/evidence"
)

func reviewCommand() *cobra.Command {
	return commandGroup("review", "Prepare and record a review", reviewPackageCommand(), reviewSummaryCommand())
}

// specThenTask reads [SPEC [TASK]].
func specThenTask(args []string) (spec, task string) {
	return optional(args, ""), optional(args[min(len(args), 1):], "")
}

func reviewPackageCommand() *cobra.Command {
	var request author.PackageRequest
	cmd := &cobra.Command{Use: "package [SPEC [TASK]]", Short: "Write the criteria and the change, for a reviewer", Args: cobra.MaximumNArgs(2)}
	cmd.Flags().StringVar(&request.Base, "base", "", "branch or commit `REF` where the change starts (default: the default branch)")
	return atDesk(cmd, func(ctx context.Context, desk *author.Desk, args []string) (author.Document, error) {
		request.Spec, request.Task = specThenTask(args)
		return desk.Package(ctx, request)
	}, func(doc author.Document) string {
		return "Wrote " + doc.File + "\nThe reviewer reads it, and gives pass, fail or cannot_verify for each V.\n" + showNext(doc.NextCommand)
	})
}

func reviewSummaryCommand() *cobra.Command {
	var request author.SummaryRequest
	var findings []string
	cmd := &cobra.Command{
		Use: "summary [SPEC [TASK]]", Short: "Record a reviewer's verdict on the work as it stands", Args: cobra.MaximumNArgs(2),
		Long: `Record a review in review.md, with a digest of the work. It exits with 0 for any
verdict that it records. A failed review stands until the work changes.`,
	}
	axis := func(into *evidence.Opinion, name string) {
		cmd.Flags().StringVar((*string)(into), name, "", "pass, fail or cannot_verify")
	}
	axis(&request.Axes.SpecCompliance, "spec-compliance")
	axis(&request.Axes.CodeQuality, "code-quality")
	axis(&request.Axes.TestCoverage, "test-coverage")
	axis(&request.Axes.Risk, "risk")
	cmd.Flags().StringArrayVar(&findings, "finding", nil, "a remark, as `'SEVERITY|PLACE|ISSUE'`; repeat it for more")
	cmd.Flags().StringArrayVar(&request.EvidenceChecked, "evidence", nil, "`TEXT` that says what was checked; repeat it for more")
	return atDesk(cmd, func(ctx context.Context, desk *author.Desk, args []string) (author.Reviewed, error) {
		for _, finding := range findings {
			parts := strings.SplitN(finding, "|", 3)
			if len(parts) < 3 {
				return author.Reviewed{}, fmt.Errorf("--finding takes 'SEVERITY|PLACE|ISSUE', not %q", finding)
			}
			request.Findings = append(request.Findings, evidence.ReviewFinding{Severity: parts[0], Reference: parts[1], Issue: parts[2]})
		}
		request.Spec, request.Task = specThenTask(args)
		return desk.Summarize(ctx, request)
	}, func(r author.Reviewed) string { return showOutcome(r.Outcome) })
}
