package suite

import (
	"cmp"
	"slices"
	"strings"

	"lattice/judge/lang/suite/term"
)

// This file follows the functions that projects put around describe and it.

// rest gathers the arguments that a wrapper may edit before it passes them on.
func (m *machine) rest(arguments []*term.Term) *term.Term {
	list := term.Make(term.OpList, arguments...)
	m.rests[list] = true
	return list
}

// argumentAt gives the place that a key picks in such a list.
func (m *machine) argumentAt(list, key *term.Term) (int, bool) {
	i, isNumber := Numeric(key)
	return int(i), isNumber && m.rests[list] && !m.altered[list] && i >= 0 && i < float64(len(list.Kids))
}

// gained finds a member that a function was given, or returns nil.
func (m *machine) gained(function *term.Term, name string) *term.Term {
	for seen := map[*term.Term]bool{}; !seen[function]; {
		seen[function] = true
		for _, source := range slices.Backward(m.extended[function]) {
			if source.Op == term.OpFunc {
				function = source
				break
			} else if source.Op != term.OpRecord {
				return member(source, name)
			} else if value := source.Field(name); value != nil {
				return value
			}
		}
	}
	return nil
}

// isLibrary reports whether a field only passes on a library's name, as in {describe, expect}.
func (m *machine) isLibrary(value *term.Term, field string) bool {
	return value.Op == term.OpName && value.Text == field && value.Origin != Own && !m.isProject(value)
}

// callEither follows both functions that a condition chooses between.
func (m *machine) callEither(choice *term.Term, arguments []*term.Term, at *term.Term) *term.Term {
	condition, results := choice.Kids[0], []*term.Term{choice.Kids[0]}
	for i, unless := range []*term.Term{negate(condition), condition} {
		m.guarded(unless, func() {
			result := m.call(choice.Kids[1+i], slices.Clone(arguments), at)
			if result.Op == term.OpAssert {
				m.perform(result)
			}
			results = append(results, result)
		})
	}
	return fold(term.Make(term.OpChoice, results...))
}

// labelDepth is how far a name is taken apart.
const labelDepth = 4

// unshown stands in a name for a part that the source does not show.
const unshown = "…"

// label works out a test's name from the parts that a wrapper joins. It is empty if none is known.
func label(t *term.Term, depth int) string {
	const longest = 1 << 10
	switch {
	case t.Op == term.OpLiteral || depth == 0:
	case t.Op == term.OpSelect && t.Kids[0].Op == term.OpRecord && t.Kids[0].Field(t.Text) != nil:
		return label(t.Kids[0].Field(t.Text), depth-1)
	case t.Op == term.OpJoin || t.Op == term.OpOther && t.Text == "+":
		var name strings.Builder
		for _, part := range t.Kids[:min(len(t.Kids), maxCalls)] {
			name.WriteString(cmp.Or(label(part, depth-1), unshown))
		}
		if text := name.String(); len(text) <= longest && len(t.Kids) <= maxCalls && strings.Trim(text, unshown) != "" {
			return text
		}
	}
	return t.Plain()
}

// isUnshown reports whether the source leaves some of a name open.
func isUnshown(name string) bool { return name == "" || strings.Contains(name, unshown) }
