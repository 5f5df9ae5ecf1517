// Package pyproof breaks Python code, and runs tests against the breaks.
package pyproof

import "lattice/judge/lang"

// Proof is what Python gives the proof gate. It has no Reachable: modules are
// often imported by computed names, and one that no test imports is never compiled.
var Proof = lang.Proof{Mutate: mutate, Fixtures: fixtures, Uses: uses}
