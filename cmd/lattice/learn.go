package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"lattice/judge/evidence"
	"lattice/judge/gates"
	"lattice/judge/knowledge"
	"lattice/judge/manifest"
	"lattice/judge/terminal/plain"
	"lattice/judge/workspace"
)

func learnCommand() *cobra.Command {
	cmd := commandGroup("learn", "Turn failures into lessons that later runs cite",
		learnListCommand(), learnDraftCommand(), learnReviewCommand(), learnPromoteCommand(), learnDiscardCommand())
	cmd.Long = `An escalation writes a draft. A person writes its lesson, approves it and
promotes it to the knowledge folder. Once that is on the base branch, a failure
that matches the lesson cites it.

It exits with 0 when done, 1 when it refuses, and 3 on any other error.`
	cmd.PersistentFlags().Bool("json", false, "print JSON")
	return cmd
}

// learning runs work on the project around the current folder, and prints its result as text or as JSON.
func learning[T any](work func(*cobra.Command, *knowledge.Project, []string) (T, error), text func(T) string) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		return inRepository(cmd, func(repo *workspace.Local) error {
			project, err := openProject(cmd, repo.Root)
			if err != nil {
				return err
			}
			defer project.Close()
			result, err := work(cmd, project, args)
			if _, refused := errors.AsType[knowledge.Refusal](err); refused {
				fmt.Fprintln(os.Stderr, "lattice:", shownLine(err.Error()))
				return exitCode(evidence.VerdictFail.ExitCode())
			} else if err != nil {
				return err
			}
			if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
				return printJSON(result)
			}
			_, err = fmt.Print(text(result))
			return err
		})
	}
}

func shownLine(text string) string { return plain.Line(text, 2000) }

func openProject(cmd *cobra.Command, root string) (*knowledge.Project, error) {
	rules, err := manifest.Load(root, gates.Adjustable())
	if err != nil {
		return nil, err
	} else if rules == nil {
		return nil, fmt.Errorf("there is no %s\nRun lattice init first", manifest.Path)
	}
	cache, err := cacheDir()
	if err != nil {
		return nil, err
	}
	return knowledge.Open(cmd.Context(), knowledge.Options{
		Root: root, Manifest: rules, Inbox: knowledge.InboxOf(cache, root), Now: time.Now(),
		Agent: agentName(),
	})
}

// fromHere makes the name of a file in the current folder absolute, and leaves any other name alone.
func fromHere(name string) string {
	here, _ := os.Getwd()
	here, _ = filepath.EvalSymlinks(here)
	if info, err := os.Lstat(name); err != nil || info.IsDir() || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(here, name)
}

func learnListCommand() *cobra.Command {
	return &cobra.Command{
		Use: "list", Short: "List the waiting drafts and the lessons", Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: learning(func(_ *cobra.Command, p *knowledge.Project, _ []string) (knowledge.Listing, error) {
			return p.List(), nil
		}, listingText),
	}
}

func listingText(listing knowledge.Listing) string {
	const width = 110
	lines := []string{plain.Count(len(listing.Drafts), "waiting draft", "")}
	for _, draft := range listing.Drafts {
		lines = append(lines, fmt.Sprintf("  %-10s  %s  %s", draft.State, shownLine(draft.Name), shownLine(draft.File)))
	}
	lines = append(lines, plain.Count(len(listing.Lessons), "lesson", ""))
	for _, lesson := range listing.Lessons {
		line := shownLine(lesson.Name + "  " + lesson.String())
		if lesson.Expired {
			line += "  expired on " + lesson.Expires
		}
		lines = append(lines, "  "+line, "    "+plain.Line(lesson.Text, width))
	}
	for _, problem := range listing.Problems {
		lines = append(lines, "Unreadable: "+shownLine(problem))
	}
	return strings.Join(lines, "\n") + "\n"
}

