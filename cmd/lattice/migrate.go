package main

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"lattice/app"
	"lattice/app/database"
)

func migrateCommand() *cobra.Command {
	var from, to string
	cmd := &cobra.Command{
		Use:   "migrate",
		Short: "Move the service's store from SQLite to Postgres",
		Long: `Copy all that the service has stored in SQLite, its history and unfinished jobs
included, into an empty Postgres database. Stop the service first. Either all is
copied or nothing is, and the SQLite file keeps its rows.`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			path, err := serviceDatabase(cmp.Or(from, os.Getenv("LATTICE_DATA_DIR"), app.DefaultDataDir))
			if err != nil {
				return err
			}
			url := cmp.Or(to, os.Getenv("LATTICE_DATABASE_URL"))
			moved, err := app.Migrate(cmd.Context(), path, url)
			if err != nil {
				return err
			}
			for _, table := range moved {
				fmt.Fprintf(cmd.OutOrStdout(), "%9d  %s\n", table.Rows, table.Table)
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Copied to %s. Start the service with that database, and give every process its present signing key.\n", database.Name(url))
			return err
		},
	}
	cmd.Flags().StringVar(&from, "data-dir", "", "the data `FOLDER`, or the SQLite file (default: LATTICE_DATA_DIR)")
	cmd.Flags().StringVar(&to, "to", "", "the `URL` of the Postgres database (default: LATTICE_DATABASE_URL)")
	return cmd
}
