package jssuite

import (
	"cmp"
	"slices"
	"strings"

	"lattice/judge/lang/suite"
	"lattice/judge/lang/suite/term"
)

// chain is a run of members and calls, such as test.each(rows) or expect(x).not.toBe.
type chain struct {
	root  *term.Term
	words []string
	// calls holds the calls along the way, by the word that was called.
	calls map[string]*term.Term
}

func chainOf(t *term.Term) chain {
	const longest = 24
	c := chain{calls: map[string]*term.Term{}}
	for range longest {
		if t.Op != term.OpSelect && t.Op != term.OpCall {
			break
		}
		if t.Op == term.OpSelect {
			c.words = append(c.words, t.Text)
		} else {
			c.calls[t.Callee()] = t
		}
		t = t.Kids[0]
	}
	c.root = t
	module := strings.TrimSuffix(strings.TrimPrefix(t.Origin, "node:"), "/strict")
	switch {
	case t.Op == term.OpName:
		c.words = append(c.words, t.Text)
		if module == "assert" {
			c.words = append(c.words, module)
		} else if term.Among(t.Text, "skip only todo serial failing each") && isRunner(module) {
			c.words = append(c.words, "test")
		}
	case t.Op == term.OpImport && isRunner(module):
		c.words = append(c.words, "test")
	case t.Op == term.OpImport:
		c.words = append(c.words, module)
	default:
		c.words = append(c.words, "")
	}
	slices.Reverse(c.words)
	return c
}

func isRunner(module string) bool { return term.Among(module, "test ava tape") }

func (c chain) has(words string) bool {
	return slices.ContainsFunc(c.words, func(word string) bool { return term.Among(word, words) })
}

func (c chain) last() string { return c.words[len(c.words)-1] }

const (
	testWords  = "test it specify xit xtest fit xspecify"
	groupWords = "describe suite context xdescribe fdescribe xcontext"
	modifiers  = "skip todo only each for concurrent sequential serial parallel failing fails fixme expectFailure skipIf runIf extend"
)

func interpret(t *term.Term) *term.Term {
	c := chainOf(t)
	// An assertion library that the repository itself supplies is none.
	if claim := assertion(c, t); claim != nil && !strings.HasPrefix(c.root.Origin, "./") {
		return claim
	}
	if t.Op != term.OpCall {
		return nil
	}
	first, name, owner := c.words[0], c.last(), t.Kids[0].Kid(0)
	switch {
	case term.Among(name, "before beforeAll beforeEach") && t.Kid(1).Op == term.OpFunc:
		return term.Make(term.OpHook, t.Kid(1))
	case term.Among(name, "after afterAll afterEach onTestFinished") && t.Kid(1).Op == term.OpFunc:
		return term.New(term.OpHook, term.After, t.Kid(1))
	case term.Among(first, "t this") && len(c.words) == 2 && term.Among(name, "skip todo"), first == "pending",
		name == "exit" && (first == "process" || strings.HasSuffix(c.root.Origin, "process")):
		return term.Make(term.OpSkip, term.True)
	case first == "console", first == suite.Handle && term.Among(name, "t log diagnostic timeout teardown"), first == "this" && term.Among(name, "timeout slow"):
		return term.Make(term.OpQuiet)
	case first == "require" && len(c.words) == 1 && t.Kid(1).Plain() != "":
		return term.Named(term.OpImport, "", t.Kid(1).Plain())
	case name == "forEach":
		return term.Make(term.OpLoop, term.Nil, term.Nil, owner, t.Kid(1))
	case first == "Object" && len(c.words) == 2 && name == "entries" && t.Kid(1).Op == term.OpRecord:
		var rows []*term.Term
		for _, pair := range t.Kid(1).Kids {
			rows = append(rows, term.Make(term.OpList, pair.Kids...))
		}
		return term.Make(term.OpList, rows...)
	case first == "Object" && len(c.words) == 2 && name == "assign" && t.Kid(1).Op == term.OpFunc:
		return term.Make(term.OpExtend, t.Kids[1:]...)
	case name == "includes" && len(t.Kids) == 2:
		return term.New(term.OpHolds, term.Contains, owner, t.Kid(1))
	}
	return cmp.Or(mock(c, t), declaration(c, t))
}

