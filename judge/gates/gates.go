// Package gates lists every gate.
package gates

import (
	"slices"

	"lattice/judge/gate"
	"lattice/judge/gates/bootstrap"
	"lattice/judge/gates/command"
	"lattice/judge/gates/compliance"
	"lattice/judge/gates/coverage"
	"lattice/judge/gates/drift"
	"lattice/judge/gates/integrity"
	"lattice/judge/gates/knowledgelint"
	"lattice/judge/gates/planlint"
	"lattice/judge/gates/proof"
	"lattice/judge/gates/rules"
	"lattice/judge/gates/setup"
	"lattice/judge/gates/speclint"
	"lattice/judge/loop/review"
	"lattice/judge/manifest"
)

// All returns the gates in the order in which a reader meets them.
func All() []gate.Gate {
	return []gate.Gate{
		rules.Gate,
		setup.Gate,
		bootstrap.Gate,
		speclint.Gate,
		speclint.PrismGate,
		command.Gate,
		coverage.Gate,
		drift.Gate,
		proof.Gate,
		integrity.Gate,
		compliance.Gate,
		review.Gate,
		planlint.PlanGate,
		planlint.StateGate,
		planlint.EvidenceGate,
		knowledgelint.Gate,
	}
}

// For returns the gate that does a step's work.
func For(step manifest.Step) gate.Gate {
	all := All()
	if i := slices.IndexFunc(all, func(g gate.Gate) bool { return g.Name == step.Builtin }); i >= 0 {
		return all[i]
	}
	return command.Gate
}

// Adjustable lists the gates and rules that a manifest may set to block, warn
// or off. Those of the manifest step guard the rules themselves, and nothing
// can run after a failed setup.
func Adjustable() []string {
	var names []string
	for _, g := range All() {
		if g.Name == rules.Gate.Name || g.Name == setup.Gate.Name {
			continue
		}
		if g.Name != command.Gate.Name {
			names = append(names, g.Name)
		}
		for _, rule := range g.Rules {
			names = append(names, rule.Code)
		}
	}
	return names
}
