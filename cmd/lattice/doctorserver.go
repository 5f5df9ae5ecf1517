package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"lattice/app/checkup"
	"lattice/judge/evidence"
)

// withServerChecks gives the doctor its --server.
func withServerChecks(doctor *cobra.Command) *cobra.Command {
	var server bool
	var file string
	doctor.Flags().BoolVar(&server, "server", false, "check what lattice serve needs, in place of a repository")
	doctor.Flags().StringVar(&file, "config", "", "check the service's settings in this YAML `FILE` (implies --server)")
	doctor.Long += `

With --server, check the service's settings, keys, clock, permissions, webhook,
database, disk and sandbox instead. Run it as the service's user, with the
service's variables. It changes nothing, and works beside a running service.`
	inRepository := doctor.RunE
	doctor.RunE = func(cmd *cobra.Command, args []string) error {
		if !server && file == "" {
			return inRepository(cmd, args)
		}
		diagnosis, err := checkup.Server(cmd.Context(), file, os.Getenv)
		if err != nil {
			return err
		}
		if asJSON, _ := cmd.Flags().GetBool("json"); !asJSON {
			fmt.Print(checkup.Text(diagnosis))
		} else if err := printJSON(diagnosis); err != nil {
			return err
		}
		if !diagnosis.Ready {
			return exitCode(evidence.VerdictFail.ExitCode())
		}
		return nil
	}
	return doctor
}
