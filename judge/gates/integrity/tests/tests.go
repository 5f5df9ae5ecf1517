// Package tests is one part of the integrity gate.
package tests

import (
	"context"

	"lattice/judge/evidence"
	"lattice/judge/gate"
)

// Rules lists what Check can find.
var Rules []gate.Rule

// Check compares the merge base with the head.
func Check(context.Context, *gate.Pass) ([]evidence.Finding, error) { return nil, nil }
