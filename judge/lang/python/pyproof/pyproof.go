// Package pyproof breaks Python code, and runs tests against the breaks.
package pyproof

import "lattice/judge/lang"

// Proof is what Python gives the proof gate.
var Proof = lang.Proof{}
