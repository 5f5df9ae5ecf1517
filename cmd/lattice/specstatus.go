package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"lattice/judge/author"
	"lattice/judge/plan"
	"lattice/judge/spec"
)

// statusAnswer is a move or, when no status was given, the present state.
type statusAnswer interface{ ExitCode() int }

func specStatusCommand() *cobra.Command {
	var request author.StatusRequest
	cmd := &cobra.Command{
		Use: "status [SPEC] [STATUS]", Short: "Move a spec to its next status, or check the present one", Args: cobra.MaximumNArgs(2),
		Long: `Move a spec one step along clarifying, drafted, planned, implemented and verified,
and write an audit record. For the last two, the judge runs on all its criteria.
Verified also needs a review of this very work that did not fail, and writes
verify.md. A refusal changes nothing.`,
		Example: `  lattice spec status password-reset planned
  lattice spec status password-reset verified --knowledge "No rule update is needed"`,
	}
	cmd.Flags().StringVar((*string)(&request.From), "from", "", "refuse unless this is the present `STATUS`")
	cmd.Flags().BoolVar(&request.Force, "force", false, "allow any order of statuses; every other check still holds")
	cmd.Flags().StringArrayVar(&request.Knowledge, "knowledge", nil, "the `DECISION` on whether a rule needs updating, for verify.md; repeat it for more")
	judgingFlags(cmd, &request.Judging)
	return atDesk(cmd, func(ctx context.Context, desk *author.Desk, args []string) (statusAnswer, error) {
		if len(args) == 0 || len(args) == 1 && !slices.Contains(plan.Stages(), spec.Status(args[0])) {
			return desk.State(optional(args, ""))
		}
		request.Spec, request.To = optional(args[:len(args)-1], ""), spec.Status(args[len(args)-1])
		return desk.Move(ctx, request)
	}, func(answer statusAnswer) string {
		if state, ok := answer.(author.Linted); ok {
			return fmt.Sprintf("%s: %s\n%s", state.SpecID, cmp.Or(state.SpecStatus, "no status"), showProblems(state.Problems))
		}
		return showOutcome(answer.(author.Moved).Outcome)
	})
}

func specHistoryCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "history [SPEC]", Short: "List the changes of status made in this clone", Args: cobra.MaximumNArgs(1)}
	limit := cmd.Flags().Uint16("limit", 20, "show the newest `N`, or all with 0")
	return atDesk(cmd, func(_ context.Context, desk *author.Desk, args []string) (author.History, error) {
		return desk.History(optional(args, ""), int(*limit))
	}, func(h author.History) string {
		var text strings.Builder
		table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		for _, t := range h.Transitions {
			notes := []string{t.Actor}
			if t.Force {
				notes = append(notes, "forced")
			}
			if t.RunID != "" {
				notes = append(notes, "run "+t.RunID+": "+string(t.Verdict))
			}
			if t.AcceptedBy != "" {
				notes = append(notes, "accepted by "+t.AcceptedBy)
			}
			fmt.Fprintf(table, "%s\t%s\t%s -> %s\t%s\n", t.ChangedAt.Format(time.RFC3339), t.SpecID, cmp.Or(t.From, "none"), t.To, strings.Join(notes, ", "))
		}
		_ = table.Flush()
		for _, warning := range h.Warnings {
			text.WriteString("Note: " + warning + "\n")
		}
		return fmt.Sprintf("%sShown: %d of %d\n", &text, len(h.Transitions), h.Total)
	})
}
