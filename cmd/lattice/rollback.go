package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"lattice/judge/author"
)

func rollbackCommand() *cobra.Command {
	var request author.RollbackRequest
	cmd := &cobra.Command{
		Use: "rollback SPEC [TASK]", Short: "Undo a completed task, or all of a spec's", Args: cobra.RangeArgs(1, 2),
		Long: `Take what a completed task changed out of the working tree, and open the task
again. Without TASK, undo all the spec's tasks, newest first.

Other work stays, uncommitted work too, and the files as they were are saved
under a git ref. On a conflict it changes nothing, and exits with 1. It never
touches the index, a commit or an ignored file.`,
		Example: "  lattice rollback late-fine T2 --dry-run",
	}
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "say what would be undone, and change nothing")
	return atDesk(cmd, func(ctx context.Context, desk *author.Desk, args []string) (author.RolledBack, error) {
		request.Spec, request.Task = args[0], optional(args[1:], "")
		return desk.Rollback(ctx, request)
	}, showRollback)
}

func checkpointsCommand() *cobra.Command {
	return atDesk(&cobra.Command{Use: "checkpoints", Short: "List the completed tasks that can be rolled back", Args: cobra.NoArgs},
		func(ctx context.Context, desk *author.Desk, _ []string) (author.Checkpoints, error) {
			return desk.Checkpoints(ctx)
		}, showCheckpoints)
}

func showRollback(r author.RolledBack) string {
	var text strings.Builder
	for _, file := range r.Files {
		text.WriteString("  " + shownLine(file) + "\n")
	}
	if r.Saved != "" {
		r.Message += " To get a file back: git restore --source=" + r.Saved + " -- FILE"
	}
	return text.String() + showOutcome(r.Outcome)
}

func showCheckpoints(all author.Checkpoints) string {
	if len(all.Checkpoints) == 0 {
		return "There are no checkpoints: lattice task complete makes them.\n"
	}
	var text strings.Builder
	for _, c := range all.Checkpoints {
		fmt.Fprintf(&text, "%s  %s %s  %s\n", c.At.Format(time.RFC3339), c.Spec, strings.Join(append([]string{c.Task}, c.With...), " "), c.Ref)
	}
	return text.String()
}
