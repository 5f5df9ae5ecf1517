package main

import (
	"os"

	"github.com/spf13/cobra"

	"lattice/judge/inspect"
)

func inspectCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "inspect [PATH]",
		Short: "Show what the judge sees in a folder or a spec",
		Long: `Show the specs in a folder, and the routes, tables, error codes and seed rows
that its code provides. Given one spec file, show what that spec promises.
It needs no manifest, and runs nothing.`,
		Example: `  lattice inspect
  lattice inspect lattice/specs/password-reset/spec.md --json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			name := append(args, ".")[0]
			view, err := inspect.Path(cmd.Context(), name, workingManifest(name).Specs)
			if err != nil {
				return err
			}
			if !asJSON {
				return view.WriteText(os.Stdout)
			}
			return printJSON(view)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
