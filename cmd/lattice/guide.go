package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"lattice/app/history"
	"lattice/judge"
	"lattice/judge/author"
	"lattice/judge/evidence"
)

// openDesk opens the working tree around the current folder, with the judge that lattice judge runs.
func openDesk(ctx context.Context) (*author.Desk, error) {
	return author.Open(ctx, ".", judgeForAuthor, os.Getenv)
}

func judgeForAuthor(ctx context.Context, local judge.Local) (evidence.Report, error) {
	flags := judgeFlags{Local: local}
	report, err := flags.judge(ctx)
	// What the workflow writes from the record is committed.
	report = history.Conceal(report, os.Environ())
	if err == nil {
		keepRun(ctx, local.Repo.Root, report)
	}
	return report, err
}

// atDesk makes a command of a request to the desk, and of the way to show its result.
func atDesk[T any](cmd *cobra.Command, ask func(context.Context, *author.Desk, []string) (T, error), show func(T) string) *cobra.Command {
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		desk, err := openDesk(cmd.Context())
		if err != nil {
			return err
		}
		if holder := cmd.Flag("as"); holder != nil && holder.Value.String() != "" {
			desk.Holder = holder.Value.String()
		}
		result, err := ask(cmd.Context(), desk, args)
		if err != nil {
			return err
		}
		if *asJSON {
			err = printJSON(result)
		} else {
			_, err = fmt.Print(ansi.Strip(show(result)))
		}
		if ending, ok := any(result).(interface{ ExitCode() int }); ok && err == nil {
			return exitCode(ending.ExitCode())
		}
		return err
	}
	return cmd
}

func asHolder(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().String("as", "", "the `NAME` that claims go by (default: LATTICE_AGENT and the worktree)")
	return cmd
}

func judgingFlags(cmd *cobra.Command, how *author.Judging) {
	cmd.Flags().StringVar(&how.Base, "base", "", "branch or commit `REF` to judge against (default: the default branch)")
	cmd.Flags().StringVar(&how.AcceptedBy, "accepted-by", "", "the `PERSON` who has checked what the judge leaves to one; the App still asks for approval")
}

func showOutcome(o author.Outcome) string {
	var text strings.Builder
	switch o.Status {
	case author.Refused:
		text.WriteString("Refused. ")
	case author.NeedsReview:
		text.WriteString("In need of review. ")
	}
	text.WriteString(o.Message + "\n" + showProblems(o.Problems))
	for _, f := range o.Findings {
		fmt.Fprintf(&text, "  %s\n", strings.TrimPrefix(fmt.Sprint(f.Place, ": ", f.Message), ": "))
		for line := range strings.Lines(strings.TrimSpace(f.Seen + "\n" + f.Next)) {
			fmt.Fprintf(&text, "    %s\n", strings.TrimRight(line, "\n"))
		}
	}
	for _, warning := range o.Warnings {
		text.WriteString("Note: " + warning + "\n")
	}
	return text.String() + showNext(o.NextCommand)
}

func showProblems(problems []author.Problem) string {
	var text strings.Builder
	for _, p := range problems {
		label := p.Code
		if p.Advice {
			label += ", advice"
		}
		fmt.Fprintf(&text, "  %s: %s (%s)\n    %s\n", evidence.Place{File: p.File, Line: p.Line}, p.Message, label, p.Next)
	}
	return text.String()
}

func showNext(command string) string {
	if command == "" {
		return ""
	}
	return "Next: " + command + "\n"
}

func guideCommand() *cobra.Command {
	var request author.GuideRequest
	cmd := &cobra.Command{
		Use: "guide [SPEC]", Short: "Say where a spec stands, and what to run next", Args: cobra.MaximumNArgs(1),
		Long: `Say where a spec stands and what to run next, from its files alone.

SPEC is an id, a folder or a file, here and in the spec, plan, task and review
commands. Without it, they take specs.active, the spec of this folder or branch,
or the only unfinished one.`,
	}
	cmd.Flags().StringVar(&request.Spec, "spec", "", "the same as the argument `SPEC`")
	cmd.Flags().StringVar(&request.From, "from", "", "advise on this `STAGE`, whatever the files show")
	cmd.Flags().StringVar(&request.Mode, "mode", "auto", "advise for this `MODE`: plan, tdd, or auto for the spec's own")
	return asHolder(atDesk(cmd, func(_ context.Context, desk *author.Desk, args []string) (author.Guidance, error) {
		request.Spec = optional(args, request.Spec)
		return desk.Guide(request)
	}, func(g author.Guidance) string {
		var about string
		if g.SpecDir != "" {
			about = fmt.Sprintf("Spec: %s (%s, %s mode)\n", g.SpecID, g.Status, g.Mode)
		}
		return fmt.Sprintf("%sStage: %s\n%s\n%s", about, g.Stage, g.Action, showNext(g.Command))
	}))
}
