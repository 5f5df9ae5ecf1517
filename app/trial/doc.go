// Package trial tries real `lattice serve` processes against the stand-in for
// GitHub, on loopback. Its benchmarks, which `make trial` runs, are the trials
// at full size, and its tests are small forms of them.
package trial
