// Package tests finds the ways in which a change weakens the tests that exist.
package tests

import (
	"context"
	"slices"

	"lattice/judge/change"
	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/lang/catalog"
)

// kind is a rule, and how its findings are worded.
type kind struct {
	gate.Rule
	// one and many complete a sentence about one test or file, and about several.
	one, many, next string
}

const restore = "Restore it, or ask a maintainer to approve the change."

var (
	deleted   = &kind{gate.Rule{Code: "test-deleted", Doc: "An existing test or table row is gone, or the runner no longer finds it."}, "was deleted, or the runner no longer finds it", "were deleted, or the runner no longer finds them", restore}
	skipped   = &kind{gate.Rule{Code: "test-skipped", Doc: "An existing test is skipped, expected to fail or left out of the run."}, "is skipped or no longer runs", "are skipped or no longer run", "Let it run again, or ask a maintainer to approve the change."}
	rewritten = &kind{gate.Rule{Code: "assertion-changed", Doc: "An existing assertion was removed or loosened, or has other inputs or expected values."}, "no longer checks what it did", "no longer check what they did", "Keep the old assertion and add the new one beside it, or ask a maintainer to approve the new behaviour."}
	bypassed  = &kind{gate.Rule{Code: "assertion-bypassed", Doc: "An existing assertion may no longer be reached, awaited or able to fail, or now checks a mock."}, "can now pass without one of its assertions", "can now pass without some of their assertions", "Make the assertion count again, or ask a maintainer to approve the change."}
	uncited   = &kind{gate.Rule{Code: "citation-removed", Doc: "An existing test no longer cites its criterion."}, "no longer cites its criterion", "no longer cite their criteria", "Cite the criterion again, or ask a maintainer to approve the change."}
	golden    = &kind{gate.Rule{Code: "golden-changed", Doc: "An existing golden file, snapshot or file of test data was changed or removed."}, "was changed or removed", "were changed or removed", restore}
	unread    = &kind{gate.Rule{Code: "test-unreadable", Doc: "A test file that could not be compared by its syntax was deleted, lost lines or gained a skip."}, "changed in a way that cannot be checked", "changed in ways that cannot be checked", "Ask a maintainer to confirm that no test was weakened."}

	kinds = []*kind{deleted, skipped, rewritten, bypassed, uncited, golden, unread}
)

// Rules lists what Check can find.
var Rules = []gate.Rule{deleted.Rule, skipped.Rule, rewritten.Rule, bypassed.Rule, uncited.Rule, golden.Rule, unread.Rule}

// loss is one thing that a test, or a file of them, no longer does.
type loss struct {
	kind *kind
	evidence.Place
	// test is empty when the loss is a whole file's.
	test          string
	before, after string
	// content is what a person approves beyond before and after.
	content string
}

// Check compares the merge base with the head.
func Check(ctx context.Context, pass *gate.Pass) ([]evidence.Finding, error) {
	c := pass.Change
	units := compareUnits(c)
	if !slices.ContainsFunc(c.Files, func(file change.File) bool {
		return holdsTests(c.MergeBase, file.OldPath) || catalog.ServesTests(file.Path) || isGolden(file.OldPath)
	}) {
		return report(units), nil
	}
	suites := readSuites(c)
	comparison := newComparison(c, suites)
	losses, err := comparison.run(ctx)
	if err != nil {
		return nil, err
	}
	lines, err := compareLines(c, suites.unreadable, comparison.retired)
	if err != nil {
		return nil, err
	}
	return report(slices.Concat(losses, lines, units)), nil
}
