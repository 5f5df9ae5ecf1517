package main

import (
	"os"

	"github.com/spf13/cobra"

	"lattice/app/demo"
	"lattice/judge/terminal"
)

func demoCommand() *cobra.Command {
	options := demo.Options{Out: os.Stdout}
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch the real service judge pull requests on a local stand-in for GitHub",
		Long: `Start the real service beside a local stand-in for GitHub, and send it a story
of pull requests. The results appear here and on a local page. It needs Go and
git, and uses bubblewrap when that works.`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			options.Color = terminal.Detect(os.Stdout, os.Getenv).Color
			return demo.Run(cmd.Context(), options)
		},
	}
	cmd.Flags().BoolVar(&options.Once, "once", false, "print the results and exit, non-zero if a verdict is not the expected one")
	cmd.Flags().StringVar(&options.Listen, "listen", "", "loopback `ADDRESS` of the page (default: a free port)")
	return cmd
}
