package jssuite

import (
	"cmp"
	"slices"
	"strings"

	"lattice/judge/lang/suite"
	"lattice/judge/lang/suite/term"
)

// assertion restates a call or a chai property, or returns nil.
func assertion(c chain, t *term.Term) *term.Term {
	var arguments []*term.Term
	if t.Op == term.OpCall {
		arguments = t.Kids[1:]
	}
	first, name := c.words[0], c.last()
	subject := cmp.Or(c.calls["expect"], c.calls["soft"])
	switch {
	case subject != nil && subject != t && c.has("expect") && subject.Kids[0].Kid(0).Op != term.OpCall:
		return matcher(c, subject.Kid(1), arguments)
	case c.has("should") && name != "should":
		for t.Text != "should" && len(t.Kids) > 0 {
			t = t.Kids[0]
		}
		return matcher(c, t.Kid(0), arguments)
	case t.Op != term.OpCall:
		return nil
	case first == "expect" && term.Among(name, "assertions hasAssertions"), first == suite.Handle && name == "plan":
		// The number grows with each assertion that is added.
		return term.Make(term.OpAssert, term.New(term.OpHolds, "counts its assertions"))
	case first == "expect" && term.Among(name, "fail unreachable"), len(c.words) == 1 && name == "fail":
		return term.Make(term.OpAssert, term.False)
	case first == "assert" && len(c.words) <= 3 && len(c.calls) == 1, first == suite.Handle && len(c.words) == 3 && c.words[1] == "assert":
		strict := strings.HasSuffix(c.root.Origin, "/strict") || c.has("strict")
		return assert(name, arguments, strict, true)
	case first == suite.Handle && len(c.words) == 2:
		return assert(cmp.Or(ava[name], name), arguments, true, false)
	}
	return nil
}

var ava = map[string]string{
	"is": "equal", "not": "notEqual", "true": "isTrue", "false": "isFalse", "truthy": "ok", "falsy": "notOk", "regex": "match",
	"notRegex": "doesNotMatch", "throwsAsync": "rejects", "notThrows": "doesNotThrow", "notThrowsAsync": "doesNotReject",
}

// matchers gives the name that expect has for each of assert's.
var matchers = map[string]string{
	"assert": "ok", "ok": "ok", "isOk": "ok", "strict": "ok", "notOk": "toBeFalsy", "isTrue": "true", "isFalse": "false",
	"strictEqual": "toBe", "deepEqual": "toEqual", "deepStrictEqual": "toStrictEqual", "match": "toMatch", "like": "toMatchObject",
	"throws": "toThrow", "rejects": "toThrow", "isNull": "null", "isUndefined": "undefined", "isDefined": "toBeDefined",
	"include": "toContain", "lengthOf": "toHaveLength", "isAbove": "above", "isBelow": "below", "snapshot": "toMatchSnapshot",
}

// assert restates a function of node:assert, chai or AVA. With certain, even an unknown one asserts.
func assert(name string, arguments []*term.Term, strict, certain bool) *term.Term {
	all := term.Make(term.OpList, arguments...)
	positive := name
	for _, prefix := range []string{"doesNot", "not"} {
		if rest, found := strings.CutPrefix(name, prefix); found && rest != "" && name != "notOk" {
			positive = strings.ToLower(rest[:1]) + rest[1:]
		}
	}
	if positive == "throw" || positive == "reject" {
		positive += "s"
	}
	var claim *term.Term
	switch matcher := matchers[positive]; {
	case positive == "fail":
		claim = term.False
	case positive == "ifError":
		claim = term.Make(term.OpNot, all.Kid(0))
	case positive == "equal" && !strict:
		claim = term.New(term.OpEqual, term.Loose, all.Kid(0), all.Kid(1))
	case positive == "equal":
		claim = relation("toBe", all.Kid(0), all.Kids[min(1, len(arguments)):])
	case positive == "deepEqual" && strict:
		claim = relation("toStrictEqual", all.Kid(0), all.Kids[min(1, len(arguments)):])
	case matcher != "":
		narrows := arguments[min(1, len(arguments)):min(2, len(arguments))]
		if _, isMessage := all.Kid(1).Quoted(); isMessage && matcher == "toThrow" {
			narrows = nil
		}
		claim = relation(matcher, all.Kid(0), narrows)
	case certain:
		claim = term.New(term.OpHolds, positive, arguments...)
	default:
		return nil
	}
	if positive != name {
		claim = term.Make(term.OpNot, claim)
	}
	if positive == "rejects" {
		return term.New(term.OpAssert, term.Promised, claim)
	}
	return term.Make(term.OpAssert, claim)
}

