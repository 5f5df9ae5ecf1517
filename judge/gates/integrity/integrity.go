// Package integrity asks whether a change weakens what judges it.
package integrity

import (
	"context"
	"slices"

	"github.com/dustin/go-humanize/english"

	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/gates/integrity/code"
	"lattice/judge/gates/integrity/project"
	"lattice/judge/gates/integrity/specs"
	"lattice/judge/gates/integrity/tests"
)

// Gate is the integrity step.
var Gate = gate.Gate{
	Name:     "integrity",
	Doc:      "Sends a change to a person when it weakens tests, specs or rules, or games the tests.",
	Rules:    slices.Concat(tests.Rules, specs.Rules, project.Rules, code.Rules),
	Phase:    gate.Beside,
	Waivable: true,
	Run:      run,
}

func run(ctx context.Context, pass *gate.Pass) (gate.Outcome, error) {
	outcome := gate.Checked(english.Plural(len(pass.Change.Files), "changed file", "") + " compared with the base")
	for _, check := range []func(context.Context, *gate.Pass) ([]evidence.Finding, error){tests.Check, specs.Check, project.Check, code.Check} {
		findings, err := check(ctx, pass)
		if err != nil {
			return outcome, err
		}
		outcome.Findings = append(outcome.Findings, findings...)
	}
	return outcome, nil
}
