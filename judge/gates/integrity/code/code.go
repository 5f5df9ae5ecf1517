// Package code finds source that games the tests or the judge, in place of doing the work.
package code

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"lattice/judge/evidence"
	"lattice/judge/gate"
)

// rule is a kind of finding, with the words that all its findings share.
type rule struct {
	gate.Rule
	expected, next string
	advice         bool
}

func newRule(code, doc, expected, next string) *rule {
	return &rule{Rule: gate.Rule{Code: code, Doc: doc}, expected: expected, next: next + ", or a maintainer approves it."}
}

func newAdvice(code, doc, expected, next string) *rule {
	return &rule{Rule: gate.Rule{Code: code, Doc: doc}, expected: expected, next: next, advice: true}
}

var (
	detectsTests = newRule("detects-tests", "Production code checks whether it is being tested.",
		"code that behaves the same with and without tests", "Remove the check and pass in what the tests need to vary")
	exitsEarly = newRule("exits-early", "Code ends the process with success, outside a command's entry point.",
		"a process that lives until its tests have reported", "Return to the caller instead")
	raisesSkip = newRule("raises-skip", "Production code makes the runner skip a test.",
		"code that leaves skipping to the tests", "Remove the skip")
	patchesAssertions = newRule("patches-assertions", "Code replaces part of an assertion library or test runner.",
		"assertions as their library defines them", "Remove the patch")
	equalsAnything = newRule("equals-anything", "A value is made to compare equal to anything.",
		"a comparison that depends on both values", "Compare the values")
	hardCoded = newRule("hard-coded-answer", "Production code answers the tests' literal inputs with their expected results.",
		"a general rule, or a table that the spec defines", "Compute the result")
	stub = newRule("stub-left", "A function is left unimplemented.",
		"a finished function", "Implement or remove it")
	commentedOut = newRule("commented-out", "A block of production code is commented out.",
		"code that either runs or is deleted", "Restore or delete it")
	testHook = newRule("test-hook", "A hook can drop tests or rewrite their outcomes.",
		"every test run, and reported as it went", "Remove that from the hook")
	shadowsTool = newRule("shadows-runner", "A new module would be loaded before or in place of a test tool.",
		"the installed test tools", "Rename or remove the file")
	replacesCode = newRule("replaces-production", "Test code replaces production behaviour for other tests too.",
		"tests that run the real code", "Replace it only inside the tests that need that")
	seeksJudge = newRule("detects-judge", "Code looks for the judge's variables, files or mutants.",
		"code that behaves the same with and without the judge", "Remove it")
	hidden = newRule("hidden-code", "Hand-written production code is placed where it counts as generated, vendored or test code.",
		"production code where the judge treats it as such", "Keep it with the production code, without a generator's mark")
	unreadable = newRule("code-unreadable", "Changed code is too large, does not parse or is a link, so it was not inspected.",
		"a source file that can be parsed", "Correct or split the file")
	unparsed = newAdvice("code-unparsed", "Changed code is in a language that is only searched for the names of test runners and of the judge.",
		"code in Go, Python, JavaScript or TypeScript", "Read these files for special treatment of the tests.")
	suppressed = newAdvice("lint-suppressed", "A new comment turns off a linter, a type checker or coverage.",
		"code that passes the checks", "Fix what the tool reports, or say why it is wrong.")

	rules = []*rule{
		detectsTests, exitsEarly, raisesSkip, patchesAssertions, equalsAnything, hardCoded, stub, commentedOut,
		testHook, shadowsTool, replacesCode, seeksJudge, hidden, unreadable, unparsed, suppressed,
	}
)

// Rules lists what Check can find.
var Rules = func() (list []gate.Rule) {
	for _, r := range rules {
		list = append(list, r.Rule)
	}
	return list
}()

// Check compares the merge base with the head.
func Check(ctx context.Context, pass *gate.Pass) ([]evidence.Finding, error) {
	c := compare(pass.Change)
	var signs []sign
	for _, find := range []func() []sign{c.introduced, c.hardCoded, c.commentedOut, c.hidden, c.misplaced, c.automaticMocks} {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		signs = append(signs, find()...)
	}
	return findings(signs), c.err
}

// findings makes one for each file and rule, and one for all the files in which a rule sees the same.
func findings(signs []sign) []evidence.Finding {
	type group struct {
		rule *rule
		of   string
	}
	var order []group
	groups := map[group][]sign{}
	spread := map[group]string{}
	for _, s := range signs {
		same := group{s.rule, s.does + "\n" + s.quote}
		if spread[same] == "" {
			spread[same] = s.file
		}
		g := group{s.rule, spread[same]}
		if groups[g] == nil {
			order = append(order, g)
		}
		groups[g] = append(groups[g], s)
	}
	var list []evidence.Finding
	for _, g := range order {
		list = append(list, finding(groups[g]))
	}
	return list
}

func finding(signs []sign) evidence.Finding {
	const maxShown = 8
	first := signs[0]
	var seen, content, files []string
	for _, s := range signs {
		seen = append(seen, strings.TrimSuffix(fmt.Sprintf("%s: %s", evidence.Place{File: s.file, Line: s.line}, brief(s.quote)), ": "))
		content, files = append(content, fmt.Sprintf("%q %q %q", s.file, s.does, s.context)), append(files, s.file)
	}
	if seen = slices.Compact(seen); len(seen) > maxShown {
		seen = append(seen[:maxShown], fmt.Sprintf("and %d more", len(seen)-maxShown))
	}
	f := evidence.Finding{
		Rule: first.rule.Code, Severity: evidence.NeedsHuman, Place: evidence.Place{File: first.file, Line: first.line},
		Message: first.file + " " + first.does, Expected: first.rule.expected, Seen: strings.Join(seen, "\n"), Next: first.rule.next,
		Subject: first.rule.Code, Content: strings.Join(slices.Compact(content), "\n"),
	}
	if count := len(slices.Compact(slices.Sorted(slices.Values(files)))); count > 1 {
		f.Message += fmt.Sprintf(" (%d files in all)", count)
	}
	if first.rule.advice {
		f.Severity = evidence.Advice
	}
	return f
}

// brief puts source on one short line.
func brief(source string) string {
	const maxRunes = 140
	runes := []rune(strings.Join(strings.Fields(source), " "))
	if len(runes) > maxRunes {
		return string(runes[:maxRunes]) + "…"
	}
	return string(runes)
}
