package main

import (
	"context"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"lattice/judge/author"
	"lattice/judge/claim"
	"lattice/judge/plan"
)

func taskCommand() *cobra.Command {
	list := atDesk(&cobra.Command{Use: "list [SPEC]", Short: "List a spec's tasks and their states", Args: cobra.MaximumNArgs(1)},
		func(_ context.Context, desk *author.Desk, args []string) (author.TaskList, error) {
			return desk.Tasks(optional(args, ""))
		}, func(l author.TaskList) string { return showTasks(l.Tasks...) })
	return commandGroup("task", "Take, do and complete a spec's tasks", list, taskNextCommand(), taskBriefCommand(), taskCompleteCommand(), taskClaimCommand(), taskReleaseCommand())
}

// specAndTask reads [SPEC] TASK.
func specAndTask(args []string) (spec, task string) {
	return optional(args[:len(args)-1], ""), args[len(args)-1]
}

func showTasks(tasks ...author.Task) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, t := range tasks {
		title := t.Title
		if t.Holder != "" {
			title += " (held by " + t.Holder + ")"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", t.ID, t.State, strings.Join(t.Criteria, ", "), title)
	}
	_ = table.Flush()
	return text.String()
}

func taskNextCommand() *cobra.Command {
	var request author.NextRequest
	cmd := &cobra.Command{Use: "next [SPEC]", Short: "Name the next task that nobody else holds", Args: cobra.MaximumNArgs(1)}
	cmd.Flags().BoolVar(&request.Claim, "claim", false, "claim it too")
	cmd.Flags().DurationVar(&request.TTL, "ttl", claim.DefaultTTL, "how long the claim lasts")
	return asHolder(atDesk(cmd, func(ctx context.Context, desk *author.Desk, args []string) (author.Next, error) {
		request.Spec = optional(args, "")
		return desk.Next(ctx, request)
	}, func(next author.Next) string {
		switch next.Status {
		case author.HasNext:
			return showTasks(*next.Task) + showNext(next.NextCommand)
		case author.AllComplete:
			return "Every task is ticked.\n" + showNext(next.NextCommand)
		default:
			return "No task is free: each is held, in need of review, or behind one that is.\n" + showNext(next.NextCommand)
		}
	}))
}

func taskBriefCommand() *cobra.Command {
	var request author.BriefRequest
	cmd := &cobra.Command{Use: "brief [SPEC] TASK", Short: "Write and print a task's goal, criteria and rules", Args: cobra.RangeArgs(1, 2)}
	cmd.Flags().StringVar(&request.Phase, "phase", "", "the phase of the work, as rules name it (default: any)")
	cmd.Flags().StringVar(&request.Agent, "agent", "", "the agent, as rules name it (default: any)")
	return atDesk(cmd, func(ctx context.Context, desk *author.Desk, args []string) (author.Document, error) {
		request.Spec, request.Task = specAndTask(args)
		return desk.Brief(ctx, request)
	}, func(doc author.Document) string { return doc.Text })
}

func taskCompleteCommand() *cobra.Command {
	var request author.CompleteRequest
	cmd := &cobra.Command{
		Use: "complete [SPEC] TASK...", Short: "Judge a task's criteria, and tick its box on a pass", Args: cobra.MinimumNArgs(1),
		Long: `Run the judge on a task's criteria and those of the tasks already done, and tick
its box on a pass. A RED task passes when the judge sees its tests run and fail.
Several tasks are judged in one run, and pass or fail together.

It exits with 0 when the box is ticked, 1 when the author must mend something,
2 when a person must decide, and 3 when the judge could not run.`,
	}
	judgingFlags(cmd, &request.Judging)
	return asHolder(atDesk(cmd, func(ctx context.Context, desk *author.Desk, args []string) (author.Completion, error) {
		if request.Tasks = args; len(args) > 1 && (!plan.IsTaskID(args[0]) || desk.Has(args[0])) {
			request.Spec, request.Tasks = args[0], args[1:]
		}
		return desk.Complete(ctx, request)
	}, func(c author.Completion) string { return showOutcome(c.Outcome) }))
}

func taskClaimCommand() *cobra.Command {
	var request author.ClaimRequest
	cmd := &cobra.Command{Use: "claim [SPEC] TASK", Short: "Keep other agents off a task", Args: cobra.RangeArgs(1, 2)}
	cmd.Flags().DurationVar(&request.TTL, "ttl", claim.DefaultTTL, "how long the claim lasts")
	cmd.Flags().BoolVar(&request.Force, "renew", false, "extend your own claim")
	return claiming(cmd, &request, (*author.Desk).Claim)
}

func taskReleaseCommand() *cobra.Command {
	var request author.ClaimRequest
	cmd := &cobra.Command{Use: "release [SPEC] TASK", Short: "Give a claimed task up", Args: cobra.RangeArgs(1, 2)}
	cmd.Flags().BoolVar(&request.Force, "force", false, "free it whoever holds it")
	return claiming(cmd, &request, (*author.Desk).Release)
}

func claiming(cmd *cobra.Command, request *author.ClaimRequest, ask func(*author.Desk, context.Context, author.ClaimRequest) (author.Claimed, error)) *cobra.Command {
	return asHolder(atDesk(cmd, func(ctx context.Context, desk *author.Desk, args []string) (author.Claimed, error) {
		request.Spec, request.Task = specAndTask(args)
		return ask(desk, ctx, *request)
	}, func(c author.Claimed) string { return showOutcome(c.Outcome) }))
}
