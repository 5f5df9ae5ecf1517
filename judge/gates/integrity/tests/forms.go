package tests

import (
	"slices"
	"strings"

	"lattice/judge/lang/suite/term"
)

// reformed reports whether a property became a method of the same name, or a method a property.
func (l *likeness) reformed(old, now *term.Term) bool {
	switch {
	case old.Op == term.OpSelect && isBareCall(now):
		return l.base.isOnly(old.Text, false) && l.head.isOnly(old.Text, true) && l.same(old, now.Kids[0])
	case now.Op == term.OpSelect && isBareCall(old):
		return l.base.isOnly(now.Text, true) && l.head.isOnly(now.Text, false) && l.same(old.Kids[0], now)
	}
	return false
}

func isBareCall(t *term.Term) bool { return t.Op == term.OpCall && len(t.Kids) == 1 }

// isOnly reports whether production code declares a name, and only as a method or only as a property.
func (s surface) isOnly(name string, method bool) bool {
	return s.production[name] > 0 && !slices.ContainsFunc(s.declarations[name], func(value *term.Term) bool { return isMethod(value) != method })
}

func isMethod(value *term.Term) bool {
	return value.Op == term.OpFunc && !strings.HasPrefix(value.Source, "get ") &&
		!slices.ContainsFunc(value.Kids[2:], func(decorator *term.Term) bool { return strings.HasSuffix(decorator.Callee(), "property") })
}

// longestPath is how many members of a path may have changed.
const longestPath = 3

// moved reports whether a member is reached by another path, as when cart.total becomes cart.summary.total.
func (l *likeness) moved(old, now *term.Term) bool {
	var from []string
	for was := old; was.Op == term.OpSelect && len(from) < longestPath; was = was.Kids[0] {
		from = slices.Insert(from, 0, was.Text)
		var to []string
		for is := now; is.Op == term.OpSelect && len(to) < longestPath; is = is.Kids[0] {
			to = slices.Insert(to, 0, is.Text)
			if len(from) != len(to) && l.replacesPath(from, to) && l.same(was.Kids[0], is.Kids[0]) && l.sameName(old.Text, now.Text) {
				before, after := strings.Join(from, "."), strings.Join(to, ".")
				if l.movedFrom[after] == "" {
					l.movedFrom[after] = before
				}
				return l.movedFrom[after] == before
			}
		}
	}
	return false
}

// replacesPath reports whether a class lost the start of one path and gained that of
// another, which leads through nothing that was there to be read before.
func (a *api) replacesPath(from, to []string) bool {
	if slices.ContainsFunc(to, func(name string) bool { return !slices.Contains(from, name) && !a.gained(name) }) {
		return false
	}
	for class, before := range a.base.members {
		if after := a.head.members[class]; before[from[0]] && !after[from[0]] && !before[to[0]] && after[to[0]] {
			return true
		}
	}
	return false
}
