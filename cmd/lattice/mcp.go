package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"lattice/app/agents"
	"lattice/judge/author"
)

func mcpCommand() *cobra.Command {
	return asHolder(&cobra.Command{
		Use: "mcp", Short: "Offer guide, context, tasks and judge to a coding agent", Args: cobra.NoArgs,
		Long: `Serve the Model Context Protocol on standard input and output, for the
repository around the current folder. An agent's settings start this command.`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			err := agents.NewServer(func(ctx context.Context) (*author.Desk, error) {
				desk, err := openDesk(ctx)
				if err == nil {
					desk.Holder = cmp.Or(cmd.Flag("as").Value.String(), desk.Holder)
				}
				return desk, err
			}).Run(cmd.Context(), &mcp.StdioTransport{})
			if errors.Is(err, context.Canceled) {
				return nil
			}
			return err
		},
	})
}
