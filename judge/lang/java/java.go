// Package java reads routes, tables and error codes out of Java code.
package java

import (
	"lattice/judge/contract"
	"lattice/judge/lang"
)

// Extract is a lang.Extractor.
func Extract(lang.Search) contract.Facts { return contract.Facts{} }
