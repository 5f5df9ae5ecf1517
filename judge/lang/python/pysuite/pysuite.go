// Package pysuite reads what Python tests check.
package pysuite

import "lattice/judge/lang"

// Suite is what Python tells of its tests.
var Suite = lang.Suite{}
