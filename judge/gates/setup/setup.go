// Package setup fetches a change's dependencies before its commands run.
package setup

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/manifest"
)

const failed = "setup-failed"

// Gate is the setup step.
var Gate = gate.Gate{
	Name:  manifest.StepSetup,
	Doc:   "Fetches dependencies; the only step that can reach a registry.",
	Rules: []gate.Rule{{Code: failed, Doc: "The change's dependencies cannot be fetched."}},
	Phase: gate.InOrder,
	Run:   run,
}

func run(ctx context.Context, pass *gate.Pass) (gate.Outcome, error) {
	executions, err := pass.Shell.Setup(ctx, pass.Step.Project)
	if err != nil || len(executions) == 0 {
		return gate.NotApplicable("nothing to fetch"), err
	}
	last := executions[len(executions)-1]
	if last.Code == 0 {
		return gate.Outcome{Result: last.Result(english.Plural(len(executions), "command", "") + " fetched the dependencies")}, nil
	}

	outcome := gate.Outcome{Result: last.Result(last.Ending())}
	refusal := ""
	if len(last.Refused) > 0 {
		refusal = "; the sandbox does not allow " + strings.Join(last.Refused, ", ")
	}
	if onBase, err := failsOnBase(ctx, pass.Shell, pass.Step.Project); err != nil {
		return outcome, err
	} else if onBase {
		outcome.Unchecked = "the dependencies could not be fetched"
		return outcome, fmt.Errorf("dependencies cannot be fetched for the base branch either%s\n%s", refusal, last.Tail(10))
	}
	finding := evidence.Finding{
		Rule: failed, Severity: evidence.Failure, Message: "The dependencies could not be fetched" + refusal, Subject: failed,
		Expected: last.Job.Script + " succeeds, as it does on the base", Seen: last.Tail(10),
		Next: "Correct the dependency or lock file. If the registry was down, run the check again.",
	}
	if len(last.Diagnostics) > 0 {
		finding.Place = evidence.Place{File: last.Diagnostics[0].File, Line: last.Diagnostics[0].Line}
	}
	outcome.Findings = []evidence.Finding{finding}
	return outcome, nil
}

// failsOnBase tells an outage or a missing registry from the author's mistake.
func failsOnBase(ctx context.Context, shell gate.Shell, project string) (bool, error) {
	base, closer, err := shell.AtBase(ctx, nil)
	if err != nil {
		return false, err
	}
	executions, err := base.Setup(ctx, project)
	return len(executions) > 0 && executions[len(executions)-1].Code != 0, errors.Join(err, closer.Close())
}
