// Package gosuite reads what Go tests check.
package gosuite

import "lattice/judge/lang"

// Suite is what Go tells of its tests.
var Suite = lang.Suite{}
