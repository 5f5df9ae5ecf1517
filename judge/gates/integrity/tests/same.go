package tests

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"lattice/judge/lang/suite"
	"lattice/judge/lang/suite/term"
)

// likeness compares a value of the base with one of the head, allowing for the change to the API.
type likeness struct {
	*api
	known map[pairing]bool
	// awaitsFailure is true while the check in hand expects something to fail.
	awaitsFailure bool
	// spent counts comparisons. Past maxComparisons only equal terms are alike.
	spent int
	// movedFrom holds the path that each new path of members stands for, so that they stay one to one.
	movedFrom map[string]string
	// paths are those of the base, and relocated the ones that a temporary folder has replaced.
	paths     []string
	relocated map[string]bool
}

type pairing struct {
	old, now      uint64
	awaitsFailure bool
}

const maxComparisons = 5_000_000

func (l *likeness) same(old, now *term.Term) bool {
	if old.Is(now) || (old.Op == term.OpName || old.Op == term.OpSelect) && isCurrentName(old, now) {
		return true
	}
	isResult := old.Text == suite.Result || now.Text == suite.Result
	if l.spent++; l.spent > maxComparisons {
		return false
	}
	if !isResult && (old.Op != now.Op || old.Op == term.OpLiteral) {
		return l.reformed(old, now)
	}
	key := pairing{old.Sum, now.Sum, l.awaitsFailure}
	alike, known := l.known[key]
	if !known {
		alike = isResult && l.sameResult(old, now) || old.Op == now.Op && l.compare(old, now)
		l.known[key] = alike
	}
	return alike
}

func (l *likeness) sameName(old, now string) bool { return old == now || l.renames(old, now) }

func (l *likeness) all(old, now []*term.Term) bool { return slices.EqualFunc(old, now, l.same) }

func (l *likeness) compare(old, now *term.Term) bool {
	switch old.Op {
	case term.OpName:
		// A second declaration of a name, in another module, is not the code that was tested.
		redirected := old.Origin != now.Origin && old.Text == now.Text && (l.gained(now.Text) || now.Origin == suite.Own && l.head.production[now.Text] >= l.base.production[now.Text])
		return !redirected && l.sameName(old.Text, now.Text)
	case term.OpImport:
		return l.movesFiles || moduleName(old.Origin) == moduleName(now.Origin)
	case term.OpSelect:
		return l.all(old.Kids, now.Kids) && l.sameName(old.Text, now.Text) || l.moved(old, now)
	case term.OpCall:
		return l.same(old.Kids[0], now.Kids[0]) && (l.sameArguments(old, now) || l.threaded(old, now))
	case term.OpRecord:
		return l.sameFields(old.Kids, now.Kids) && (l.sameName(old.Text, now.Text) || old.Text == "unnamed")
	case term.OpEqual:
		return old.Text == now.Text && l.sameOperands(old, now)
	case term.OpMock:
		return len(now.Kids) > 0 && l.all(old.Kids[min(1, len(old.Kids)):], now.Kids[1:]) &&
			(l.sameName(old.Kid(0).Plain(), now.Kid(0).Plain()) || l.movesFiles && strings.Contains(now.Kid(0).Plain(), "/"))
	case term.OpOther:
		if old.Text == suite.Rows && now.Text == suite.Rows && len(old.Kid(0).Kids) > 0 && old.Kid(0).Op == term.OpList {
			return every(old.Kid(0).Kids, now.Kid(0).Kids, l.same)
		}
	}
	return old.Text == now.Text && l.all(old.Kids, now.Kids)
}

// every reports whether each of some values is matched by one of the others.
func every[T any](values, others []T, matches func(value, other T) bool) bool {
	return !slices.ContainsFunc(values, func(value T) bool {
		return !slices.ContainsFunc(others, func(other T) bool { return matches(value, other) })
	})
}

