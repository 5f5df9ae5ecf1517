package coverage

import (
	"fmt"
	"strings"

	"lattice/judge/binding"
	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/lang"
)

const notReported = "not reported"

// tests lists what ran for the criterion, then what the source binds to it and
// no runner reported.
func (c *inquiry) tests() []evidence.Test {
	tests := []evidence.Test{}
	listed, ran := map[evidence.Test]bool{}, map[*lang.Test]bool{}
	add := func(test evidence.Test) {
		if !listed[test] {
			tests, listed[test] = append(tests, test), true
		}
	}
	for _, run := range c.runs {
		outcome := string(run.Status)
		if run.Flaky {
			outcome = "flaky"
		}
		add(evidence.Test{Name: run.Name(), Place: evidence.Place{File: run.File, Line: run.Link.Line}, Outcome: outcome})
		for test := run.Test; test != nil; test = test.Parent {
			ran[test] = true
		}
	}
	for _, link := range c.pass.Change.Tests.Declared(c.ref) {
		// A literal in a test that ran, under other names, was not a subtest's name.
		mayBeSubtest := link.Case == "" || !c.ranWithoutIt(link.Test)
		if !ran[link.Test] && mayBeSubtest {
			add(evidence.Test{Name: declaredName(link), Place: evidence.Place{File: link.Test.File, Line: link.Line}, Outcome: notReported})
		}
	}
	return tests
}

func (c *inquiry) ranWithoutIt(test *lang.Test) bool {
	for _, run := range c.pass.Earlier.Tests {
		if run.Test == test && run.Status == lang.Passed {
			return true
		}
	}
	return false
}

func declaredName(link binding.Link) string {
	names := binding.Names(link.Test)
	if link.Case != "" {
		names = append(names, link.Case)
	}
	return gate.TestRun{Outcome: lang.Outcome{Names: names}}.Name()
}

// describe has a line for each of the first few tests with an outcome, or with
// any when it is empty.
func describe(tests []evidence.Test, outcome lang.Status) string {
	const mostShown = 10
	var lines strings.Builder
	shown := 0
	for _, test := range tests {
		if shown < mostShown && (outcome == "" || test.Outcome == string(outcome)) {
			fmt.Fprintf(&lines, "%s: %s\n", test.Name, test.Outcome)
			shown++
		}
	}
	return lines.String()
}
