package promise

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/contract/compare"
	"lattice/judge/lazy"
	"lattice/judge/spec"
)

// Rival is a promise of another spec that cannot stand beside one of ours, and is not known to be older.
type Rival struct {
	Set  *Set
	Term contract.Term
	// Later is false when nothing says which of the two came first.
	Later bool
}

// Rivals lists what, among some sets, supersedes a term of this one or may do so.
func (s *Set) Rivals(term contract.Term, among []*Set) []Rival {
	var rivals []Rival
	id, tableID := term.ID(), contract.Term{Part: contract.OfTable, Table: term.Table}.ID()
	for _, other := range among {
		if other == s {
			continue
		}
		theirs, mentioned := other.byID[id]
		gone := term
		gone.Gone, gone.Place = !term.Gone, other.place(other.Spec.Fields["supersedes"].Line)
		if other.supersedes(s) {
			if !mentioned {
				theirs = gone
			}
			if !mentioned || !compare.Implies(theirs, term) {
				rivals = append(rivals, Rival{other, theirs, true})
			}
			continue
		}
		// cause is the statement whose age counts.
		cause := theirs
		if !mentioned && !term.Gone && other.redefines(tableID, term) {
			cause = other.byID[tableID]
			theirs, theirs.Place, mentioned = gone, cause.Place, true
		}
		if !mentioned || !compare.Conflict(theirs, term) || s.supersedes(other) {
			continue
		}
		if order := cmp.Or(cmp.Compare(other.age(cause), s.age(term)), compareDates(other.Spec, s.Spec)); order >= 0 {
			rivals = append(rivals, Rival{other, theirs, order > 0})
		}
	}
	return rivals
}

// redefines reports whether the set drops or rewrites the table that a term is in, or drops a column of its key.
func (s *Set) redefines(tableID string, term contract.Term) bool {
	table, ok := s.byID[tableID]
	switch {
	case !ok:
		return false
	case table.Gone:
		return true
	case slices.ContainsFunc(term.Key, func(column string) bool {
		found, _ := s.Find(contract.Term{Part: contract.OfColumn, Table: term.Table, Column: contract.Column{Name: column}})
		return found.Gone
	}):
		return true
	default:
		return term.Part != contract.OfRow && slices.ContainsFunc(s.Tables, func(t contract.Table) bool { return t.Name == table.Table && !t.Partial })
	}
}

// supersedes reads the front matter's list of the specs that this one replaces.
func (s *Set) supersedes(other *Set) bool {
	list := s.Spec.Fields["supersedes"].Text
	return list != "" && slices.ContainsFunc(spec.Paths(list), func(name string) bool {
		return strings.EqualFold(name, other.Spec.ID) || name == other.Spec.Path || name == path.Dir(other.Spec.Path)
	})
}

// The ages of a term, from the oldest.
const (
	builtOnBase = iota
	openOnBase
	written
)

func (s *Set) age(term contract.Term) int {
	switch {
	case !s.Former.Implies(term):
		return written
	case s.Former.Spec.Status.Built():
		return builtOnBase
	default:
		return openOnBase
	}
}

// compareDates is 0 unless both specs say when they were created.
func compareDates(a, b *spec.Spec) int {
	first, second := a.Fields["created_at"].Text, b.Fields["created_at"].Text
	if !isoDate().MatchString(first) || !isoDate().MatchString(second) {
		return 0
	}
	return strings.Compare(first, second)
}

var isoDate = lazy.Regexp(`^\d{4}-\d\d-\d\d`)
