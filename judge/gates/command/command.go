// Package command runs a repository's own commands: build, lint, test and the rest.
package command

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/gates/command/services"
	"lattice/judge/lang"
)

// The findings of a command step.
const (
	commandFailed = "command-failed"
	commandLimit  = "command-limit"
	commandAsks   = "command-asks"
	diagnostic    = "diagnostic"
	testFailed    = "test-failed"
	testFlaky     = "test-flaky"
	testRedOnBase = "test-red-on-base"
	// Evaded is a step that is skipped only because of the change.
	Evaded = "step-evaded"
)

// Gate runs every step that is not built in.
var Gate = gate.Gate{
	Name: "command",
	Doc:  "Runs one of the repository's own commands, and records its tests.",
	Rules: []gate.Rule{
		{Code: commandFailed, Doc: "The command failed, and named no file."},
		{Code: commandLimit, Doc: "The command hit a limit on time, memory, processes, disk or output."},
		{Code: commandAsks, Doc: "A command with protocol: lattice exited with 2."},
		{Code: diagnostic, Doc: "A compiler or linter reported a line."},
		{Code: testFailed, Doc: "A test failed."},
		{Code: testFlaky, Doc: "A test failed, and passed on a retry."},
		{Code: testRedOnBase, Doc: "A test fails without the change too."},
		services.Rule,
		{Code: Evaded, Doc: "The change removes what a step's skip_when looks for, or a project has no files."},
	},
	Phase: gate.InOrder,
	Run:   run,
}

func run(ctx context.Context, pass *gate.Pass) (gate.Outcome, error) {
	if !pass.Step.UsesServices() {
		return runJobs(ctx, pass)
	}
	down, err := services.Start(ctx, pass, pass.Manifest.Services, pass.Step.Integrates())
	if err != nil {
		return gate.Outcome{}, err
	}
	if fails(down) {
		return gate.Checked("a service did not start", down...), nil
	}
	outcome, err := runJobs(ctx, pass)
	// A test may skip itself when it cannot connect.
	skipped := slices.ContainsFunc(outcome.Tests, func(run gate.TestRun) bool { return run.Status == lang.Skipped })
	if pass.Step.Integrates() && (outcome.ExitCode != 0 || skipped) {
		for i := range down {
			down[i].Severity = evidence.NeedsHuman
		}
	}
	outcome.Findings = append(down, outcome.Findings...)
	return outcome, err
}

func fails(findings []evidence.Finding) bool {
	return slices.ContainsFunc(findings, func(f evidence.Finding) bool { return f.Severity == evidence.Failure })
}

func runJobs(ctx context.Context, pass *gate.Pass) (gate.Outcome, error) {
	jobs, err := pass.Shell.Expand(pass.Step.Command)
	if err != nil {
		return gate.Outcome{}, err
	}
	var outcome gate.Outcome
	for i, job := range jobs {
		job.RecordTests = true
		execution, err := pass.Shell.Run(ctx, job)
		if err != nil {
			return outcome, err
		}
		attempt := &attempt{pass: pass, origin: gate.Origin{Step: pass.Step.Name, Job: i}, Execution: execution}
		if err := attempt.investigate(ctx); err != nil {
			return outcome, err
		}
		if outcome.ExitCode == 0 {
			outcome.Result = execution.Result(attempt.note())
		}
		outcome.Tests, outcome.Recorded = append(outcome.Tests, attempt.runs...), outcome.Recorded || execution.Recorded
		outcome.Findings = append(outcome.Findings, attempt.findings()...)
		if doubt := attempt.doubt(); doubt != "" {
			outcome.Doubt = doubt
		}
		if fails(outcome.Findings) {
			break
		}
	}
	return outcome, nil
}

// attempt is one execution of a step's command, and what was learnt of its failures.
type attempt struct {
	gate.Execution
	pass   *gate.Pass
	origin gate.Origin
	runs   []gate.TestRun
}

func (a *attempt) note() string {
	if failed := len(withStatus(a.Tests, lang.Failed)); failed > 0 {
		return english.Plural(failed, "test", "") + " failed"
	}
	if a.Code != 0 {
		return a.Ending()
	}
	return ""
}

func (a *attempt) doubt() string {
	if a.Unreadable != "" {
		return fmt.Sprintf("the results of %s could not be read: %s", a.pass.Step.Name, a.Unreadable)
	}
	if slices.ContainsFunc(a.runs, func(run gate.TestRun) bool { return run.RedOnBase }) {
		return a.pass.Step.Name + " may have stopped at a test that also fails on the base"
	}
	return ""
}

func withStatus(outcomes []lang.Outcome, status lang.Status) []lang.Outcome {
	return slices.DeleteFunc(slices.Clone(outcomes), func(o lang.Outcome) bool { return o.Status != status })
}