// mock puts the name of what is replaced first: a member, or a module's path.
func mock(c chain, call *term.Term) *term.Term {
	if !c.has("jest vi sinon mock sandbox") && c.root.Origin != "sinon" {
		return nil
	}
	switch name := c.last(); {
	case term.Among(name, "mock doMock unstable_mockModule module"):
		return term.Make(term.OpMock, call.Kids[1:]...)
	case term.Among(name, "stub replace replaceProperty") && len(call.Kids) > 2, name == "method" && len(call.Kids) > 3:
		return term.Make(term.OpMock, call.Kids[2:]...)
	case c.calls["spyOn"] != nil && strings.HasPrefix(name, "mockRe") && !term.Among(name, "mockRestore mockReset"), c.calls["spyOn"] != nil && strings.HasPrefix(name, "mockImpl"):
		return term.Make(term.OpMock, c.calls["spyOn"].Kid(2), call.Kid(1))
	}
	return nil
}

func declaration(c chain, call *term.Term) *term.Term {
	if c.words[0] == suite.Handle && len(c.words) == 2 && c.last() == "test" {
		c.words = c.words[1:]
	} else if _, named := call.Kid(1).Quoted(); c.words[0] == "" && len(c.words) > 1 && named && call.Kid(2).Op == term.OpFunc {
		// A wrapper that cannot be followed has handed over the runner's functions.
		c.words = c.words[1:]
	}
	for i, word := range c.words {
		if !term.Among(word, testWords) && !term.Among(word, groupWords) && (i == 0 || !term.Among(word, modifiers)) {
			return nil
		}
	}
	if term.Among(c.last(), "each for skipIf runIf extend") && call.Kids[0].Op != term.OpCall || len(call.Kids) < 2 {
		return nil
	}
	op, focus, skips, body := term.OpTest, "", term.False, term.Nil
	if c.has(groupWords) {
		op = term.OpGroup
	}
	if c.has("only fit fdescribe") {
		focus = term.Focused
	}
	switch {
	case c.has("skip todo failing fails fixme expectFailure xit xtest xspecify xdescribe xcontext"):
		skips = term.True
	case c.has("skipIf"):
		skips = c.calls["skipIf"].Kid(1)
	case c.has("runIf"):
		skips = term.Make(term.OpNot, c.calls["runIf"].Kid(1))
	}
	var extra []*term.Term
	for i, argument := range call.Kids[1:] {
		switch {
		case !body.Is(term.Nil) && argument.Op != term.OpRecord:
			extra = append(extra, argument)
		case argument.Op == term.OpRecord:
			for _, option := range []string{"skip", "todo", "fails", "expectFailure"} {
				skips = term.Make(term.OpOr, skips, cmp.Or(argument.Field(option), term.False))
			}
			if term.True.Is(cmp.Or(argument.Field("only"), term.False)) {
				focus = term.Focused
			}
		case argument.Op == term.OpFunc || i > 0 && argument.Op != term.OpLiteral:
			body = argument
		}
	}
	// AVA hands a macro whatever follows it; to other runners that is a time limit.
	if c.root.Origin == "ava" {
		extra = slices.Insert(extra, 0, term.Name(suite.Handle))
	} else {
		extra = nil
	}
	test := term.New(op, focus, slices.Concat([]*term.Term{call.Kid(1), body, skips}, extra)...)
	if each := c.calls["each"]; each != nil {
		return term.New(term.OpLoop, "spreads", term.Nil, term.Nil, each.Kid(1), test)
	} else if each := c.calls["for"]; each != nil {
		return term.Make(term.OpLoop, term.Nil, term.Nil, each.Kid(1), test)
	}
	return test
}
