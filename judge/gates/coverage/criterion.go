package coverage

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"lattice/judge/binding"
	"lattice/judge/change"
	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
	"lattice/judge/spec"
)

// inquiry settles the state of one criterion.
type inquiry struct {
	spec.Criterion
	pass  *gate.Pass
	hints *adviser
	spec  *change.Spec
	ref   binding.Ref
	runs  []BoundRun
	// qualify is set when a bare id would not tell the reader which spec is meant.
	qualify bool

	findings []evidence.Finding
	// excuse says why the criterion could not be judged, when that is no news.
	excuse string
}

func (c *inquiry) settle() evidence.Criterion {
	c.checkMarks()
	c.checkNumbers()
	tests := c.tests()
	return evidence.Criterion{Spec: c.spec.ID, ID: c.ID, Text: c.Text, Place: c.place(), Soft: c.Soft, Tests: tests, State: c.state(tests)}
}

func (c *inquiry) state(tests []evidence.Test) evidence.State {
	passed := c.passed()
	failed := c.where(func(r BoundRun) bool { return r.Status == lang.Failed })
	held := len(passed) > 0 && len(failed) == 0 && c.asOnBase() && !slices.ContainsFunc(passed, func(r BoundRun) bool { return !r.Link.Unchanged })
	// A test that was already red is the author's once they set out to deliver its criterion.
	delivered := c.asOnBase() && c.spec.WasBuilt()
	blamed := c.where(func(r BoundRun) bool { return r.Status == lang.Failed && !r.Flaky && (!r.RedOnBase || !delivered) })

	switch {
	case c.Deprecated:
		return evidence.StateDeprecated
	case c.spec.Defers(c.ID) && !held:
		return evidence.StatePending
	case len(blamed) > 0:
		c.report(failing, evidence.Failure, "has a failing test", describe(tests, lang.Failed), "Fix the code so that "+blamed[0].Name()+" passes.")
		return evidence.StateFailing
	case c.Manual:
		severity := evidence.NeedsHuman
		if delivered && len(c.pass.Change.Production()) == 0 {
			severity = evidence.Advice
		}
		c.report(manual, severity, "is checked by a person", "", "A maintainer checks it, and approves.")
		return evidence.StateManual
	case len(failed) > 0:
		c.report(unproven, evidence.NeedsHuman, "rests on a test that is flaky or already red", describe(tests, ""), "Make the test pass steadily, or a maintainer approves.")
		return evidence.StateUnproven
	case len(passed) == 0:
		return c.withoutPass(tests)
	}
	if skipped := describe(tests, lang.Skipped) + describe(tests, lang.ExpectedToFail); skipped != "" {
		c.report(partlyRun, evidence.Advice, "has a test that did not run", skipped, "Let it run, or remove it.")
	}
	if held {
		return evidence.StateHeld
	}
	return evidence.StatePassed
}

func (c *inquiry) withoutPass(tests []evidence.Test) evidence.State {
	earlier := c.pass.Earlier
	const noPassingTest = "has no passing test"
	switch {
	case len(c.runs) > 0 && earlier.LeftOut == "":
		c.report(notRun, evidence.Failure, noPassingTest, describe(tests, ""), "Remove the skip or the expected failure, and make the test pass.")
	case len(tests) == 0 && !catalog.Reads(c.pass.Manifest.Language) && !earlier.Recorded:
		c.report(unproven, evidence.NeedsHuman, "could not be checked", "No command wrote a JUnit XML report, which is how the tests of "+c.pass.Manifest.Language+" projects are read. A committed report is never read.",
			"Make the test command write one, or a maintainer checks the test and approves.")
		return evidence.StateUnproven
	case len(tests) == 0:
		c.report(missing, evidence.Failure, noPassingTest, c.whyNone(), c.hints.howToCover(c.spec, c.Criterion))
		return evidence.StateMissing
	case earlier.Stopped != "":
		c.excuse = "some tests did not run because " + earlier.Stopped + " failed"
	case earlier.LeftOut != "":
		c.excuse = "some tests did not run because " + earlier.LeftOut + " was left out"
	case earlier.Doubt != "":
		c.report(unproven, evidence.NeedsHuman, "could not be checked", "No result for its test: "+earlier.Doubt+".", "A maintainer checks its test, and approves.")
		return evidence.StateUnproven
	case !earlier.Recorded && !c.mayAlterCommands():
		c.report(unproven, evidence.NeedsHuman, "could not be checked", "The test command starts none of the runners that Lattice reads: "+english.WordSeries(catalog.RunnerNames(), "and")+".",
			"A maintainer checks its test, and approves.")
		return evidence.StateUnproven
	default:
		c.report(notRun, evidence.Failure, noPassingTest, describe(tests, ""),
			"Make the manifest's test command run it: look for a build tag, a filter or a changed script.")
	}
	return evidence.StateNotRun
}

