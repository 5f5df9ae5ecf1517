// Package gocode finds the ways in which Go code can fool its tests.
package gocode

import "lattice/judge/lang"

// Code is what Go tells of its production code.
var Code = lang.Code{}
