// Package drift compares what specs promise with what the code provides, and
// runs a repository's own drift plugins.
package drift

import (
	"context"

	"lattice/judge/evidence"
	"lattice/judge/gate"
)

const (
	routeDrift     = "route-drift"
	tableDrift     = "table-drift"
	codeDrift      = "error-code-drift"
	seedDrift      = "seed-drift"
	interfaceDrift = "interface-drift"
	serviceChanged = "service-changed"
	unverified     = "contract-unverified"
	unreadable     = "contract-unreadable"
	setAside       = "contract-set-aside"
	doubtfulAside  = "contract-doubtful"
	baseDrift      = "base-drift"
	unspecified    = "not-in-spec"
	pluginDrift    = "plugin-drift"
	pluginAsks     = "plugin-asks"
	pluginBroken   = "plugin-broken"
)

// Gate is the drift-check step.
var Gate = gate.Gate{
	Name: evidence.StepDrift,
	Doc:  "Compares the specs' routes, tables, error codes, seed rows and interfaces with the code, and runs the drift plugins.",
	Rules: []gate.Rule{
		{Code: routeDrift, Doc: "A promised route is not in the code."},
		{Code: tableDrift, Doc: "A promised table, column or key is not in the code, or differs."},
		{Code: codeDrift, Doc: "A promised error code is not in the code, or has another value."},
		{Code: seedDrift, Doc: "A promised row is not in the seed data, or differs."},
		{Code: interfaceDrift, Doc: "A promised interface or rpc, or one of its fields or errors, is not in the code, or differs."},
		{Code: serviceChanged, Doc: "An rpc or field of an implemented spec is removed from its .proto file, or changed."},
		{Code: unverified, Doc: "The code that would keep a promise cannot be read."},
		{Code: unreadable, Doc: "A spec's SQL, YAML, OpenAPI or .proto file cannot be read."},
		{Code: doubtfulAside, Doc: "The code lacks what may be meant as a contract, under a heading such as Examples."},
		{Code: setAside, Doc: "The code lacks a route, table or error code that a spec is taken only to mention (advice)."},
		{Code: baseDrift, Doc: "An implemented spec and the code already disagreed on the base (advice)."},
		{Code: unspecified, Doc: "The change adds a route, column or error code that no spec mentions (advice)."},
		{Code: pluginDrift, Doc: "A drift plugin exited with 1."},
		{Code: pluginAsks, Doc: "A drift plugin exited with 2."},
		{Code: pluginBroken, Doc: "A drift plugin ended in any other way."},
	},
	Phase: gate.Afterwards,
	Ahead: compareContracts,
	Run:   run,
}

func run(ctx context.Context, pass *gate.Pass) (gate.Outcome, error) {
	outcome, err := pass.Ahead()
	if err == nil && len(pass.Manifest.Plugins) > 0 {
		err = addPlugins(ctx, pass, &outcome)
	}
	return outcome, err
}