func learnReviewCommand() *cobra.Command {
	var review knowledge.Review
	cmd := &cobra.Command{
		Use:     "review approve|reject DRAFT",
		Short:   "Record a person's review of a draft, or of a page of knowledge",
		Example: `  lattice learn review approve rounding --reviewer maintainer --reason "seen twice this month"`,
		Args:    cobra.ExactArgs(2), ValidArgs: []string{knowledge.Approve, knowledge.Reject},
		RunE: learning(func(_ *cobra.Command, p *knowledge.Project, args []string) (knowledge.Review, error) {
			review.Action, review.Target = args[0], fromHere(args[1])
			return p.Review(review)
		}, func(r knowledge.Review) string {
			return fmt.Sprintf("Reviewed %s: %s\nRecord: %s\n", shownLine(r.Target), r.Action, r.File)
		}),
	}
	f := cmd.Flags()
	f.StringVar(&review.Reviewer, "reviewer", "", "the person's `NAME` (required)")
	f.StringVar(&review.Reason, "reason", "", "why, as `TEXT` (required)")
	f.StringVar(&review.Risk, "risk", "medium", "the harm if the lesson is wrong: "+strings.Join(knowledge.Risks, ", "))
	f.BoolVar(&review.ConflictsChecked, "conflicts-checked", false, "the reviewer found no knowledge that says otherwise")
	return cmd
}

func learnPromoteCommand() *cobra.Command {
	var (
		page, expires string
		central       bool
		proposal      knowledge.Proposal
		provenIn      []string
	)
	cmd := &cobra.Command{
		Use:   "promote DRAFT",
		Short: "Add an approved draft's lesson to the knowledge folder",
		Long: `Add an approved draft's lesson to the knowledge folder, and archive the draft.

With --central, propose a lesson that is promoted here, and held by another
project too, on a new branch of the repository in context.central.repo.`,
		Example: `  lattice learn promote rounding --to rules.md
  lattice learn promote rounding --central --owner payments --source "incident 41" --proven-in ../billing`,
		Args: cobra.ExactArgs(1),
		RunE: learning(func(cmd *cobra.Command, p *knowledge.Project, args []string) (knowledge.Decision, error) {
			if central {
				for i, repository := range provenIn {
					if _, err := os.Stat(repository); err == nil {
						provenIn[i], _ = filepath.Abs(repository)
					}
				}
				return p.Propose(cmd.Context(), args[0], proposal, provenIn, gates.Adjustable())
			}
			if proposal.Owner != "" || proposal.Source != "" || len(provenIn) > 0 {
				return knowledge.Decision{}, errors.New("--owner, --source and --proven-in go with --central")
			}
			lastDay, err := time.Parse(time.DateOnly, expires)
			if err != nil && expires != "" {
				return knowledge.Decision{}, fmt.Errorf("--expires takes a date as YYYY-MM-DD, not %q", expires)
			}
			return p.Promote(fromHere(args[0]), page, lastDay)
		}, func(d knowledge.Decision) string {
			if d.Central != nil {
				return fmt.Sprintf("Proposed on the central repository's branch %s, as proven in %s\nOpen a pull request from it there.\nRecord: %s\n",
					d.Central.Branch, shownLine(strings.Join(d.Central.Projects, ", ")), d.File)
			}
			return fmt.Sprintf("Promoted to %s, and cited once that is on the base branch\nRecord: %s\n", shownLine(d.Target), d.File)
		}),
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&page, "to", "", "the `PAGE` in the knowledge folder (default: pitfalls.md)")
	f.StringVar(&expires, "expires", "", "the last `DATE` on which to cite the lesson")
	f.BoolVar(&central, "central", false, "propose a promoted lesson to the central repository")
	f.StringVar(&proposal.Owner, "owner", "", "`WHO` answers for the central lesson")
	f.StringVar(&proposal.Source, "source", "", "`WHERE` the central lesson comes from")
	f.StringArrayVar(&provenIn, "proven-in", nil, "another project's git `REPOSITORY` that holds the lesson; repeatable")
	cmd.MarkFlagsMutuallyExclusive("central", "to")
	cmd.MarkFlagsMutuallyExclusive("central", "expires")
	return cmd
}

func learnDiscardCommand() *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use: "discard DRAFT", Short: "Archive a draft that is not worth keeping", Args: cobra.ExactArgs(1),
		RunE: learning(func(_ *cobra.Command, p *knowledge.Project, args []string) (knowledge.Decision, error) {
			return p.Discard(fromHere(args[0]), reason)
		}, func(d knowledge.Decision) string {
			return fmt.Sprintf("Discarded to %s\nRecord: %s\n", shownLine(d.Archive), d.File)
		}),
	}
	cmd.Flags().StringVar(&reason, "reason", "", "why, as `TEXT` (required)")
	return cmd
}
