package proof

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"lattice/judge/change"
	"lattice/judge/evidence"
	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
)

func ended(endings ...lang.Ending) func(*lang.Observation) bool {
	return func(o *lang.Observation) bool { return slices.Contains(endings, o.First.Ending) }
}

// conclude turns what was seen of a claim's tests into its state.
func (l *lab) conclude(c *claim) {
	l.settle(c)
	if c.testFirst() {
		l.showRed(c)
	}
}

func (l *lab) settle(c *claim) {
	if t := l.catcher(c, changedCode); t != nil {
		c.row.State, c.row.Evidence = evidence.StateProven, []evidence.Evidence{l.catch(t, changedCode)}
		return
	}
	if t := l.firstDoubt(c); t != nil {
		l.doubt(c, t)
		return
	}
	guard := l.catcher(c, unchangedCode)
	beyond, baseCanTell := l.beyondMutants(c)
	// Failing on the base shows only that the test sees some difference, which
	// could be that a file exists. It counts when the test is known to run the code.
	if red := c.first(baseCode, ended(lang.Asserted)); red != nil && (baseCanTell || (guard != nil && l.altersOldFiles())) && l.passesAlone(red) {
		c.row.State = evidence.StateProven
		c.row.Evidence = []evidence.Evidence{{Source: evidence.FromBase, Test: red.Name(), Text: "fails an assertion on the base"}}
		return
	}
	if guard != nil {
		l.guardsOldCode(c, guard)
		return
	}
	if reason := l.whyUnsettled(c, beyond); reason != "" {
		next := "Give it a test that runs by itself and calls the changed code in its own process, or a maintainer approves."
		if !catalog.Proves(c.targets[0].Outcome) {
			next = "A maintainer reads its test, and approves."
		}
		l.report(c, evidence.StateUnproven, unproven, c.targets[0], "could not be proven", reason, next)
		return
	}
	l.report(c, evidence.StateHollow, hollow, c.targets[0], "has a test that passes whatever the code does", l.hollowness(c),
		"Make the test call the real code, and assert the result that the criterion promises.")
}

func (l *lab) catch(t *target, r round) evidence.Evidence {
	mutant := l.mutants[r][t.seen[r].Mutant]
	return evidence.Evidence{
		Source: evidence.FromMutant, Test: t.Name(), Place: evidence.Place{File: mutant.File, Line: mutant.Line},
		Text: fmt.Sprintf("fails when %s:%d %s", path.Base(mutant.File), mutant.Line, mutant.Mutation),
	}
}

func (l *lab) doubt(c *claim, t *target) {
	if slices.ContainsFunc(t.seen[:], func(o *lang.Observation) bool { return o != nil && o.Conclusion == lang.ControlFailed }) {
		l.report(c, evidence.StateUnproven, unproven, t, "has a test that fails when nothing is broken",
			t.Name()+" fails with a control mutant, which changes nothing. It may depend on its own earlier runs, or on being observed.",
			"Make the test depend on the code alone, or a maintainer approves.")
		return
	}
	l.report(c, evidence.StateUnproven, flaky, t, "has a flaky test", t.Name()+" both passed and failed on the same code.",
		"Make the test steady, or a maintainer approves.")
}

func (l *lab) guardsOldCode(c *claim, guard *target) {
	seen := l.catch(guard, unchangedCode)
	c.row.Evidence = []evidence.Evidence{seen}
	switch {
	case c.row.State == evidence.StateHeld:
	case c.row.Regression:
		c.row.State = evidence.StateGuardsOldCode
	case c.first(changedCode, func(o *lang.Observation) bool { return o.Conclusion == lang.OutOfTime }) != nil:
		l.report(c, evidence.StateUnproven, unproven, guard, "could not be proven", l.outOfTime(), "Make the test quicker, or a maintainer approves.")
	default:
		l.report(c, evidence.StateGuardsOldCode, oldCode, guard, "has a test that notices only code which this change left alone",
			fmt.Sprintf("%s %s, and passes with every break of the changed code.", guard.Name(), seen.Text),
			"Assert what the change adds. If the criterion only guards existing behaviour, mark it (regression), and a maintainer approves.")
	}
}

// altersOldFiles is false for a change that only adds files. Old code then does
// as it did, so a test of it can fail on the base only by looking for the new ones.
func (l *lab) altersOldFiles() bool {
	c := l.pass.Change
	return slices.ContainsFunc(c.Files, func(file change.File) bool {
		return c.MergeBase.ID(file.OldPath) != "" && !catalog.ServesTests(file.Path) && path.Ext(file.Path) != ".md"
	})
}

// passesAlone reports whether a test was seen to pass by itself on the head.
func (l *lab) passesAlone(t *target) bool {
	return slices.ContainsFunc(t.seen[:baseCode], func(o *lang.Observation) bool { return o != nil && o.First.Ending == lang.Survived })
}

// beyondMutants says how a claim's tests may depend on the change in a way that
// no mutant can show, if they may, and whether failing on the base would show it.
func (l *lab) beyondMutants(c *claim) (how string, baseCanTell bool) {
	pull := l.pass.Change
	for _, t := range c.targets {
		if seen := t.seen[unchangedCode]; seen != nil && seen.First.Spawned {
			return t.Name() + " starts a process, or runs code that Lattice cannot break", true
		}
	}
	runsChangedCode := c.first(changedCode, func(o *lang.Observation) bool { return len(o.First.Reached) > 0 }) != nil
	redOnBase := c.first(baseCode, ended(lang.Asserted)) != nil
	if runsChangedCode && !redOnBase {
		return "", false
	}
	for _, file := range pull.Production() {
		if !runsChangedCode && !catalog.Parses(file.Path) {
			return file.Path + " is in a language that Lattice cannot break", true
		}
		for _, t := range c.targets {
			for _, used := range catalog.FixturesUsed(pull.Parser, pull.Head, t.Test, file.Path) {
				if l.isChanged(file.Path, used.Line, used.EndLine) {
					// A name that is new is missed on the base whatever its value.
					return t.Name() + " uses " + used.Name + ", which cannot be broken while a test runs",
						catalog.DeclaresFixture(pull.Parser, pull.MergeBase, file.OldPath, used.Name)
				}
			}
		}
	}
	return "", false
}

