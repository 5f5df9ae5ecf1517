package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"lattice/app/history"
	"lattice/app/history/reports"
)

func outcomeCommand() *cobra.Command {
	return commandGroup("outcome", "Record and report what came of runs", outcomeLinkCommand(), outcomeReportCommand())
}

func outcomeLinkCommand() *cobra.Command {
	flags := scopeFlags{adds: true}
	var name string
	var event history.Event
	var refs []string
	cmd := &cobra.Command{
		Use: "link --eval RUN --type TYPE --severity SEVERITY --summary TEXT", Short: "Link something that happened later to a run", Args: cobra.NoArgs,
		Example: `  lattice outcome link --eval 20260131T101500Z-4242 --type escaped_defect --severity high --summary "Expired coupons were accepted"`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if name == "" || event.Type == "" || event.Severity == "" || strings.TrimSpace(event.Summary) == "" {
				return errors.New("--eval, --type, --severity and --summary are all required")
			}
			ctx := cmd.Context()
			return flags.within(ctx, func(scope reports.Scope) error {
				run, err := flags.findRun(ctx, scope, name)
				if err != nil {
					return err
				} else if run.Repository.ID == 0 {
					return fmt.Errorf("the service's history lacks %s: import it first", name)
				}
				now := time.Now().UTC()
				outcome := history.NewOutcome(fmt.Sprintf("%s-%s-%s-%.8s", now.Format("20060102T150405Z"), event.Type, event.Severity, rand.Text()), now, run, event, refs...)
				if err := outcome.Check(); err != nil {
					return err
				}
				if _, err := os.Stat(name); err == nil && run.Source == history.FromImport && name != run.Report.RunID {
					outcome.Run.Path = name
					importer := history.Importer{History: scope.History, Into: run.Repository}
					if err := importer.Import(ctx, name); err != nil {
						return err
					} else if len(importer.Unreadable) > 0 {
						return fmt.Errorf("%s: %s", name, importer.Unreadable[0].Problem)
					}
				}
				if err := scope.History.Link(ctx, outcome); err != nil {
					return err
				}
				if flags.json || flags.out != "" {
					return emitJSON(flags.out, outcome)
				}
				_, err = fmt.Printf("Linked the outcome %s to the run %q.\n", outcome.ID, outcome.Run.ID)
				return err
			})
		},
	}
	flags.registerOutput(cmd)
	f := cmd.Flags()
	f.StringVar(&name, "eval", "", "the `RUN`, by its id or its record's file")
	f.StringVar((*string)(&event.Type), "type", "", fmt.Sprintf("the `TYPE`, one of %v", history.OutcomeTypes()))
	f.StringVar(&event.Severity, "severity", "", fmt.Sprintf("the `SEVERITY`, one of %v", history.Severities()))
	f.StringVar(&event.Summary, "summary", "", "what happened, as `TEXT`")
	f.StringVar(&event.Source, "source", "manual", "the `PLACE` where it came to light")
	f.StringVar(&event.Owner, "owner", "", "the `NAME` of who follows it up")
	f.StringArrayVar(&refs, "context-ref", nil, "a `REF` to knowledge that bears on it; may be repeated")
	return cmd
}

func outcomeReportCommand() *cobra.Command {
	var flags scopeFlags
	cmd := &cobra.Command{
		Use: "report", Short: "Count outcomes by type, severity and reference", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return flags.within(cmd.Context(), func(scope reports.Scope) error {
				outcomes, err := scope.History.Outcomes(cmd.Context(), scope.Filter)
				if err != nil {
					return err
				}
				return flags.show(reports.NewOutcomes(outcomes, scope.Limit, scope.Unreadable))
			})
		},
	}
	flags.registerReport(cmd)
	return cmd
}
