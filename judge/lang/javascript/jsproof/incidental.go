package jsproof

import (
	"slices"
	"strings"

	"lattice/judge/lang/treesitter"
)

// observers are the names of what logs, counts and traces.
var observers = strings.Fields(`console log logger logging debug debuglog trace tracer span metric metrics
	statsd telemetry sentry histogram gauge`)

// isIncidental reports whether an expression is a call such as this.logger.info().
func isIncidental(call *treesitter.Node) bool {
	if call.Is("await_expression") {
		call = call.First()
	}
	const longest = 8
	callee := call.Field("function")
	for range longest {
		name := callee.Field("property")
		if callee.Is("identifier") {
			name = callee
		}
		if callee.Field("object").String() == "Math" {
			return false
		}
		if slices.Contains(observers, strings.ToLower(strings.TrimLeft(name.String(), "#_"))) {
			return true
		}
		if callee = callee.Field("object"); callee.Is("call_expression") {
			callee = callee.Field("function")
		}
	}
	return false
}