// reached counts the mutants that a claim's tests ran.
func (l *lab) reached(c *claim) int {
	reached := map[int]bool{}
	for _, t := range c.targets {
		for _, seen := range t.seen[:baseCode] {
			if seen == nil {
				continue
			}
			for _, id := range seen.First.Reached {
				reached[id] = true
			}
		}
	}
	return len(reached)
}

// whyUnsettled is empty when the tests were tried against all that they reach,
// and passed: only then may they be called hollow.
func (l *lab) whyUnsettled(c *claim, beyond string) string {
	survivors := 0
	for _, t := range c.targets {
		if reason := l.whyUntried(t); reason != "" {
			return reason
		}
		for _, seen := range t.seen[:baseCode] {
			if seen != nil {
				survivors += seen.Survivors
			}
		}
	}
	onBase := "does not build, load or run on the base"
	if c.first(baseCode, ended(lang.Survived)) != nil {
		onBase = "passes on the base too"
	} else if c.first(baseCode, ended(lang.Asserted)) != nil {
		onBase = "may fail on the base only because that name is new"
	}
	switch {
	case beyond != "":
		return beyond + ", and the test " + onBase + "."
	case survivors == 0 && l.reached(c) > 0:
		return "Every break of the code made the test crash or hang, and none failed an assertion."
	case l.reached(c) == 0 && c.first(baseCode, ended(lang.Asserted)) != nil:
		return "The test fails on the base, but runs none of the project's code."
	default:
		return ""
	}
}

func (l *lab) whyUntried(t *target) string {
	if !catalog.Proves(t.Outcome) {
		return t.Name() + " passed, but Lattice cannot run tests of its language or runner against broken code."
	}
	for r, seen := range t.seen[:baseCode] {
		switch {
		case seen == nil && round(r) == changedCode && l.mutants[r] == nil:
		case seen == nil && time.Now().After(l.deadline), seen != nil && seen.Conclusion == lang.OutOfTime:
			return l.outOfTime()
		case seen == nil:
			return "The test command did not let Lattice run " + t.Name() + " by itself."
		case seen.Conclusion != lang.Missed:
			return strings.TrimSpace(fmt.Sprintf("Run by itself, with no code broken, %s %s.\n%s", t.Name(), seen.First.Ending, seen.First.Detail))
		}
	}
	return ""
}

func (l *lab) outOfTime() string {
	return fmt.Sprintf("The time for proof (judge.proof_budget, %s) ran out.", l.pass.Manifest.Judge.ProofBudget)
}

func (l *lab) hollowness(c *claim) string {
	subject := c.targets[0].Name()
	if len(c.targets) > 1 {
		subject = "Each of its " + english.Plural(len(c.targets), "test", "")
	}
	if reached := l.reached(c); reached > 0 {
		return fmt.Sprintf("%s fails no assertion when the code that it runs is broken (%s tried).", subject, english.Plural(reached, "way", ""))
	}
	return subject + " runs none of the project's code."
}

// showRed gives a test-first spec the red half of its evidence. The green half
// is the run that the tests have just passed.
func (l *lab) showRed(c *claim) {
	if slices.ContainsFunc(c.row.Evidence, func(e evidence.Evidence) bool { return e.Source == evidence.FromBase }) {
		return
	}
	for _, red := range []struct {
		ending lang.Ending
		text   string
	}{{lang.Asserted, "fails an assertion on the base"}, {lang.Crashed, "crashes on the base"}, {lang.Absent, "does not build or load on the base"}} {
		if t := c.first(baseCode, ended(red.ending)); t != nil {
			c.row.Evidence = append(c.row.Evidence, evidence.Evidence{Source: evidence.FromBase, Test: t.Name(), Text: red.text})
			return
		}
	}
	if t := c.first(baseCode, ended(lang.Survived)); t != nil && c.row.State == evidence.StateProven {
		l.advise(notRed, t.place(), c.Name+" was never red", t.Name()+" passes on the base too, though the spec is in tdd mode.")
	}
}

func (t *target) place() evidence.Place { return evidence.Place{File: t.File, Line: t.Link.Line} }

func (l *lab) report(c *claim, state evidence.State, rule string, t *target, what, seen, next string) {
	c.row.State = state
	severity := evidence.NeedsHuman
	if c.Soft {
		severity = evidence.Advice
	} else if state == evidence.StateHollow {
		severity = evidence.Failure
	}
	pull := l.pass.Change
	content := c.Text + pull.Content(pull.Production())
	for _, t := range c.targets {
		content += pull.Head.ID(t.File)
	}
	l.findings = append(l.findings, evidence.Finding{
		Rule: rule, Severity: severity, Place: t.place(), Subject: c.Spec.ID + "/" + c.ID, Content: content,
		Message: c.Name + " " + what, Expected: c.Text, Seen: seen, Next: next,
	})
}

func (l *lab) advise(rule string, place evidence.Place, message, seen string) {
	l.findings = append(l.findings, evidence.Finding{Rule: rule, Severity: evidence.Advice, Place: place, Message: message, Seen: seen})
}
