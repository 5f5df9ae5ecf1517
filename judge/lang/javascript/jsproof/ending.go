package jsproof

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lazy"
)

// result is how one selected test ended.
type result struct {
	Passed, Skipped bool
	// Kind is node's kind of failure, and Summary its own words for it.
	Kind, Summary string
	// The rest describes what was thrown.
	Class, Name, Message, Stack, Operator string
}

func (p *plan) ending(seen *report) lang.Trial {
	ran := slices.DeleteFunc(slices.Clone(seen.results), func(r result) bool { return r.Skipped })
	failed := slices.DeleteFunc(slices.Clone(ran), func(r result) bool { return r.Passed })
	if i := slices.IndexFunc(failed, p.isAssertion); i >= 0 {
		return lang.Trial{Ending: lang.Asserted, Detail: lang.Concise(failed[i].Message)}
	}
	switch {
	case len(failed) > 0 && failed[0].Kind == "testTimeoutFailure":
		return lang.Trial{Ending: lang.TimedOut, Detail: lang.Concise(failed[0].Summary)}
	case len(failed) > 0:
		return lang.Trial{Ending: lang.Crashed, Detail: lang.Concise(cmp.Or(failed[0].Message, failed[0].Summary))}
	case len(ran) > 0 && len(seen.results) >= seen.started:
		return lang.Trial{Ending: lang.Survived}
	case seen.timedOut:
		return lang.Trial{Ending: lang.TimedOut}
	case len(seen.results) < seen.started:
		return lang.Trial{Ending: lang.Crashed, Detail: "The process ended before the test did."}
	default:
		return lang.Trial{Ending: lang.Absent, Detail: lang.Concise(seen.uncaught)}
	}
}

var (
	// assertionErrors are those of node:assert, chai, should, expect, sinon,
	// and Testing Library's queries and matchers.
	assertionErrors = []string{
		"AssertionError", "JestAssertionError", "AssertError", "ExpectationError", "TestingLibraryElementError", "HtmlElementTypeError",
	}
	// plainLibraries fail their assertions with a plain Error.
	plainLibraries = []string{"supertest", "expect", "@vitest/expect", "expect.js", "testdouble", "fast-check", "@hapi/code", "unexpected"}
	// lateLibraries may fail when no code of the test is on the stack.
	lateLibraries = []string{"chai", "chai-as-promised", "should", "sinon"}
	// snapshotMismatch is the plain Error of Vitest's snapshots.
	snapshotMismatch = lazy.Regexp("^Snapshot `.*` mismatched")
	framePattern     = lazy.Regexp(`^\s+at (?:async )?(?:.*? \()?((?:file://|/|node:).*?)(?:\?.*)?:\d+:\d+\)?$`)
)

// isAssertion reports whether a failure is a check that the test's own code made.
func (p *plan) isAssertion(r result) bool {
	// What fails in a hook before the test is its set-up. After it, it is a check such as a mock's.
	if r.Kind != "testCodeFailure" && r.Kind != "uncaughtException" && (r.Kind != "hookFailed" || !strings.Contains(r.Summary, "after")) {
		return false
	}
	if r.Class == "" {
		return strings.HasPrefix(r.Summary, "plan expected ")
	}
	frames := slices.DeleteFunc(framesOf(r.Stack), func(file string) bool { return path.Dir(file) == p.Dir })
	isOwn := func(file string) bool { return !strings.HasPrefix(file, "node:") && libraryOf(file) == "" }
	own := slices.DeleteFunc(slices.Clone(frames), func(file string) bool { return !isOwn(file) })
	isProduction := func(file string) bool { return !p.servesTests(file) }
	thrownBy := func(libraries []string) bool {
		return len(frames) > 0 && slices.Contains(libraries, libraryOf(frames[0]))
	}
	switch {
	case len(own) > 0 && isProduction(own[0]):
		return false
	case slices.Contains(assertionErrors, r.Class) || slices.Contains(assertionErrors, r.Name):
		return len(own) > 0 || r.Operator == "rejects" || r.Operator == "doesNotReject" || thrownBy(lateLibraries) || thrownBy(plainLibraries)
	case r.Class != "Error":
		return false
	case snapshotMismatch().MatchString(r.Message):
		return true
	default:
		// A test may also check by hand, and throw.
		return thrownBy(plainLibraries) || len(own) > 0 && isOwn(frames[0]) && !slices.ContainsFunc(own, isProduction)
	}
}

// framesOf lists the files in a stack, innermost first.
func framesOf(stack string) []string {
	var files []string
	for line := range strings.SplitSeq(stack, "\n") {
		match := framePattern().FindStringSubmatch(line)
		if match == nil {
			continue
		}
		if address, err := url.Parse(match[1]); err == nil && address.Scheme == "file" {
			match[1] = address.Path
		}
		files = append(files, match[1])
	}
	return files
}

// libraryOf names the installed package that holds a file, if one does.
func libraryOf(file string) string {
	const folder = "/node_modules/"
	i := strings.LastIndex(file, folder)
	if i < 0 {
		return ""
	}
	name, rest, _ := strings.Cut(file[i+len(folder):], "/")
	if strings.HasPrefix(name, "@") {
		inScope, _, _ := strings.Cut(rest, "/")
		return name + "/" + inScope
	}
	return name
}
