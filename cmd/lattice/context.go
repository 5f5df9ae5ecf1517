package main

import "github.com/spf13/cobra"

func contextCommand() *cobra.Command {
	cmd := commandGroup("context", "Find the rules and knowledge that bear on a piece of work")
	cmd.PersistentFlags().Bool("json", false, "print JSON")
	return cmd
}
