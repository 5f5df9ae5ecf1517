package main

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"lattice/judge/evidence"
	"lattice/judge/rulebook"
	"lattice/judge/rulebook/lint"
)

func contextLintCommand() *cobra.Command {
	var strict bool
	cmd := &cobra.Command{
		Use: "lint [PATH]", Short: "Find faults in the rules and the knowledge",
		Long: `Lint lattice/context and .team-agent/spec, or one page or folder of them.

It exits with 1 on an error, and with --strict on a warning too.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			report, err := lintContext(args, strict)
			if err != nil {
				return err
			}
			if err := printContext(cmd, report, report.Text, nil); err != nil || report.Passed {
				return err
			}
			return exitCode(evidence.VerdictFail.ExitCode())
		},
	}
	cmd.Flags().BoolVar(&strict, "strict", false, "fail on warnings too")
	return cmd
}

func lintContext(args []string, strict bool) (report lint.Report, err error) {
	tree, err := worktreeHere()
	if err != nil {
		return report, err
	}
	target := "."
	if len(args) > 0 {
		if target, err = filepath.Abs(args[0]); err == nil {
			target, err = filepath.EvalSymlinks(target)
		}
		if err != nil {
			return report, err
		}
		target = fromTop(tree.Root, target)
	}
	files := lint.Folder{Folder: rulebook.Folder(tree.Root)}
	book, err := rulebook.Load(files, rulebook.LayoutOf(tree.Manifest))
	if err != nil {
		return report, err
	}
	report = lint.Run(files, book, target, strict, time.Now())
	if target != "." && report.Pages+len(report.Findings) == 0 {
		return report, fmt.Errorf("%s holds no page to lint: those are the Markdown files of this repository in %s, %s and %s, but for drafts and central pages",
			args[0], rulebook.SpecDir, rulebook.ContextDir, book.Layout.KnowledgeDir)
	}
	return report, nil
}
