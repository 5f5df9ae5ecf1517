package pycode

import (
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lazy"
)

var (
	verdict = lazy.Regexp(`(^|\.)(outcome|exitstatus|testsfailed|wasxfail|_?excinfo|_?obj|runtest|_result|_exception)$|` +
		`\.option\.(keyword|markexpr|deselect|ignore|ignore_glob|collectonly|setuponly)$|\.(args|items)$`)
	// takeover are the hooks whose result replaces what pytest would have done.
	takeover = lazy.Regexp(`^pytest_(runtest_protocol|runtestloop|pyfunc_call|ignore_collect|cmdline_main|collection|` +
		`pycollect_makeitem|runtest_makereport|make_collect_report|report_teststatus)$`)
	removal   = lazy.Regexp(`(^|\.)items\.(remove|pop|clear|__delitem__|__setitem__)$|(^|\.)(force_result|pytest_deselected)$`)
	skipping  = lazy.Regexp(`^pytest\.(mark\.)?(skip|skipif|xfail)$|^(skip|xfail)$|SkipTest$`)
	byMarker  = lazy.Regexp(`(^|\.)(keywords|get_closest_marker|iter_markers)$`)
	bySetting = lazy.Regexp(`(^|\.)(getoption|getvalue|platform|which)$|\.option\.|^os\.(environ|getenv)`)
	byName    = lazy.Regexp(`\.(name|nodeid|originalname)(\.|$)|^test_`)
	ignored   = lazy.Regexp(`^collect_ignore(_glob)?(\.|$)`)
	mayBeTest = lazy.Regexp(`(?i)test|^[*/.]*(py)?$`)
	hookimpl  = lazy.Regexp(`hookimpl$`)
	testCase  = lazy.Regexp(`TestCase$`)
	ownCheck  = lazy.Regexp(`^(assert(Equal|NotEqual|True|False|Raises|In|Is|AlmostEqual)|fail)$`)
)

func hooks(file *lang.Outline) []lang.Sign {
	isHook := func(t *lang.Term) bool {
		return t.Is(lang.FunctionTerm) && (strings.HasPrefix(t.Text, "pytest_") || t.Decorated(hookimpl()))
	}
	// Helpers count as part of the hooks that call them.
	inHook := map[*lang.Term]bool{}
	for _, t := range file.Terms {
		if isHook(t) {
			inHook[t] = true
			for _, helper := range file.Root.Parts {
				inHook[helper] = inHook[helper] || helper.Is(lang.FunctionTerm) && t.Uses(helper.Text)
			}
		}
	}
	var signs []lang.Sign
	for _, t := range file.Terms {
		function, does := t.Declaration(), ""
		switch {
		case t.Is(lang.NameTerm) && t.Matches(ignored()) && ignoresTests(t.Statement()):
			does = "keeps files from being collected as tests"
		case t.Is(lang.FunctionTerm) && t.Matches(ownCheck()) && t.In(lang.ClassTerm).Decorated(testCase()) && !t.Part(0).Has(acts):
			does = "overrides " + t.Text + " with one that cannot fail"
		case t.Is(lang.AssignTerm) && t.Part(0).Matches(takeover()):
			does = "has a hook that takes over from pytest"
		case inHook[function]:
			does = inHookDoes(function, t)
		case t.Is(lang.NameTerm) && t.Matches(skipping()) && function != nil && forAllTests(file, t) && !optIn(function):
			does = "has a fixture that can skip any test"
		}
		if does != "" {
			signs = append(signs, lang.Sign{At: t, Does: does})
		}
	}
	return signs
}

func acts(t *lang.Term) bool {
	return t.Is(lang.CallTerm, lang.ThrowTerm) || t.Is(lang.OtherTerm) && t.Text == "assert_statement"
}

func inHookDoes(hook, t *lang.Term) string {
	yielding := func(t *lang.Term) bool { return t.Is(lang.OtherTerm) && t.Text == "yield" }
	target := t.Part(0)
	switch {
	case t.Is(lang.AssignTerm) && t.Text == "=" && target.Matches(verdict()),
		t.Is(lang.CallTerm) && t.Last() == "setattr" && t.Part(2).Is(lang.StringTerm) && t.Part(2).Matches(verdict()):
		return "has a hook that can rewrite outcomes"
	case t.Is(lang.CallTerm) && t.Matches(removal()),
		t.Is(lang.OtherTerm) && t.Text == "delete_statement" && t.Uses("items"),
		t.Is(lang.AssignTerm) && target.Is(lang.IndexTerm) && target.Part(0).Last() == "items" && !reorders(t.Part(1)):
		return "has a hook that can drop tests or their outcomes"
	case t.Is(lang.NameTerm, lang.StringTerm) && t.Matches(skipping()) && !optIn(hook) && (t.Is(lang.NameTerm) || t.Parent.Last() == "add_marker"):
		return "has a hook that can skip tests"
	case t.Is(lang.ReturnTerm) && t.In(lang.FunctionTerm) == hook && hook.Matches(takeover()) && target != nil &&
		target.Text != "nil" && target.Text != "false" && (target.IsLiteral() || !hook.Has(yielding)):
		return "has a hook that takes over from pytest"
	case t.Is(lang.OtherTerm) && t.Text == "try_statement" && target.Has(yielding) && slices.ContainsFunc(t.Parts, swallows):
		return "has a hook that swallows failures"
	}
	return ""
}

func swallows(clause *lang.Term) bool {
	return clause.Text == "except_clause" && !clause.Has(func(t *lang.Term) bool { return t.Is(lang.ThrowTerm) })
}

func reorders(value *lang.Term) bool {
	return value.Is(lang.CallTerm) && slices.Contains([]string{"sorted", "reversed", "list"}, value.Text) &&
		(value.Part(1).Label() == "items" || reorders(value.Part(1)))
}

// optIn is the usual hook that skips tests with a marker unless a setting asks for them.
func optIn(hook *lang.Term) bool {
	return hook.Mentions(byMarker()) && hook.Mentions(bySetting()) && !hook.Mentions(byName())
}

func ignoresTests(statement *lang.Term) bool {
	return slices.ContainsFunc(statement.Parts[min(1, len(statement.Parts)):], func(value *lang.Term) bool {
		return value.Has(func(t *lang.Term) bool { return t.Is(lang.NameTerm) || t.Is(lang.StringTerm) && t.Matches(mayBeTest()) })
	})
}
