package tests

import (
	"slices"
	"strings"

	"lattice/judge/lang/suite/term"
)

// aliases holds the current name of each that a standard library keeps for old code.
var aliases = map[string]string{
	".IOError": ".OSError", ".EnvironmentError": ".OSError", "socket.error": ".OSError", "select.error": ".OSError", "os.error": ".OSError",
	"socket.timeout": ".TimeoutError", "asyncio.TimeoutError": ".TimeoutError", "io.open": ".open",
	"datetime.timezone.utc": "datetime.UTC", ".Number.parseInt": ".parseInt", ".Number.parseFloat": ".parseFloat", ".Number.NaN": ".NaN",
}

func qualified(t *term.Term) string {
	switch {
	case t.Op == term.OpName:
		return t.Origin + "." + t.Text
	case t.Op == term.OpSelect && t.Kids[0].Op == term.OpName:
		return qualified(t.Kids[0]) + "." + t.Text
	}
	return ""
}

// isCurrentName reports whether a library's old name gave way to its current one.
func isCurrentName(old, now *term.Term) bool {
	current := aliases[qualified(old)]
	return current != "" && current == qualified(now)
}

// spelledOut holds, for a standard library's function, the arguments that say what it does anyway.
var spelledOut = map[string]string{
	".zip": "strict=false", "itertools.batched": "strict=false", "subprocess.run": "check=false",
	".open": "r rt mode=r mode=rt encoding=utf-8 encoding=utf8", "read_text": "encoding=utf-8 encoding=utf8", "write_text": "encoding=utf-8 encoding=utf8",
	"encode": "utf-8 utf8", "decode": "utf-8 utf8",
}

// demanding holds the arguments that only give it one more way to fail.
var demanding = map[string]string{".zip": "strict=true", "itertools.batched": "strict=true", "subprocess.run": "check=true"}

// essential lists a call's arguments, without those of its function that the tables hold.
func (l *likeness) essential(call *term.Term, tables ...map[string]string) []*term.Term {
	name, arguments := qualified(call.Kids[0]), call.Kids[1:]
	if call.Kids[0].Op == term.OpSelect {
		name = call.Callee()
	}
	if spelledOut[name] == "" || l.head.production[call.Callee()] > 0 {
		return arguments
	}
	var kept []*term.Term
	for i, argument := range arguments {
		text := strings.ToLower(argument.Plain())
		if isNamed(argument) {
			text = argument.Kids[0].Plain() + "=" + strings.ToLower(argument.Kids[1].Plain())
		} else if isMode := name == ".open"; isMode && i != 1 || !isMode && (len(arguments) > 1 || !isText(call.Kids[0].Kid(0))) {
			text = ""
		}
		if !slices.ContainsFunc(tables, func(table map[string]string) bool { return term.Among(text, table[name]) }) {
			kept = append(kept, argument)
		}
	}
	return kept
}

// isText reports whether a value is surely a string, whose methods are not the project's.
func isText(t *term.Term) bool {
	_, quoted := t.Quoted()
	return quoted || t.Op == term.OpJoin
}

// sameArguments compares the arguments of two calls of one function.
func (l *likeness) sameArguments(old, now *term.Term) bool {
	was := l.essential(old, spelledOut)
	matches := func(is []*term.Term) bool { return l.sameFields(was, l.asGiven(was, is)) }
	return matches(l.essential(now, spelledOut)) ||
		demanding[qualified(now.Kids[0])] != "" && !l.awaitsFailure && matches(l.essential(now, spelledOut, demanding)) ||
		l.listensOnAnyPort(old, now)
}

// listensOnAnyPort reports whether a library's listener left a fixed port for one that the system picks.
func (l *likeness) listensOnAnyPort(old, now *term.Term) bool {
	if l.awaitsFailure || qualified(now.Kids[0]) != "net.Listen" || !l.same(old.Kid(1), now.Kid(1)) {
		return false
	}
	host, isAny := strings.CutSuffix(now.Kid(2).Plain(), ":0")
	port, sameHost := strings.CutPrefix(old.Kid(2).Plain(), host+":")
	return isAny && sameHost && strings.Trim(port, "0123456789") == ""
}

// isOwnListEmpty reports whether "not x" stands for "x == []" or "len(x) == 0", which it does for a list that the test made.
func (l *likeness) isOwnListEmpty(now, old *term.Term) bool {
	list := now.Kid(0)
	if now.Op != term.OpNot || list.Op != term.OpList || !l.same(old.Kid(0), list) {
		return false
	}
	return old.Op == term.OpHolds && old.Text == term.Empty || old.Op == term.OpEqual && old.Kids[1].Op == term.OpList && len(old.Kids[1].Kids) == 0
}
