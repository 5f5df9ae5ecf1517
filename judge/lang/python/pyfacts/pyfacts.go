// Package pyfacts reads routes, tables and error codes out of Python code.
package pyfacts

import (
	"lattice/judge/contract"
	"lattice/judge/lang"
)

// Extract is a lang.Extractor.
func Extract(lang.Search) contract.Facts { return contract.Facts{} }
