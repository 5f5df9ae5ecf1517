// Package goproof breaks Go code, and runs tests against the breaks.
package goproof

import "lattice/judge/lang"

// Proof is what Go gives the proof gate.
var Proof = lang.Proof{}
