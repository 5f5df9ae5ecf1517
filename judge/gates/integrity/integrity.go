// Package integrity asks whether a change weakens what judges it.
package integrity

import (
	"context"
	"errors"
	"slices"

	"github.com/dustin/go-humanize/english"

	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/gates/integrity/code"
	"lattice/judge/gates/integrity/project"
	"lattice/judge/gates/integrity/required"
	"lattice/judge/gates/integrity/specs"
	"lattice/judge/gates/integrity/tests"
	"lattice/judge/gates/teamrules"
	"lattice/judge/manifest"
)

// Gate is the integrity step.
var Gate = gate.Gate{
	Name:     "integrity",
	Doc:      "Sends a change to a person when it weakens tests, specs or rules, or games the tests.",
	Rules:    slices.Concat(tests.Rules, specs.Rules, project.Rules, required.Rules, code.Rules),
	Phase:    gate.Beside,
	Waivable: true,
	Run:      run,
}

func run(ctx context.Context, pass *gate.Pass) (gate.Outcome, error) {
	outcome := gate.Checked(english.Plural(len(pass.Change.Files), "changed file", "") + " compared with the base")
	for _, check := range []func(context.Context, *gate.Pass) ([]evidence.Finding, error){tests.Check, specs.Check, project.Check, required.Check, code.Check} {
		findings, err := check(ctx, pass)
		if err != nil {
			return outcome, err
		}
		outcome.Findings = append(outcome.Findings, findings...)
	}
	var err error
	outcome.Rules, err = touchedRules(pass)
	return outcome, err
}

// touchedRules stands in for compliance, which lists them when the manifest has it.
func touchedRules(pass *gate.Pass) ([]evidence.TouchedRule, error) {
	m := pass.Manifest
	if slices.ContainsFunc(m.Steps, func(s manifest.Step) bool {
		return s.Builtin == evidence.StepCompliance && m.Judge.LevelOf(s) != manifest.Off
	}) {
		return nil, nil
	}
	reach, err := teamrules.Read(pass)
	if errors.Is(err, teamrules.ErrOverLimit) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return reach.Touched(nil), nil
}
