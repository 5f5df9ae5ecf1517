package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"lattice/judge/author"
)

func planCommand() *cobra.Command {
	create := atDesk(&cobra.Command{Use: "new [SPEC]", Short: "Write a plan with a task for each criterion", Args: cobra.MaximumNArgs(1)},
		func(_ context.Context, desk *author.Desk, args []string) (author.Planned, error) {
			return desk.NewPlan(optional(args, ""))
		}, func(p author.Planned) string { return showOutcome(p.Outcome) })
	lint := atDesk(&cobra.Command{Use: "lint [SPEC]", Short: "Check a plan against its spec", Args: cobra.MaximumNArgs(1)},
		func(_ context.Context, desk *author.Desk, args []string) (author.Linted, error) {
			return desk.LintPlan(optional(args, ""))
		}, func(l author.Linted) string {
			return fmt.Sprintf("%s: %s\n%s", l.File, l.Status, showProblems(l.Problems))
		})
	return commandGroup("plan", "Write and check a spec's plan", create, lint)
}
