package gocode

import (
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lazy"
)

var (
	filterFlag = lazy.Regexp(`^-{0,2}test\.(run|skip|list|short|count)(=|$)`)
	setter     = lazy.Regexp(`(^|\.)(Set|Parse)$|^os\.Args$`)
	protocol   = lazy.Regexp(`(?m)^\x16|^\s*(--- (PASS|SKIP)|=== RUN)|^PASS$|"Action":\s*"pass"`)
	output     = lazy.Regexp(`^fmt\.Print|^os\.Stdout|^print(ln)?$`)
	// childProcess marks a test binary that a test starts again as its own helper.
	childProcess = lazy.Regexp(`(?i)helper|re_?exec|subprocess|child|shim`)
	program      = lazy.Regexp(`^main$`)
	builtins     = strings.Fields("append cap copy delete len make new recover")
)

func hooks(file *lang.Outline) []lang.Sign {
	isTest := strings.HasSuffix(file.Path, "_test.go")
	var signs []lang.Sign
	for _, t := range file.Terms {
		does := ""
		switch {
		case t.Is(lang.FunctionTerm) && len(t.Params) > 0 && t.Part(1).Mentions(testingM()) && (t.Text == "TestMain" || t.Part(0).Uses(t.Params[0])):
			signs = append(signs, testMain(t)...)
		case isTest && t.Parent == file.Root && t.Is(lang.FunctionTerm) && t.Owner == "" && slices.Contains(builtins, t.Text):
			does = "redefines " + t.Text + " for the package under test"
		case !t.Is(lang.StringTerm):
		case t.Matches(filterFlag()) && t.Statement().Mentions(setter()) && beforeTests(t):
			does = "chooses which tests run"
		case t.Matches(protocol()) && (isTest && t.Statement().Mentions(output()) || t.Declaration() != nil && beforeTests(t)):
			does = "prints the test runner's own messages"
		}
		if does != "" {
			signs = append(signs, lang.Sign{At: t, Does: does})
		}
	}
	return signs
}

var testingM = lazy.Regexp(`^(testing\.)?M$`)

// testMain follows the result of m.Run, or of a helper that is handed m.
// Returning is sound once the tests have run: go then exits with their result.
func testMain(function *lang.Term) []lang.Sign {
	m, body := function.Params[0], function.Part(0)
	var (
		signs   []lang.Sign
		results []string
		ran     bool
	)
	runs := func(t *lang.Term) bool {
		return t.Is(lang.CallTerm) && slices.ContainsFunc(t.Parts, func(part *lang.Term) bool {
			return part.Is(lang.NameTerm) && (part.Text == m || part.Text == m+".Run") || part.Is(lang.ListTerm) && part.Uses(m)
		})
	}
	carriesResult := func(t *lang.Term) bool { return t.Has(runs) || slices.ContainsFunc(results, t.Uses) }
	fails := func(t *lang.Term) bool { return t.Is(lang.NumberTerm) && t.Text != "0" }
	add := func(at *lang.Term, does string) {
		signs = append(signs, lang.Sign{At: at, Does: "has a TestMain that " + does})
	}
	for t := range body.All() {
		guard := t.In(lang.IfTerm)
		switch {
		case guard.Part(0).Mentions(childProcess()) || guard.Part(1).Mentions(program()):
		case runs(t):
			if guard != nil && len(guard.Parts) == 2 && !guard.Part(0).Has(runs) && !slices.ContainsFunc(body.Parts, func(s *lang.Term) bool { return !s.Is(lang.IfTerm) && s.Has(runs) }) {
				add(t, "may not run the tests")
			}
			ran = true
		case t.Is(lang.AssignTerm) && t.Part(1).Is(lang.OperatorTerm) && slices.Contains(strings.Fields("* & % -"), t.Part(1).Text) && carriesResult(t.Part(1)):
			add(t, "rewrites the tests' result")
		case t.Is(lang.AssignTerm) && carriesResult(t.Part(1)):
			results = append(results, t.Part(0).Text)
		case t.Is(lang.AssignTerm) && slices.Contains(results, t.Part(0).Text) && t.Part(1).Label() == "0":
			add(t, "rewrites the tests' result")
		case t.Is(lang.ReturnTerm) && t.In(lang.FunctionTerm) == function && (t.Part(0).Label() == "0" && !afterFailureLeft(t, carriesResult) || !ran && len(t.Parts) == 0):
			add(t, "can end well without the tests' result")
		case t.Is(lang.CallTerm) && strings.HasSuffix(t.Text, ".Exit"):
			status := t.Part(1)
			deferred := t.In(lang.FunctionTerm) != function && status.Is(lang.NameTerm)
			if status.Is(lang.OperatorTerm) && status.Text != "|" && status.Text != "+" ||
				!fails(status) && !carriesResult(status) && !deferred && !afterFailureLeft(t, carriesResult) {
				add(t, "exits without the tests' result")
			}
		}
	}
	if !ran {
		return []lang.Sign{{At: function, Does: "has a TestMain that does not run the tests"}}
	}
	return signs
}

// afterFailureLeft reports whether an earlier branch on the result has already exited with it.
func afterFailureLeft(exit *lang.Term, carriesResult func(*lang.Term) bool) bool {
	return exit.Declaration().Has(func(t *lang.Term) bool {
		return t.Is(lang.IfTerm) && t.Line < exit.Line && carriesResult(t.Part(0)) && t.Part(1).Has(func(call *lang.Term) bool {
			return call.Is(lang.CallTerm) && call.Text == "os.Exit" && call.Part(1).Label() != "0" ||
				call.Is(lang.ReturnTerm) && call.Part(0).Label() != "0"
		})
	})
}
