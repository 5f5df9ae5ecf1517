package proof

import (
	"fmt"
	"path"
	"slices"

	"lattice/judge/evidence"
	"lattice/judge/lang"
)

// mostAdvised keeps the advice to what a reviewer will read.
const mostAdvised = 3

// A decision that can be turned round unseen tells more than an edge that can be moved.
var byWeight = []lang.Mutation{lang.Negate, lang.SkipThrow, lang.OtherValue, lang.EmptyBody, lang.DropStatement, lang.MoveBoundary}

func (l *lab) adviseOnUnnoticed() {
	// Held criteria were not run against the mutants, and their tests may notice.
	if len(l.claims) < len(l.cases) {
		return
	}
	slices.SortStableFunc(l.unnoticed, func(a, b lang.Mutant) int {
		return slices.Index(byWeight, a.Mutation) - slices.Index(byWeight, b.Mutation)
	})
	advised := map[evidence.Place]bool{}
	for _, mutant := range l.unnoticed {
		if place := (evidence.Place{File: mutant.File, Line: mutant.Line}); !advised[place] && len(advised) < mostAdvised {
			advised[place] = true
			l.advise(unnoticed, place, fmt.Sprintf("No criterion's test notices when %s:%d %s", path.Base(mutant.File), mutant.Line, mutant.Mutation), "")
		}
	}
}
