package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"lattice/judge/evidence"
	"lattice/judge/gates"
	"lattice/judge/manifest"
	"lattice/judge/rulebook"
)

func contextCommand() *cobra.Command {
	cmd := commandGroup("context", "Find the rules and knowledge that bear on a piece of work",
		contextSearchCommand(), contextSelectCommand(), contextLintCommand(), contextSyncCommand())
	cmd.PersistentFlags().Bool("json", false, "print JSON")
	return cmd
}

// worktreeHere is the repository around the current folder, or else that folder. It spares the time to run git.
func worktreeHere() (rulebook.Worktree, error) {
	here, err := os.Getwd()
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	if err != nil {
		return rulebook.Worktree{}, err
	}
	tree := rulebook.Worktree{Root: here}
	for dir := here; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			tree.Root = dir
			break
		}
	}
	tree.Manifest, err = manifest.Load(tree.Root, gates.Adjustable())
	return tree, err
}

// printContext prints a result as JSON, or else as text with its warnings on standard error.
func printContext[T any](cmd *cobra.Command, result T, text func() string, warnings []string) error {
	if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
		return printJSON(result)
	}
	for _, warning := range warnings {
		fmt.Fprintln(os.Stderr, "warning:", shownLine(warning))
	}
	_, err := fmt.Print(text())
	return err
}

func contextSearchCommand() *cobra.Command {
	var search rulebook.Search
	var list, all bool
	cmd := &cobra.Command{
		Use: "search WORD...", Short: "Search the rules and the knowledge, central knowledge included",
		Example: "  lattice context search duplicate payments\n  lattice context search 退款 幂等 --json",
		Args: func(cmd *cobra.Command, args []string) error {
			if list || all {
				return cobra.ExactArgs(0)(cmd, args)
			}
			return cobra.MinimumNArgs(1)(cmd, args)
		},
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			tree, err := worktreeHere()
			if err != nil {
				return err
			}
			if list || all {
				book, err := tree.Book()
				if err != nil {
					return err
				}
				listing := book.List(all)
				return printContext(cmd, listing, listing.Text, nil)
			}
			search.Query = strings.Join(args, " ")
			results, err := tree.Search(search)
			if err != nil {
				return err
			}
			return printContext(cmd, results, results.Text, results.Warnings)
		},
	}
	cmd.Flags().IntVar(&search.Limit, "limit", rulebook.DefaultLimit, "the most pages to list")
	cmd.Flags().BoolVar(&list, "list", false, "name every page, in place of a search")
	cmd.Flags().BoolVar(&all, "all", false, "print every page, in place of a search")
	return cmd
}

func contextSyncCommand() *cobra.Command {
	return &cobra.Command{
		Use: "sync [pull|status]", Short: "Copy the central repository's knowledge",
		Long: `Make the cache a copy of the pages in context.central.repo. It never writes to
that repository, and a sync that fails leaves the cache as it was. With status,
it only says what would change.`,
		Args: cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs), ValidArgs: []string{"pull", "status"},
		RunE: func(cmd *cobra.Command, args []string) error {
			tree, err := worktreeHere()
			if err != nil {
				return err
			}
			sync := tree.Sync
			if optional(args, "") == "status" {
				sync = tree.SyncStatus
			}
			synced, err := sync(cmd.Context())
			if errors.Is(err, rulebook.ErrConflict) {
				fmt.Fprintln(os.Stderr, "lattice:", shownLine(err.Error()))
				return exitCode(evidence.VerdictFail.ExitCode())
			} else if err != nil {
				return err
			}
			return printContext(cmd, synced, synced.Text, nil)
		},
	}
}
