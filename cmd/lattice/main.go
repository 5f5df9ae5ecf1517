// Lattice is the independent judge of pull requests.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"lattice/judge"
	"lattice/judge/evidence"
)

func main() {
	judge.Helper()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the program at once.
	context.AfterFunc(ctx, stop)
	err := rootCommand().ExecuteContext(ctx)
	if code, ok := errors.AsType[exitCode](err); ok {
		os.Exit(int(code))
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "lattice:", err)
		os.Exit(evidence.VerdictError.ExitCode())
	}
}

// exitCode ends a command that has already said why.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "lattice",
		Short: "The independent judge of pull requests",
		Long: `Lattice judges a change under the base branch's rules: it runs the repository's
commands, and checks that each acceptance criterion has a test that notices
broken code, that the code matches its specs, and that no test or rule was
weakened.`,
		Version:       judge.Version(),
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRun: func(cmd *cobra.Command, _ []string) {
			if cmd.Name() != "serve" {
				paceCollector()
			}
		},
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nRun '%s --help' for usage", err, cmd.CommandPath())
	})
	root.AddCommand(initCommand(), withServerChecks(doctorCommand()), specCommand(), guideCommand(), planCommand(), taskCommand(), reviewCommand(), checkpointsCommand(), rollbackCommand(), mcpCommand(), schemaCommand(), judgeCommand(), inspectCommand(), evalCommand(), outcomeCommand(), verifyCommand(), learnCommand(), contextCommand(), setupCommand(), serveCommand(), migrateCommand(), dashboardCommand(), demoCommand())
	return root
}
