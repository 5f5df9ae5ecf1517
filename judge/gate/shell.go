package gate

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"lattice/judge/evidence"
	"lattice/judge/lang"
	"lattice/judge/manifest"
	"lattice/judge/sandbox"
)

// Shell runs commands in a checkout, in the sandbox when there is one. The
// scripts that a command names run as the base has them.
type Shell interface {
	Run(ctx context.Context, job Job) (Execution, error)
	// Expand replaces ${PROJECT_ROOT} and ${SPEC_FILE}. A script that mentions
	// the latter becomes one job for each of the change's specs.
	Expand(command manifest.Command) ([]Job, error)
	// Setup fetches a project's dependencies, and stops at a command that fails.
	Setup(ctx context.Context, project string) ([]Execution, error)
	// Serve starts a service and waits until it is ready. It then stays up for
	// later jobs, those on the base too.
	Serve(ctx context.Context, service manifest.Service) (Serving, error)
	// AtBase returns a shell in a checkout of the merge base, which the caller
	// closes. The files to bring are as the head has them, or absent as there.
	AtBase(ctx context.Context, bring []string) (Shell, io.Closer, error)
}

// Serving is how the start of a service went.
type Serving struct {
	// Failure is nil when the service is up. Its Output begins with the service's log.
	Failure *Execution
	// Known means that an earlier call made the attempt.
	Known bool
}

// Job is one script to run.
type Job struct {
	sandbox.Command
	// Project is empty for a job of the repository as a whole.
	Project string
	// RecordTests asks for the outcome of each test that the script runs.
	RecordTests bool
	// LacksSpec means that the script uses SPEC_FILE, and the change has no spec.
	LacksSpec bool
	// Only narrows the run to these tests, where the runner allows.
	Only []lang.Outcome
	// Experiment, when set, is conducted in place of running the tests.
	Experiment *lang.Experiment
}

// Execution is how a Job went.
type Execution struct {
	sandbox.Exit
	Job Job
	// Output is the start and the end of what it printed.
	Output       string
	Diagnostics  []lang.Diagnostic
	Tests        []lang.Outcome
	Observations []lang.Observation
	// Recorded means that it started a test runner which Lattice reads.
	Recorded bool
	// Unreadable says why its tests' outcomes could not be read.
	Unreadable string
}

// Place is where a manifest defines a command.
func Place(command manifest.Command) evidence.Place {
	return evidence.Place{File: manifest.Path, Line: command.Line}
}

// Result records the execution as a step that did its work.
func (e Execution) Result(note string) evidence.Result {
	lines := 20
	if e.Code != 0 {
		lines = 40
	}
	return evidence.Result{Checked: true, Note: note, Command: e.Job.Script, ExitCode: e.Code, Summary: e.Tail(lines), Output: e.Output}
}

// Ending says how the command ended, as the rest of a sentence about it.
func (e Execution) Ending() string {
	if e.Exceeded != "" {
		return "hit the " + e.Exceeded
	}
	return fmt.Sprintf("exited with %d", e.Code)
}

// Tail returns the last lines of the output as plain text, 8 KiB at most.
func (e Execution) Tail(lines int) string {
	const maxBytes = 8 << 10
	all := strings.Split(strings.TrimSpace(ansi.Strip(e.Output[max(0, len(e.Output)-maxBytes):])), "\n")
	return strings.ToValidUTF8(strings.Join(all[max(0, len(all)-lines):], "\n"), "")
}