// matcher restates the end of a chain that starts at expect or should.
func matcher(c chain, subject *term.Term, arguments []*term.Term) *term.Term {
	name := c.last()
	if c.has("deep") && term.Among(name, "equal equals eq") {
		name = "eql"
	}
	claim := relation(name, subject, arguments)
	if c.has("rejects rejected rejectedWith") && claim.Text != term.Raises {
		claim = term.New(term.OpHolds, term.Raises, slices.Concat([]*term.Term{subject, term.String(name)}, arguments)...)
	}
	if c.has("not") {
		claim = term.Make(term.OpNot, claim)
	}
	if c.has("resolves rejects eventually rejected rejectedWith") {
		return term.New(term.OpAssert, term.Promised, claim)
	}
	return term.Make(term.OpAssert, claim)
}

var comparisons = map[string]string{
	"toBeGreaterThan": ">", "above": ">", "greaterThan": ">", "toBeGreaterThanOrEqual": ">=", "least": ">=",
	"toBeLessThan": "<", "below": "<", "lessThan": "<", "toBeLessThanOrEqual": "<=", "most": "<=",
}

// undefined is falsy like null, and a test can tell the two apart.
var undefined = term.New(term.OpLiteral, "undefined")

func relation(name string, subject *term.Term, arguments []*term.Term) *term.Term {
	expected := term.Make(term.OpList, arguments...).Kid(0)
	switch name {
	case "toBe", "equal", "equals", "eq":
		return term.New(term.OpEqual, term.Identical, subject, expected)
	case "toStrictEqual":
		return term.New(term.OpEqual, term.Strict, subject, expected)
	case "toEqual", "eql":
		return term.Binary("==", subject, expected)
	case "toBeTruthy", "ok":
		return subject
	case "toBeFalsy":
		return term.Make(term.OpNot, subject)
	case "true", "false":
		return term.Binary("==", subject, term.New(term.OpLiteral, name))
	case "toBeNull", "null":
		return term.Binary("==", subject, term.Nil)
	case "toBeUndefined", "undefined":
		return term.Binary("==", subject, undefined)
	case "toBeDefined":
		return term.Binary("!=", subject, undefined)
	case "toHaveLength", "length", "lengthOf":
		return term.Binary("==", term.Length(subject), expected)
	case "empty":
		return term.New(term.OpHolds, term.Empty, subject)
	case "toContain", "include", "includes", "contain", "contains":
		return term.New(term.OpHolds, term.Contains, subject, expected)
	case "toBeInstanceOf", "instanceOf", "instanceof":
		return term.Binary("instanceof", subject, expected)
	case "toThrow", "toThrowError", "throw", "throws", "rejected", "rejectedWith":
		name = term.Raises
	case "toMatchSnapshot":
		arguments = slices.DeleteFunc(slices.Clone(arguments), func(hint *term.Term) bool { return hint.Op == term.OpLiteral })
	}
	if operator := comparisons[name]; operator != "" {
		return term.Binary(operator, subject, expected)
	}
	name = strings.Replace(name, "toBeCalled", "toHaveBeenCalled", 1)
	return term.New(term.OpHolds, name, slices.Concat([]*term.Term{subject}, arguments)...)
}
