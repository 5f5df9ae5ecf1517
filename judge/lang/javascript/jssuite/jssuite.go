// Package jssuite reads what JavaScript tests check.
package jssuite

import "lattice/judge/lang"

// Suite is what JavaScript tells of its tests.
var Suite = lang.Suite{}
