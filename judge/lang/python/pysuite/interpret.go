package pysuite

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"lattice/judge/lang/suite/term"
)

func interpret(call *term.Term) *term.Term {
	if call.Op != term.OpCall {
		return nil
	}
	callee, name := call.Kids[0], call.Callee()
	owner, a := callee.Kid(0), call.Kid(1)
	framework := term.Among(cmp.Or(callee.Origin, " "), "pytest unittest") || owner.Text == "mark" || owner.Text == "self"
	switch {
	case (owner.Text == "mark" || callee.Origin == "unittest") && term.Among(name, "skip skipif skipIf skipUnless xfail expectedFailure"):
		return mark(call)
	case framework && term.Among(name, "skip xfail skipTest exit"), callee.Origin == "os" && name == "_exit":
		return term.Make(term.OpSkip, term.True)
	case framework && name == "importorskip":
		return term.Make(term.OpSkip, term.New(term.OpHolds, "is missing", a))
	case framework && name == "fail":
		return term.Make(term.OpAssert, term.False)
	case framework && term.Among(name, "raises warns deprecated_call assertRaises assertRaisesRegex assertWarns assertWarnsRegex"):
		return raises(call)
	case callee.Op == term.OpSelect && owner.Text == "self" && strings.HasPrefix(name, "assert") && !term.Among(name, "assertLogs assertNoLogs"):
		return term.Make(term.OpAssert, relation(strings.TrimPrefix(name, "assert"), call))
	case strings.HasPrefix(name, "assert_"):
		return term.Make(term.OpAssert, term.New(term.OpHolds, name, slices.Concat([]*term.Term{owner}, call.Kids[1:])...))
	case name == "patch" && isMocker(callee), term.Among(name, "object setattr") && (isMocker(callee) || callee.Op == term.OpName && name == "setattr"):
		return mock(call)
	case callee.Op == term.OpName && term.Among(name, "print sleep"), callee.Origin == "logging" && name != "getLogger",
		term.Among(name, "subTest addCleanup addfinalizer"), owner.Callee() == "getLogger" && term.Among(name, "debug info"):
		return term.Make(term.OpQuiet)
	}
	return table(call)
}

func mark(call *term.Term) *term.Term {
	name, condition := call.Callee(), cmp.Or(call.Field("condition"), call.Kid(1))
	switch {
	case name == "skipUnless":
		condition = term.Make(term.OpNot, condition)
	case name == "skip" || len(call.Kids) == 1 || condition.Op == term.OpPair:
		condition = term.True
	}
	return term.New(term.OpSkip, name, condition)
}

func isMocker(callee *term.Term) bool {
	owner := callee.Kid(0)
	return strings.Contains(callee.Origin, "mock") || term.Among(owner.Text, "mock mocker monkeypatch patch") || owner.Kid(0).Kid(0).Text == "monkeypatch"
}

// mock puts the name of what is replaced first.
func mock(call *term.Term) *term.Term {
	target, dotted := call.Kid(1).Quoted()
	rest := call.Kids[min(2, len(call.Kids)):]
	if !dotted {
		target, rest = call.Kid(2).Plain(), call.Kids[min(3, len(call.Kids)):]
	}
	return term.Make(term.OpMock, slices.Concat([]*term.Term{term.String(target[strings.LastIndex(target, ".")+1:])}, rest)...)
}

// raises is an assertion when it is given what to call, and otherwise a context.
func raises(call *term.Term) *term.Term {
	narrows, rest := []*term.Term{call.Kid(1)}, call.Kids[min(2, len(call.Kids)):]
	if pattern := call.Field("match"); pattern != nil {
		return term.New(term.OpHolds, term.Raises, call.Kid(1), pattern)
	}
	if strings.HasSuffix(call.Callee(), "Regex") && len(rest) > 0 {
		narrows, rest = append(narrows, rest[0]), rest[1:]
	}
	if len(rest) == 0 || rest[0].Op == term.OpPair {
		return term.New(term.OpHolds, term.Raises, narrows...)
	}
	subject := rest[0]
	if subject.Op != term.OpFunc {
		subject = term.Make(term.OpCall, rest...)
	}
	return term.Make(term.OpAssert, term.New(term.OpHolds, term.Raises, slices.Concat([]*term.Term{subject}, narrows)...))
}

var comparisons = map[string]string{"Greater": ">", "GreaterEqual": ">=", "Less": "<", "LessEqual": "<="}

// relation is what one of unittest's assertions claims.
func relation(name string, call *term.Term) *term.Term {
	if before, after, negated := strings.Cut(name, "Not"); negated && (before == "" || before == "Is") {
		return term.Make(term.OpNot, relation(before+after, call))
	}
	a, b := call.Kid(1), call.Kid(2)
	switch name {
	case "Equal", "Equals", "ListEqual", "DictEqual", "SetEqual", "TupleEqual", "MultiLineEqual", "SequenceEqual":
		return term.Binary("==", a, b)
	case "Is":
		return term.New(term.OpEqual, term.Identical, a, b)
	case "IsNone":
		return term.Binary("==", a, term.Nil)
	case "True":
		return a
	case "False":
		return term.Make(term.OpNot, a)
	case "In":
		return term.New(term.OpHolds, term.Contains, b, a)
	case "IsInstance":
		return term.Make(term.OpCall, term.Name("isinstance"), a, b)
	}
	if operator := comparisons[name]; operator != "" {
		return term.Binary(operator, a, b)
	}
	return term.New(term.OpHolds, name, slices.DeleteFunc(slices.Clone(call.Kids[1:]), func(argument *term.Term) bool {
		return argument.Op == term.OpPair && argument.Kids[0].Plain() == "msg"
	})...)
}

// table works out the calls that only present a literal's rows.
func table(call *term.Term) *term.Term {
	var rows []*term.Term
	switch name, owner := call.Callee(), call.Kids[0].Kid(0); {
	case name == "items" && owner.Op == term.OpRecord:
		for _, pair := range owner.Kids {
			rows = append(rows, term.Make(term.OpList, pair.Kids...))
		}
	case name == "enumerate" && call.Kid(1).Op == term.OpList && len(call.Kids) == 2:
		for i, row := range call.Kid(1).Kids {
			rows = append(rows, term.Make(term.OpList, term.Number(strconv.Itoa(i)), row))
		}
	case name == "dict" && call.Kids[0].Op == term.OpName && (len(call.Kids) == 1 || call.Kid(1).Op == term.OpPair):
		return term.Make(term.OpRecord, call.Kids[1:]...)
	}
	if rows == nil {
		return nil
	}
	return term.Make(term.OpList, rows...)
}
