package proof

import (
	"fmt"
	"slices"

	"lattice/judge/evidence"
	"lattice/judge/gates/coverage"
	"lattice/judge/lang/catalog"
)

// original is the first test to have some essence, and its criterion.
type original struct {
	criterion string
	run       coverage.BoundRun
}

// findCopies reports each criterion whose tests all repeat another criterion's.
// One test that cites two criteria says so openly, and is no copy.
func (l *lab) findCopies() {
	change := l.pass.Change
	essence := func(run coverage.BoundRun) string { return catalog.Essence(change.Parser, change.Head, run.Outcome) }
	originals := map[string]original{}
	// A test of the base is the original, wherever its criterion stands.
	for _, old := range []bool{true, false} {
		for _, c := range l.cases {
			for _, run := range c.Passed {
				if len(l.claims) > 0 && run.Link.Unchanged == old {
					if key := essence(run); key != "" && originals[key].criterion == "" {
						originals[key] = original{c.Name, run}
					}
				}
			}
		}
	}

	paths := map[string]*claim{}
	for _, c := range keep(l.claims, func(c *claim) bool { return c.row.State.Covered() && c.row.State != evidence.StateHeld }) {
		isOwn := func(t *target) bool {
			first := originals[essence(t.BoundRun)]
			return first.criterion == "" || first.criterion == c.Name || (first.run.File == t.File && slices.Equal(first.run.Names, t.Names))
		}
		// A hollow test beside a copy adds nothing to it.
		telling := keep(c.targets, func(t *target) bool { return l.catcher(c, changedCode) == nil || !t.missed() })
		if !slices.ContainsFunc(telling, isOwn) {
			first := originals[essence(telling[0].BoundRun)]
			l.report(c, evidence.StateCopied, copied, telling[0], "has the same test as "+first.criterion,
				fmt.Sprintf("%s has the same calls, inputs and expectations as %s.", telling[0].Name(), first.run.Name()),
				"Test what this criterion promises. If one test does check both, cite both ids on it and remove the copy.")
			continue
		}
		if t := l.catcher(c, changedCode); t != nil && len(c.targets) == 1 {
			path := fmt.Sprint(t.seen[changedCode].First.Reached)
			if other := paths[path]; other == nil {
				paths[path] = c
			} else if other.targets[0] != t {
				l.advise(samePath, t.place(), c.Name+" takes the same path through the changed code as "+other.Name,
					"Check that "+t.Name()+" tests what sets its criterion apart.")
			}
		}
	}
}
