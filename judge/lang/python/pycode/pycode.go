// Package pycode finds the ways in which Python code can fool its tests.
package pycode

import "lattice/judge/lang"

// Code is what Python tells of its production code.
var Code = lang.Code{}
