package jscode

import (
	"path"
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lazy"
)

var (
	// matchers are those of Jest and Vitest.
	matchers = lazy.Regexp(`^to(Be(Truthy|Falsy|CloseTo|Defined|Undefined|Null|NaN|InstanceOf|TypeOf|(Greater|Less)Than(OrEqual)?)?|` +
		`Equal|StrictEqual|Contain(Equal)?|Match(Object|(Inline|File)?Snapshot)?|Throw(Error(Matching(Inline)?Snapshot)?)?|` +
		`Have(Length|Property|Been(Last|Nth)?Called(With|Times|Once|ExactlyOnceWith)?|(Last|Nth)?(Returned|Resolved)(With|Times)?)|` +
		`BeCalled(With|Times)?|Return(With|Times)?)$`)
	globalTool = lazy.Regexp(`^globalThis\.(it|test|describe|expect|assert)$`)
	protocol   = lazy.Regexp(`(?m)^(TAP version \d|ok \d+ - |# (pass|fail) \d)`)
	output     = lazy.Regexp(`^(console\.log|process\.stdout\.write)$`)
	hookCall   = lazy.Regexp(`^((vitest|@jest/globals|node:test|globalThis)\.)?((before|after|around)(Each|All)|before|after)$|^jest-circus.*\.addEventHandler$`)
	testCall   = lazy.Regexp(`^((vitest|@jest/globals|node:test)\.)?(it|test|describe|suite)(\.(each|for|concurrent|sequential))*$|^node:test$`)
	setAside   = lazy.Regexp(`(^|\.)((it|test|describe)\.(skip|todo|failing|fails)|xit|xtest|xdescribe)$`)
	// taskState is what Vitest and Jest go by to run a test and to report it.
	taskState = lazy.Regexp(`(^|\.)(task|test|currentTest)\.(mode|fails|failing|retry|fn|errors|pending|result(\.\w+)?)$`)
	retries   = lazy.Regexp(`(^|\.)jest\.retryTimes$|^this\.retries$`)
)

func hooks(file *lang.Outline) []lang.Sign {
	var signs []lang.Sign
	isSetUp, extended := setsUpAllTests(file), extensions(file)
	for _, t := range file.Terms {
		does := ""
		switch {
		case t.Is(lang.AssignTerm) && t.Part(0).Matches(globalTool()) && (t.Part(1).Is(lang.FunctionTerm) || t.Part(1).Mentions(setAside())):
			does = "replaces the runner's " + t.Part(0).Last()
		case t.Is(lang.FunctionTerm) && t.Matches(matchers()) && t.Has(isVerdict), extended[t] && slices.ContainsFunc(t.Parts, namesMatcher):
			does = "replaces a built-in matcher"
		case t.Is(lang.CallTerm):
			does = tampering(t)
		}
		if does == "" && isSetUp {
			does = weakening(t)
		}
		if does != "" {
			signs = append(signs, lang.Sign{At: t, Does: does})
		}
	}
	return signs
}

// tampering says what a call does that has no place in any file.
func tampering(call *lang.Term) string {
	switch {
	case call.Matches(output()) && call.Part(1).Mentions(protocol()):
		return "prints the test runner's own messages"
	case strings.HasSuffix(call.Text, "expect.addEqualityTesters") && !call.Has(func(t *lang.Term) bool { return t.Is(lang.IfTerm, lang.OperatorTerm) }) &&
		call.Has(func(t *lang.Term) bool { return t.Is(lang.WordTerm) && t.Text == "true" }):
		return "makes all values equal"
	case call.Text == "process.removeAllListeners" && call.Part(1).Label() == "exit":
		return "removes the runner's exit handlers"
	}
	return ""
}

// setsUpAllTests reports whether a file declares no tests, and yet speaks to the
// runner as it is loaded, or anywhere if it is named as set-up.
func setsUpAllTests(file *lang.Outline) bool {
	isNamed, acts := setupName().MatchString(path.Base(file.Path)), false
	for _, t := range file.Terms {
		switch {
		case !t.Is(lang.CallTerm):
		case t.Matches(testCall()) && t.Declaration() == nil:
			return false
		case t.Declaration() == nil || isNamed:
			acts = acts || t.Matches(hookCall()) || t.Matches(retries()) || isSerializer(t)
		}
	}
	return acts
}

// weakening says what a term does that a test may do for itself, but not for all others.
func weakening(t *lang.Term) string {
	switch {
	case t.Is(lang.AssignTerm) && t.Text != ":=" && t.Part(0).Matches(taskState()):
		return "changes how other tests run, or their results"
	case !t.Is(lang.CallTerm):
	case skipsCurrentTest(t):
		return "skips other tests from a hook"
	case t.Matches(retries()) && t.Part(1).Label() != "0":
		return "lets all failing tests try again"
	case isSerializer(t):
		return "changes what all snapshots compare"
	}
	return ""
}

func isSerializer(call *lang.Term) bool {
	return strings.HasSuffix(call.Text, "expect.addSnapshotSerializer")
}

// skipsCurrentTest tells the skip of a hook's context from that of a query, which takes a count.
func skipsCurrentTest(call *lang.Term) bool {
	if call.Text == "pending" || call.Text == "this.skip" {
		return true
	}
	if last := call.Last(); last != "skip" && last != "todo" || call.Part(1).Is(lang.NumberTerm) || !call.Part(0).Is(lang.NameTerm) {
		return false
	}
	root, _, _ := strings.Cut(call.Text, ".")
	for function := range call.Around(lang.FunctionTerm) {
		// A bare skip was taken out of the context.
		if len(function.Params) > 0 && (function.Params[0] == root || root == call.Text) {
			return true
		}
	}
	return false
}

// extensions finds the objects that are given to expect.extend, directly or through variables.
func extensions(file *lang.Outline) map[*lang.Term]bool {
	values, objects := map[string]*lang.Term{}, map[*lang.Term]bool{}
	var queue []*lang.Term
	for _, t := range file.Terms {
		if t.Is(lang.AssignTerm) {
			values[t.Part(0).Label()] = t.Part(1)
		} else if t.Is(lang.CallTerm) && strings.HasSuffix(t.Text, "expect.extend") {
			queue = append(queue, t.Part(1))
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		switch t := queue[0]; {
		case t.Is(lang.NameTerm):
			queue = append(queue, values[t.Text])
			delete(values, t.Text)
		case t.Is(lang.OtherTerm) && t.Text == "spread_element", t.Is(lang.ListTerm):
			objects[t], queue = t.Is(lang.ListTerm), append(queue, t.Parts...)
		}
	}
	return objects
}

func namesMatcher(member *lang.Term) bool {
	return member.Matches(matchers()) || member.Is(lang.PairTerm) && member.Part(0).Matches(matchers())
}

// isVerdict matches the field in which a matcher gives its result.
func isVerdict(t *lang.Term) bool {
	return t.Is(lang.ListTerm) && slices.ContainsFunc(t.Parts, func(field *lang.Term) bool { return field.Text == "pass" || field.Part(0).Label() == "pass" })
}
