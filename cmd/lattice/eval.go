package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"lattice/app/history"
	"lattice/app/history/reports"
)

func evalCommand() *cobra.Command {
	cmd := commandGroup("eval", "Report on past runs", evalSummaryCommand(), evalHistoryCommand(), evalQueryCommand(), evalExportCommand(), evalImportCommand())
	cmd.Long = `Report on this repository's past runs: those of lattice judge, and the records
and outcomes in lattice/state. With --data-dir, report on the service's.`
	return cmd
}

// commandGroup runs, since cobra would otherwise answer a mistyped subcommand with success.
func commandGroup(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(commands...)
	return cmd
}

func optional(args []string, otherwise string) string {
	if len(args) == 0 {
		return otherwise
	}
	return args[0]
}

func evalSummaryCommand() *cobra.Command {
	var flags scopeFlags
	var logs, signed bool
	cmd := &cobra.Command{
		Use: "summary [RUN|FILE]", Short: "Show one run, by default the latest", Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return flags.within(cmd.Context(), func(scope reports.Scope) error {
				run, err := flags.findRun(cmd.Context(), scope, optional(args, ""))
				switch {
				case err != nil:
					return err
				case signed && len(run.Envelope) == 0:
					return fmt.Errorf("the run is %s, and only the service's own are signed", run.Source)
				case signed:
					return emit(flags.out, run.Envelope)
				case !logs:
					run.Logs = nil
				case run.LogsPruned:
					fmt.Fprintln(os.Stderr, "lattice: warning: the run's logs were pruned")
				}
				return flags.show(reports.NewSummary(run, scope.Unreadable))
			})
		},
	}
	flags.registerOutput(cmd)
	cmd.Flags().BoolVar(&logs, "logs", false, "add each step's log")
	cmd.Flags().BoolVar(&signed, "signed", false, "give the signed record, for lattice verify")
	return cmd
}

func evalHistoryCommand() *cobra.Command {
	var flags scopeFlags
	cmd := &cobra.Command{
		Use: "history", Short: "Show totals, measures and the latest runs", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return flags.within(cmd.Context(), func(scope reports.Scope) error {
				report, err := reports.NewHistory(cmd.Context(), scope)
				if err != nil {
					return err
				}
				return flags.show(report)
			})
		},
	}
	flags.registerReport(cmd)
	return cmd
}

func evalQueryCommand() *cobra.Command {
	var flags scopeFlags
	var terms reports.Terms
	cmd := &cobra.Command{
		Use: "query [summary|runs|outcomes]", Short: "List repositories, runs or outcomes",
		ValidArgs: []string{"summary", "runs", "outcomes"}, Args: cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			terms.Project, terms.Limit = flags.project, flags.limit
			return flags.within(cmd.Context(), func(scope reports.Scope) error {
				report, err := reports.NewQuery(cmd.Context(), scope, optional(args, "summary"), terms)
				if err != nil {
					return err
				}
				return flags.show(report)
			})
		},
	}
	flags.registerReport(cmd)
	cmd.Flags().StringVar(&terms.Status, "status", "", "only runs of this `STATUS`: pass, fail (errors too), needs_human (or escalation) or error")
	cmd.Flags().StringVar(&terms.Type, "type", "", "only outcomes of this `TYPE`")
	cmd.Flags().StringVar(&terms.Severity, "severity", "", "only outcomes of this `SEVERITY`")
	return cmd
}

func evalExportCommand() *cobra.Command {
	var flags scopeFlags
	cmd := &cobra.Command{
		Use: "export", Short: "Write runs whole, with their logs and outcomes, as lines of JSON", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return flags.within(cmd.Context(), func(scope reports.Scope) (err error) {
				file := os.Stdout
				if flags.out != "" && flags.out != standardOutput {
					if err := os.MkdirAll(filepath.Dir(flags.out), 0o755); err != nil {
						return err
					}
					if file, err = os.OpenFile(flags.out, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600); err != nil {
						return err
					}
					defer func() { err = errors.Join(err, file.Close()) }()
				}
				out := bufio.NewWriter(file)
				return errors.Join(scope.History.Export(cmd.Context(), scope.Filter, out), out.Flush())
			})
		},
	}
	flags.registerFilter(cmd)
	return cmd
}

func evalImportCommand() *cobra.Command {
	flags := scopeFlags{adds: true}
	cmd := &cobra.Command{
		Use:   "import [PATH...]",
		Short: "Add exports, records and outcomes to the history",
		Long: `Add exports, records and outcomes to the history, from files or folders. The
default is this repository's lattice/state. Importing again changes nothing.
The exit code is 1 when something was unreadable; the rest is still imported.`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			importer := history.Importer{Imported: history.Imported{Unreadable: []history.Unreadable{}}}
			err := flags.open(cmd.Context(), func(h *history.History, state []string) error {
				if importer.History = h; len(paths) == 0 {
					paths = state
				}
				if len(paths) == 0 {
					return errors.New("name what to import: there is no lattice/state to read")
				}
				if flags.project != "" || !flags.all && flags.dataDir == "" {
					chosen, err := flags.repositories(cmd.Context(), h)
					if err != nil {
						return err
					} else if len(chosen) > 1 {
						return fmt.Errorf("%d repositories are called %q", len(chosen), flags.project)
					}
					importer.Into = chosen[0]
				}
				for _, path := range paths {
					if err := importer.Import(cmd.Context(), path); err != nil {
						return err
					}
				}
				return nil
			})
			if err != nil {
				return err
			}
			warnOf(importer.Unreadable)
			if done := importer.Imported; flags.json {
				err = emitJSON("", done)
			} else {
				fmt.Printf("Imported runs: %d, outcomes: %d. Already there: %d. Left out: %d.\n", done.Runs, done.Outcomes, done.Known, len(done.Unreadable))
			}
			if err == nil && len(importer.Unreadable) > 0 {
				return exitCode(1)
			}
			return err
		},
	}
	flags.registerPlace(cmd)
	return cmd
}
