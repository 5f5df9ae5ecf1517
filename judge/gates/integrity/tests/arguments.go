package tests

import (
	"path"
	"slices"
	"strings"

	"lattice/judge/lang/suite"
	"lattice/judge/lang/suite/term"
)

// asGiven puts back the old arguments for those that are the same input in another place.
func (l *likeness) asGiven(old, now []*term.Term) []*term.Term {
	given := slices.Clone(now)
	for i := range min(len(old), len(now)) {
		if l.relocates(old[i], now[i]) {
			given[i] = old[i]
		} else if old[i].Op == term.OpList && now[i].Op == term.OpList && isFlat(now[i]) {
			given[i] = term.New(term.OpList, now[i].Text, l.asGiven(old[i].Kids, now[i].Kids)...)
		} else if original := copied(now[i]); original != nil && copied(old[i]) == nil {
			given[i] = original
		}
	}
	return given
}

// isFlat reports whether a list could be a command line.
func isFlat(list *term.Term) bool {
	return !slices.ContainsFunc(list.Kids, func(kid *term.Term) bool { return kid.Op == term.OpList })
}

// relocates reports whether a path of the test's own making has moved into a temporary
// folder. One that leaves the current folder, or that the repository holds, is the input itself.
func (l *likeness) relocates(old, now *term.Term) bool {
	was, isText := old.Quoted()
	if !isText {
		return false
	}
	was = strings.TrimPrefix(was, "./")
	is, isTemporary := temporary(now)
	if !isTemporary || was != path.Clean(was) || strings.HasPrefix(was, "..") || path.IsAbs(was) || !strings.HasSuffix(is, "/"+was) {
		return false
	}
	l.spent += len(l.paths)
	if slices.ContainsFunc(l.paths, func(file string) bool { return strings.Contains("/"+file+"/", "/"+was+"/") }) {
		return false
	}
	l.relocated[was] = true
	return true
}

// temporary gives a path from the temporary folder that it is in.
func temporary(t *term.Term) (within string, ok bool) {
	var parts []*term.Term
	separator := "/"
	switch name := t.Callee(); {
	case t.Op == term.OpCall && term.Among(name, "TempDir mkdtemp mkdtempSync"), len(t.Kids) == 0 && t.Op != term.OpName && term.Among(t.Text, "tmp_path tmpdir"):
		return "", true
	case t.Op == term.OpCall && term.Among(name, "Join join resolve str Path"):
		parts = t.Kids[1:]
	case t.Op == term.OpOther && t.Text == "/":
		parts = t.Kids
	case t.Op == term.OpJoin || t.Op == term.OpOther && t.Text == "+":
		parts, separator = t.Kids, ""
	}
	if len(parts) == 0 {
		return "", false
	}
	for _, part := range parts[1:] {
		text, isText := part.Quoted()
		if !isText {
			return "", false
		}
		within += separator + text
	}
	start, ok := temporary(parts[0])
	return start + within, ok
}

func expectsFailure(check *suite.Check) bool {
	return slices.ContainsFunc(check.Claims, func(claim *term.Term) bool {
		return claim.Text == term.Raises || claim.Op == term.OpNot
	})
}

// nestsPath reports whether a check's path has gained folders, whose absence could be what fails.
func nestsPath(old, now *suite.Check) bool {
	had := map[string]bool{"": true}
	walk(old, map[*term.Term]bool{}, func(t *term.Term) {
		within, _ := temporary(t)
		had[within], had[path.Join("/", t.Plain())] = true, true
	})
	found := false
	walk(now, map[*term.Term]bool{}, func(t *term.Term) {
		within, ok := temporary(t)
		found = found || ok && !had[within] && strings.Count(within, "/") > 1
	})
	return found
}

// walk visits all that a check claims, and its inputs.
func walk(check *suite.Check, seen map[*term.Term]bool, visit func(*term.Term)) {
	for _, claim := range check.Claims {
		claim.Walk(seen, visit)
	}
	for _, input := range check.Inputs() {
		input.Does.Walk(seen, visit)
	}
}

// tidiesUp reports whether a check is of the clean-up of a path that a temporary folder now takes with it.
func (l *likeness) tidiesUp(check *suite.Check) bool {
	if len(check.Claims) != 1 || !slices.ContainsFunc(check.Excuses, func(e suite.Excuse) bool { return e.When.Kid(0).Text == "Cleanup" }) {
		return false
	}
	call := check.Claims[0].Kid(0)
	return call.Kid(0).Origin == "os" && term.Among(call.Callee(), "Remove RemoveAll") && l.relocated[path.Clean(call.Kid(1).Plain())]
}

// stillSetsUp reports whether a check only asks if a library's set-up call worked, and that call is still made.
func (l *likeness) stillSetsUp(check *suite.Check, successors []*suite.Case) bool {
	if len(check.Claims) != 1 || check.Claims[0].Op != term.OpEqual || !check.Claims[0].Kid(1).Is(term.Nil) {
		return false
	}
	call := check.Claims[0].Kid(0)
	if call.Text == suite.Result {
		call = call.Kid(0)
	}
	if !term.Among(call.Kid(0).Origin+"."+call.Callee(), "os.Setenv os.Unsetenv os.Chdir os.MkdirAll os.CreateTemp net/http.NewRequest") {
		return false
	}
	return slices.ContainsFunc(checksOf(successors), func(now *suite.Check) bool {
		return slices.ContainsFunc(now.Steps(), func(step *suite.Step) bool { return l.same(call, step.Does) })
	})
}

// copied gives the original of options that are spread into new ones with copies of
// their own members, as in {...init, headers: new Headers(init.headers)}, or nil.
func copied(t *term.Term) *term.Term {
	if t.Op != term.OpRecord || t.Kid(0).Op != term.OpSpread {
		return nil
	}
	original := t.Kids[0].Kids[0]
	for _, pair := range t.Kids[1:] {
		if !isNamed(pair) || !isCopy(pair.Kids[1]) || !pair.Kids[1].Kids[1].Is(term.New(term.OpSelect, pair.Kids[0].Plain(), original)) {
			return nil
		}
	}
	return original
}

func isCopy(t *term.Term) bool {
	return t.Op == term.OpCall && len(t.Kids) == 2 && t.Kids[0].Origin == "" && term.Among(t.Callee(), "Headers URLSearchParams Map structuredClone")
}

// editsCopy reports whether a step changes such a copy, other than by setting what production code has begun to read.
func (l *likeness) editsCopy(step *suite.Step, check *suite.Check) bool {
	does := step.Does
	edited := does.Kid(0).Kid(0)
	if !isCopy(edited) || does.Op == term.OpCall && (term.Among(does.Callee(), "has get") || does.Callee() == "set" && l.introduces(does.Kid(1).Plain())) {
		return false
	}
	found := false
	walk(check, map[*term.Term]bool{}, func(t *term.Term) {
		found = found || copied(t) != nil && slices.ContainsFunc(t.Kids, func(pair *term.Term) bool { return pair.Kid(1) == edited })
	})
	return found
}