// mayAlterCommands reports whether the change has files, such as a package.json
// or Makefile, that could be why no runner started.
func (c *inquiry) mayAlterCommands() bool {
	return slices.ContainsFunc(c.pass.Change.Files, func(file change.File) bool {
		return !catalog.Knows(file.Path) && path.Ext(file.Path) != ".md"
	})
}

func (c *inquiry) whyNone() string {
	const mostShown = 5
	lines := []string{"No test is bound to it. The spec is owed because the pull request " + c.spec.Why + "."}
	namesakes := c.pass.Change.Tests.Namesakes(c.spec.Head, c.ID)
	for _, link := range namesakes[:min(mostShown, len(namesakes))] {
		lines = append(lines, fmt.Sprintf("%s in %s is not this spec's.", declaredName(link), link.Test.File))
	}
	return strings.Join(append(lines, c.hints.likelyTests(c.Criterion)...), "\n")
}

// checkNumbers spares the next reader a citation that points at a neighbour.
func (c *inquiry) checkNumbers() {
	for _, link := range c.pass.Change.Tests.Declared(c.ref) {
		if link.Outdated != "" {
			c.findings = append(c.findings, evidence.Finding{
				Rule: outdated, Severity: evidence.Advice, Place: evidence.Place{File: link.Test.File, Line: link.Line}, Subject: c.ID,
				Message:  fmt.Sprintf("%s cites %s, and its criterion is now %s", declaredName(link), link.Outdated, c.ID),
				Expected: c.Text, Next: "It still counts for that criterion. Make it cite " + c.ID + ".",
			})
		}
	}
}

// checkMarks keeps an author from exempting themselves.
func (c *inquiry) checkMarks() {
	var agreed spec.Marks
	if onTip, ok := c.spec.Agreed(c.ID); ok && (onTip.Text == c.Text || c.asOnBase()) {
		agreed = onTip.Marks
	}
	agreed.Manual = true // That mark asks for a person by itself.
	// A bug fix lists what must stay as it is, and answers in full for the fix itself.
	_, wasThere := c.spec.Agreed(c.ID)
	if c.Preserved && !wasThere && slices.ContainsFunc(c.spec.Head.Criteria, func(other spec.Criterion) bool { return other.Marks == spec.Marks{} && !c.spec.Defers(other.ID) }) {
		agreed.Regression = true
	}
	if marks := c.Beyond(agreed); len(marks) > 0 {
		c.findings = append(c.findings, evidence.Finding{
			Rule: exempted, Severity: evidence.NeedsHuman, Place: c.place(), Subject: c.ID, Expected: c.Text,
			Message: c.name() + " is marked " + strings.Join(marks, " and ") + " by this change", Next: "A maintainer approves the mark, or you remove it.",
		})
	}
}

func (c *inquiry) asOnBase() bool {
	old, ok := c.spec.Former(c.ID)
	return ok && old.Text == c.Text && old.Marks == c.Marks
}

func (c *inquiry) report(rule string, severity evidence.Severity, what, seen, next string) {
	if c.Soft {
		severity = evidence.Advice
	}
	if tick, ok := c.spec.TickedFor(c.ID); ok && severity == evidence.Failure {
		seen += "\nThe change ticks " + tick.ID + ", which says that it is built."
	}
	c.findings = append(c.findings, evidence.Finding{
		Rule: rule, Severity: severity, Place: c.place(), Subject: c.ID, Message: c.name() + " " + what,
		Expected: c.Text, Seen: strings.TrimSpace(seen), Next: next,
		Content: c.Text + c.pass.Change.Content(c.pass.Change.Production()),
	})
}

func (c *inquiry) passed() []BoundRun {
	return c.where(func(r BoundRun) bool { return r.Status == lang.Passed })
}

func (c *inquiry) where(wanted func(BoundRun) bool) []BoundRun {
	return slices.DeleteFunc(slices.Clone(c.runs), func(r BoundRun) bool { return !wanted(r) })
}

func (c *inquiry) place() evidence.Place { return evidence.Place{File: c.spec.Path, Line: c.Line} }

func (c *inquiry) name() string {
	if c.qualify {
		return c.spec.ID + "/" + c.ID
	}
	return c.ID
}