func moduleName(module string) string {
	name := path.Base(strings.TrimSuffix(strings.TrimPrefix(module, "node:"), "/index"))
	if strings.HasPrefix(module, "./") {
		return strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

func (l *likeness) sameOperands(old, now *term.Term) bool {
	return l.all(old.Kids, now.Kids) || l.same(old.Kid(0), now.Kid(1)) && l.same(old.Kid(1), now.Kid(0))
}

// sameResult allows a result to change its place when the function gained or lost one.
func (l *likeness) sameResult(old, now *term.Term) bool {
	call := func(t *term.Term) *term.Term {
		if t.Text == suite.Result {
			return t.Kid(0)
		}
		return t
	}
	old, now = call(old), call(now)
	before, after := l.resigned(old.Callee(), now.Callee())
	return len(before) > 0 && len(after) > 0 && before[0].results != after[0].results && l.same(old, now)
}

func isNamed(t *term.Term) bool { return t.Op == term.OpPair && t.Kids[0].Op == term.OpLiteral }

// isSet reports whether a field has more than the zero value that it would have if left out.
func isSet(pair *term.Term) bool {
	truth, known := suite.Truth(pair.Kid(1))
	return truth || !known
}

// sameFields compares named values in any order, and allows those that production code gained or lost.
func (l *likeness) sameFields(old, now []*term.Term) bool {
	unnamed := func(terms []*term.Term) []*term.Term { return slices.DeleteFunc(slices.Clone(terms), isNamed) }
	if !l.all(unnamed(old), unnamed(now)) {
		return false
	}
	fields := map[string]*term.Term{}
	for _, pair := range now {
		if isNamed(pair) {
			fields[pair.Kids[0].Plain()] = pair.Kids[1]
		}
	}
	for _, pair := range old {
		if !isNamed(pair) {
			continue
		}
		name := pair.Kids[0].Plain()
		if fields[name] == nil && l.drops(name) {
			// With as many fields as before it was renamed, and must keep its value. So must one
			// of the tests' own, whose number of fields is the author's to choose.
			renamed := len(old) == len(now) || l.base.production[name] == 0 && l.lost(name) && isSet(pair) &&
				slices.ContainsFunc(now, func(other *term.Term) bool { return isSet(other) && l.gained(other.Kid(0).Plain()) })
			if renamed && !slices.ContainsFunc(now, func(other *term.Term) bool { return l.same(pair.Kids[1], other.Kid(1)) }) {
				return false
			}
			continue
		}
		if fields[name] == nil || !l.same(pair.Kids[1], fields[name]) {
			return false
		}
		delete(fields, name)
	}
	for name := range fields {
		if !l.introduces(name) {
			return false
		}
	}
	return true
}

// threaded reports whether two calls differ only in the parameters that their callee gained or lost.
func (l *likeness) threaded(old, now *term.Term) bool {
	before, after := l.resigned(old.Callee(), now.Callee())
	return slices.ContainsFunc(before, func(was signature) bool {
		return slices.ContainsFunc(after, func(is signature) bool {
			// A parameter that was only renamed keeps its argument.
			names := slices.Clone(is.names)
			for i, name := range names[:min(len(names), len(was.names))] {
				if !slices.Contains(was.names, name) && !slices.Contains(is.names, was.names[i]) {
					names[i] = was.names[i]
				}
			}
			given, passed := arguments(old, was.names, was.names), arguments(now, is.names, names)
			for name, value := range given {
				dropped := slices.Contains(was.names, name) && !slices.Contains(names, name)
				if !dropped && (passed[name] == nil || !l.same(value, passed[name])) {
					return false
				}
			}
			for name := range passed {
				if given[name] == nil && (slices.Contains(was.names, name) || !slices.Contains(names, name)) {
					return false
				}
			}
			return true
		})
	})
}

// arguments gives a call's arguments by the labels of their parameters.
func arguments(call *term.Term, parameters, labels []string) map[string]*term.Term {
	byLabel := map[string]*term.Term{}
	for i, argument := range call.Kids[1:] {
		label := strconv.Itoa(i - len(parameters))
		if isNamed(argument) {
			label, argument = argument.Kids[0].Plain(), argument.Kids[1]
			i = slices.Index(parameters, label)
		}
		if i >= 0 && i < len(labels) {
			label = labels[i]
		}
		byLabel[label] = argument
	}
	return byLabel
}
