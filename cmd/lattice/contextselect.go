package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"lattice/judge/rulebook"
)

func contextSelectCommand() *cobra.Command {
	var work rulebook.Work
	var task, out string
	var printText bool
	cmd := &cobra.Command{
		Use: "select", Short: "Choose the rules for a piece of work",
		Long: `Choose route pages, then required rules, then the auto rules that match the work,
within a budget. The choice and its reasons are written to
` + rulebook.SelectionFile + ".",
		Example: `  lattice context select --phase tech_design --agent design-agent --task "Refund part of an order"
  lattice context select --spec partial-refunds --path internal/refund/service.go --print`,
		Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			tree, err := worktreeHere()
			if err != nil {
				return err
			}
			if work.Text, err = taskText(task); err != nil {
				return fmt.Errorf("--task: %w", err)
			}
			for i, file := range work.Paths {
				work.Paths[i] = fromTop(tree.Root, file)
			}
			work.Spec = fromTop(tree.Root, work.Spec)
			selection, err := tree.Select(cmd.Context(), work)
			if err != nil {
				return err
			}
			if out == "" {
				err = tree.Save(selection)
			} else {
				err = os.WriteFile(out, selection.JSON(), 0o644)
			}
			if err != nil {
				return fmt.Errorf("cannot write the selection: %w", err)
			}
			if printText {
				return printContext(cmd, selection, selection.Markdown, selection.Warnings)
			}
			return printContext(cmd, selection, selection.Text, selection.Warnings)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&work.Phase, "phase", "", "the phase of the work, as rules name it (default: any)")
	flags.StringVar(&work.Agent, "agent", "", "who does the work, as rules name it (default: any)")
	flags.StringVar(&task, "task", "", "the work in words, a file that holds them, or - for standard input")
	flags.StringVar(&work.Spec, "spec", "", "the id or the file of a spec that describes the work")
	flags.StringSliceVar(&work.Paths, "path", nil, "a file that the work touches; repeat it, or separate with commas")
	flags.IntVar(&work.Budget, "budget", rulebook.DefaultBudget, "the most bytes of text to select")
	flags.StringVar(&out, "out", "", "write the selection to this file instead")
	flags.BoolVar(&printText, "print", false, "print the selected text, and not the reasons")
	return cmd
}

func taskText(task string) (string, error) {
	if task == "-" {
		return rulebook.ReadTask(os.Stdin)
	}
	info, err := os.Stat(task)
	if ending := filepath.Ext(task); err != nil && len(strings.Fields(task)) == 1 && (ending == ".md" || ending == ".txt") {
		return "", err
	}
	if isFile := err == nil && !info.IsDir(); !isFile {
		return task, nil
	}
	file, err := os.Open(task)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return rulebook.ReadTask(file)
}

// fromTop gives a file that is found from the current folder its path in the repository, and leaves any other name alone.
func fromTop(root, name string) string {
	if relative, err := filepath.Rel(root, fromHere(name)); err == nil {
		return relative
	}
	return name
}
