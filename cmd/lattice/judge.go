package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"lattice/app/history"
	"lattice/judge"
	"lattice/judge/evidence"
	"lattice/judge/loop"
	"lattice/judge/sandbox"
	"lattice/judge/terminal"
	"lattice/judge/workspace"
)

const (
	// defaultRecord is what --json-out means without a file.
	defaultRecord  = "lattice/state/eval-runs/RUN.json"
	standardOutput = "-"
)

type judgeFlags struct {
	judge.Local
	ciOutputs
	jsonOut   string
	sandboxed bool
	verbose   bool
}

func judgeCommand() *cobra.Command {
	var flags judgeFlags
	cmd := &cobra.Command{
		Use:   "judge",
		Short: "Judge the work in this repository against its base branch",
		Long: `Judge the current repository against a base branch, uncommitted work included.
The rules come from the base's lattice/manifest.yaml. Commands run in a fresh
checkout, so your files and index stay as they are.

Exit codes:
  0  passed
  1  failed, and the author can fix it
  2  a person must decide
  3  the judge could not run`,
		Example: `  lattice judge
  lattice judge --base release --json-out=verdict.json
  lattice judge --only spec-lint,ac-coverage --spec password-reset`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			} else if flags.jsonOut == defaultRecord {
				return fmt.Errorf("unexpected argument %q: a file for the record is given as --json-out=FILE", args[0])
			}
			return fmt.Errorf("unexpected argument %q: lattice judge takes only flags", args[0])
		},
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return flags.run(cmd) },
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&flags.Base, "base", "", "branch or commit `REF` to judge against (default: the default branch)")
	f.StringVar(&flags.jsonOut, "json-out", "", "write the record to `FILE`, or to standard output with -")
	f.Lookup("json-out").NoOptDefVal = defaultRecord
	f.StringVar(&flags.Spec, "spec", "", "also judge this `SPEC`, given by id or file")
	f.StringVar(&flags.Description, "description", "", "the pull request's `TEXT`, for its Spec: and Criteria: lines")
	f.StringSliceVar(&flags.Only, "only", nil, "run only these `STEPS`, and what they need; the run is partial")
	f.StringSliceVar(&flags.Skip, "skip", nil, "leave out these `STEPS`; the run is partial")
	f.BoolVar(&flags.SkipSpec, "skip-spec", false, "leave out the steps that read specs")
	f.BoolVar(&flags.SkipIntegration, "skip-integration", false, "leave out the integration tests")
	f.BoolVar(&flags.Retries.Reset, "reset-retries", false, "forget this branch's failed attempts first")
	f.BoolVar(&flags.sandboxed, "sandbox", false, "run commands under bubblewrap, as the App does")
	f.BoolVarP(&flags.verbose, "verbose", "v", false, "show the output of commands as they run")
	flags.registerCI(cmd)
	registerCompletions(cmd)
	return cmd
}

func (flags *judgeFlags) run(cmd *cobra.Command) error {
	for _, name := range []string{"only", "base", "head", "spec", "json-out", "sarif-out", "junit-out"} {
		if flag := cmd.Flag(name); flag.Changed && strings.Trim(flag.Value.String(), "[]") == "" {
			return fmt.Errorf("--%s needs a value", name)
		}
	}
	repo, err := workspace.OpenLocal(cmd.Context(), ".")
	if err != nil {
		return err
	}
	defer repo.Close()

	screen := os.Stdout
	if flags.jsonOut == standardOutput {
		screen = os.Stderr
	}
	options := terminal.Detect(screen, os.Getenv)
	if flags.verbose {
		flags.Log, options.Live = screen, false
	}
	publish, err := flags.start(screen)
	if err != nil {
		return err
	}
	printer := terminal.New(screen, options)
	flags.Repo, flags.Progress = repo, printer
	report, err := flags.judge(cmd.Context())
	if cmd.Context().Err() != nil {
		err = errors.New("interrupted")
	}
	if err != nil {
		// The record is written even now, so that a stale one is never read as this run's.
		report.Error = &evidence.Error{Fault: evidence.FaultUsage, Message: err.Error()}
		report.Decide(evidence.Decisions{})
	}
	printer.Report(report)
	// All that follows is kept, and may be committed or uploaded.
	report = history.Conceal(report, os.Environ())
	flags.keepDraft(&report, screen)
	keepRun(cmd.Context(), repo.Root, report)
	if err := errors.Join(publish(report), flags.writeRecord(report)); err != nil {
		return fmt.Errorf("write the record: %w", err)
	}
	return exitCode(report.Verdict.ExitCode())
}

func (flags *judgeFlags) judge(ctx context.Context) (report evidence.Report, err error) {
	flags.Agent = cmp.Or(agentName(), loop.UnknownAgent)
	if err := flags.Retries.ReadEnvironment(os.Getenv); err != nil {
		return report, err
	}
	if flags.CacheDir, err = cacheDir(); err != nil {
		return report, err
	}
	if _, err := os.Stat(flags.Spec); err == nil {
		flags.Spec = flags.Repo.Relative(flags.Spec)
	}
	flags.Sandbox = sandbox.Host{}
	if flags.sandboxed {
		flags.Sandbox = sandbox.NewLocal(ctx, filepath.Join(flags.CacheDir, "sandbox"))
	}
	return judge.RunLocal(ctx, flags.Local)
}

func agentName() string { return cmp.Or(os.Getenv("LATTICE_AGENT"), os.Getenv("AGENT_NAME")) }

func (flags *judgeFlags) writeRecord(report evidence.Report) error {
	if flags.jsonOut == "" {
		return nil
	}
	record, err := json.MarshalIndent(report, "", "  ")
	if err != nil {
		return err
	}
	record = append(record, '\n')
	file := flags.jsonOut
	switch file {
	case standardOutput:
		_, err := os.Stdout.Write(record)
		return err
	case defaultRecord:
		file = filepath.Join(flags.Repo.Root, filepath.Dir(defaultRecord), report.RunID+".json")
		defer fmt.Println("Record:", file)
	}
	return writeOutput(file, record)
}
