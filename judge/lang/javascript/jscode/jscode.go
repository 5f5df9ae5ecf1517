// Package jscode finds the ways in which JavaScript code can fool its tests.
package jscode

import "lattice/judge/lang"

// Code is what JavaScript tells of its production code.
var Code = lang.Code{}
