package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"lattice/judge/evidence"
	"lattice/judge/knowledge"
)

// keepDraft writes an escalation's draft outside the working tree. The verdict stands even if that fails.
func (flags *judgeFlags) keepDraft(report *evidence.Report, screen io.Writer) {
	if report.Escalation == nil || len(report.Blocking()) == 0 {
		return
	}
	file, err := knowledge.InboxOf(flags.CacheDir, flags.Repo.Root).Put(knowledge.FromReport(*report), flags.Repo.Root)
	if err != nil {
		fmt.Fprintln(os.Stderr, "lattice: the learn draft was not written:", err)
		return
	}
	report.LoopState.LearnDraft = file
	fmt.Fprintln(screen, "Learn draft:", file)
}

type draftFlags struct {
	record, lesson, origin, category, action string
	triggers                                 []string
}

type draftFile struct {
	File string `json:"file"`
}

func learnDraftCommand() *cobra.Command {
	var flags draftFlags
	cmd := &cobra.Command{
		Use:   "draft [NAME]",
		Short: "Start a draft, or bring in the one that an escalation wrote",
		Long: `Write a draft to ` + knowledge.DraftsDir + `. With only the name of a draft that
lattice judge wrote, move that one there.`,
		Example: `  lattice learn draft --run verdict.json
  lattice learn draft rounding --lesson "Round once, on the total." --when "rule test-failed, file billing/"`,
		Args: cobra.MaximumNArgs(1),
		RunE: learning(flags.run, func(d draftFile) string { return "Draft: " + shownLine(d.File) + "\n" }),
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&flags.record, "run", "", "fill it from the record in `FILE`, as lattice judge --json-out writes it")
	f.StringVar(&flags.lesson, "lesson", "", "the lesson, as plain `TEXT`")
	f.StringArrayVar(&flags.triggers, "when", nil, "the `CONDITIONS` of a failure that should cite it; repeatable")
	f.StringVar(&flags.origin, "source", "", "`WHERE` it was learnt")
	f.StringVar(&flags.category, "category", "", "the failure's `CATEGORY`")
	f.StringVar(&flags.action, "action", "", "the failure's next `ACTION`")
	return cmd
}

func (flags *draftFlags) run(cmd *cobra.Command, p *knowledge.Project, args []string) (result draftFile, err error) {
	if len(args) == 0 && flags.record == "" {
		return result, errors.New("give the draft a name, or a record with --run")
	}
	if len(args) == 1 && flags.record+flags.lesson+flags.origin+flags.category+flags.action == "" && flags.triggers == nil {
		if result.File, err = p.Fetch(fromHere(args[0])); !errors.Is(err, knowledge.ErrNoDraft) {
			return result, err
		}
	}
	draft, err := flags.draft(cmd)
	if err != nil {
		return result, err
	}
	draft.CreatedAt = p.Now
	result.File, err = p.Add(cmp.Or(append(args, draft.Name())...), draft)
	return result, err
}

func (flags *draftFlags) draft(cmd *cobra.Command) (draft knowledge.Draft, _ error) {
	if flags.record != "" {
		content, err := os.ReadFile(flags.record)
		if err != nil {
			return draft, err
		}
		var report evidence.Report
		if err := json.Unmarshal(content, &report); err != nil || report.RunID == "" {
			return draft, fmt.Errorf("%s is not the record of a run: %w", flags.record, cmp.Or(err, errors.New("it has no run_id")))
		}
		draft = knowledge.FromReport(report)
	}
	draft.Origin, draft.Category, draft.Action = cmp.Or(flags.origin, draft.Origin), cmp.Or(flags.category, draft.Category), cmp.Or(flags.action, draft.Action)
	if cmd.Flags().Changed("lesson") {
		if err := draft.Teach(flags.lesson); err != nil {
			return draft, err
		}
	}
	if flags.triggers != nil {
		draft.Triggers = nil
	}
	for _, text := range flags.triggers {
		trigger, err := knowledge.ParseTrigger(text)
		if err != nil {
			return draft, err
		}
		draft.Triggers = append(draft.Triggers, trigger)
	}
	return draft, nil
}
