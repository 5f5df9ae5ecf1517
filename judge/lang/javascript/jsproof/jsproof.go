// Package jsproof breaks JavaScript code, and runs tests against the breaks.
package jsproof

import "lattice/judge/lang"

// Proof is what JavaScript gives the proof gate.
var Proof = lang.Proof{Mutate: mutate, Reachable: reachable, Fixtures: fixtures, Uses: uses}
