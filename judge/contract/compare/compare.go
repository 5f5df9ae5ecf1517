// Package compare decides whether facts keep a promise. It reads nothing.
package compare

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"lattice/judge/contract"
)

// State is how a promise stands.
type State int

// The states of a promise.
const (
	Missing State = iota
	// Differs means that the thing is there, and is not as promised.
	Differs
	// Unknown means that what could not be read may keep the promise, or break it.
	Unknown
	// Unstated means that the code leaves the matter to the database.
	Unstated
	Kept
)

// Holds reports whether nothing speaks against the promise.
func (s State) Holds() bool { return s == Kept || s == Unstated }

// Present reports whether the code has the thing, in any form.
func (s State) Present() bool { return s == Kept || s == Differs }

// Result is what the code makes of one promise.
type Result struct {
	State State
	// Found is the code's version of the thing, when it has one.
	Found contract.Term
	// Gap is the cause of Unknown, and of Unstated when part of the table is out of sight.
	Gap contract.Gap
}

// Code is the facts of one commit, arranged for checking.
type Code struct {
	// terms holds the facts by part, without incidental constants.
	terms  map[contract.Part][]contract.Term
	routes routeIndex
	tables map[string][]contract.Table
	codes  codeIndex
	rows   map[string][]row
	gaps   []contract.Gap
}

// Index arranges what some code provides.
func Index(facts contract.Facts) *Code {
	c := &Code{
		terms: map[contract.Part][]contract.Term{}, tables: map[string][]contract.Table{}, gaps: facts.Gaps,
		routes: indexRoutes(facts.Routes), codes: indexCodes(facts.ErrorCodes), rows: indexRows(facts.Seeds),
	}
	for _, term := range facts.Terms() {
		if !term.Code.Incidental {
			c.terms[term.Part] = append(c.terms[term.Part], term)
		}
	}
	for _, table := range facts.Tables {
		c.tables[tableKey(table.Name)] = append(c.tables[tableKey(table.Name)], table)
	}
	return c
}

// Check compares one promise with the code. A promise that something is gone
// is checked for tables and columns only: a retired route may stay for a time.
func (c *Code) Check(promise contract.Term) Result {
	if promise.Gone {
		return c.checkGone(promise)
	}
	switch promise.Part {
	case contract.OfRoute:
		return c.checkRoute(promise.Route)
	case contract.OfErrorCode:
		return c.checkCode(promise.Code)
	case contract.OfRow:
		return c.checkRow(promise.Row)
	default:
		return c.checkTable(promise)
	}
}

// Starts reports whether a change begins to build what is promised, rightly
// or not. The base is asked for only if the head has the thing.
func Starts(promise contract.Term, base, head func() *Code) bool {
	now := head().Check(promise)
	if promise.Gone || !now.State.Present() || now.Found.Code.Incidental {
		return false
	}
	before := base().Check(promise).State
	return !before.Present() || before == Differs && now.State == Kept
}

// Blind reports whether the code shows nothing at all of a promise's sort,
// which is what an unknown framework looks like.
func (c *Code) Blind(promise contract.Term) bool {
	switch promise.Kind() {
	case contract.Tables:
		return len(c.tables) == 0
	case contract.Seeds:
		return len(c.rows[tableKey(promise.Table)]) == 0
	default:
		return len(c.terms[promise.Part]) == 0
	}
}

// Terms lists what the code provides of one part.
func (c *Code) Terms(part contract.Part) []contract.Term { return c.terms[part] }

// absent is Missing, unless a gap of the kind could hold the name.
func (c *Code) absent(kind contract.Kind, name string) Result {
	name = strings.ToLower(name)
	return c.absentUnless(func(gap contract.Gap) bool {
		return gap.Kind == kind && strings.HasPrefix(name, strings.ToLower(gap.Prefix)) && strings.HasSuffix(name, strings.ToLower(gap.Suffix))
	})
}

func (c *Code) absentUnless(explains func(contract.Gap) bool) Result {
	if i := slices.IndexFunc(c.gaps, explains); i >= 0 {
		return Result{State: Unknown, Gap: c.gaps[i]}
	}
	return Result{State: Missing}
}

// Nearest finds what a missing promise may have been meant as, among the
// terms for which free holds.
func (c *Code) Nearest(promise contract.Term, free func(contract.Term) bool) (contract.Term, bool) {
	wanted := spelling(promise)
	var nearest contract.Term
	least := len(wanted)/2 + 1
	for _, term := range c.terms[promise.Part] {
		if promise.Part != contract.OfTable && tableKey(term.Table) != tableKey(promise.Table) {
			continue
		}
		// A code promised by its number is compared by number.
		shown := term
		if promise.Code.Name == "" {
			shown.Code.Name = ""
		}
		candidate := spelling(shown)
		if max(len(candidate), len(wanted)) > maxSpelling {
			continue
		}
		distance := levenshtein.ComputeDistance(wanted, candidate)
		if promise.Part == contract.OfRoute && isMoved(promise.Route, term.Route) {
			distance = min(distance, len(wanted)/4)
		}
		if distance < least && free(term) {
			nearest, least = term, distance
		}
	}
	return nearest, nearest.Part != ""
}

// maxSpelling bounds the edit distance, which is quadratic.
const maxSpelling = 300

func spelling(term contract.Term) string {
	if term.Part == contract.OfColumn {
		return strings.ToLower(term.Column.Name)
	}
	return strings.TrimPrefix(term.ID(), string(term.Part)+" ")
}
