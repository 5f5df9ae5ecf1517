package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"lattice/judge/adopt"
	"lattice/judge/evidence"
	"lattice/judge/gates"
	"lattice/judge/manifest"
	"lattice/judge/plan"
	"lattice/judge/workspace"
)

// inRepository runs a command's work on the repository around the current folder.
func inRepository(cmd *cobra.Command, work func(*workspace.Local) error) error {
	repo, err := workspace.OpenLocal(cmd.Context(), ".")
	if err != nil {
		return fmt.Errorf("%w\nFor a new project, run git init first", err)
	}
	defer repo.Close()
	return work(repo)
}

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Set this repository up for Lattice",
		Long: `Detect the repository's projects, commands and specs, and write a manifest, its
schema, the context pages and a section of AGENTS.md. It overwrites nothing, and
runs none of the repository's commands.`,
		Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return inRepository(cmd, func(repo *workspace.Local) error {
				adoption, err := adopt.Init(cmd.Context(), repo)
				if err == nil {
					fmt.Print(adoption.Text())
				}
				return err
			})
		},
	}
}

func doctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Explain what the judge lacks here",
		Long: `Check the git history, the manifest, the programs that its commands need, the
test runners, the specs and the sandbox, and say how to fix each fault. Of the
repository's commands, only the checks under tools: are run.

It exits with 0 when the judge can work, 1 when something must be fixed first,
and 3 when it could not look.`,
		Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			diagnosis, err := adopt.Doctor(cmd.Context(), ".")
			if err != nil {
				return err
			}
			if !asJSON {
				fmt.Print(diagnosis.Text())
			} else if err := printJSON(diagnosis); err != nil {
				return err
			}
			if !diagnosis.Ready {
				return exitCode(evidence.VerdictFail.ExitCode())
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printJSON[T any](value T) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func specCommand() *cobra.Command {
	var draft adopt.Draft
	var asJSON bool
	create := &cobra.Command{
		Use:   "new ID",
		Short: "Write a spec from a template",
		Long:  "Write a spec from a template, in the manifest's specs.dir. It fails spec-lint\nuntil it is filled in.",
		Example: `  lattice spec new password-reset
  lattice spec new double-charge --template bugfix --lang zh`,
		Args: cobra.ExactArgs(1), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			return inRepository(cmd, func(repo *workspace.Local) error {
				draft.ID = args[0]
				created, err := adopt.NewSpec(repo.Root, draft)
				if err != nil {
					return err
				} else if asJSON {
					return printJSON(created)
				}
				_, err = fmt.Printf("Created %s\nFill it in, then check it: lattice judge --only spec-lint\nFor the steps after that: lattice guide %s\n", created.SpecFile, draft.ID)
				return err
			})
		},
	}
	choice := func(into *string, flag string, choices []string) {
		create.Flags().StringVar(into, flag, choices[0], "one of: "+strings.Join(choices, ", "))
		cobra.CheckErr(create.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
	}
	choice(&draft.Template, "template", adopt.Templates)
	choice(&draft.Language, "lang", adopt.Languages)
	choice(&draft.Mode, "mode", []string{"auto", plan.PlanMode, plan.TDDMode})
	create.Flags().StringVar(&draft.Title, "title", "", "its title (default: the id)")
	create.Flags().StringVar(&draft.Owner, "owner", "", "the person or team who answers for it")
	create.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return commandGroup("spec", "Work with specs", create, specStatusCommand(), specHistoryCommand())
}

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print the manifest's JSON Schema, for editors",
		Example: "  lattice schema > " + manifest.SchemaPath,
		Args:    cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			schema, err := manifest.Schema(gates.Adjustable())
			if err == nil {
				_, err = os.Stdout.Write(schema)
			}
			return err
		},
	}
}
