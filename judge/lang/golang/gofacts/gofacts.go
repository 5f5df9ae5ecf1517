// Package gofacts reads routes, tables and error codes out of Go code.
package gofacts

import (
	"lattice/judge/contract"
	"lattice/judge/lang"
)

// Extract is a lang.Extractor.
func Extract(lang.Search) contract.Facts { return contract.Facts{} }
