package spec

import (
	"strings"

	"lattice/judge/lazy"
)

// label is the id that opens a line or cell.
type label struct {
	// id is empty when what is written is not AC-<n>.
	id      string
	written string
	// several is true when more ids follow, as in "AC-1 and AC-2".
	several bool
	// foreign is true for an id that does not start with AC.
	foreign bool
	// rest is what follows the id.
	rest rich
}

var (
	// A label may follow a checkbox, an outline number, marks and symbols.
	labelPattern = lazy.Regexp(`(?i)^(?:\[x\]|\d+(?:\.\d+)*[.)、 ]|(\[\pL[\pL ,]*\])|[^\pL\pN])*?` +
		`(AC(?: ?[-_#—] ?| )?\d[a-z\d]*(?:[-._][a-z]*\d[a-z\d]*)*|AC[-_.:][-._a-z]*\d[-._a-z\d]*|AC-[{<]?[a-z?]*[}>]?$)`)
	plainID = lazy.Regexp(`(?i)^AC[-_#— ]*(\d{1,9})$`)
	moreIDs = lazy.Regexp(`(?i)^[\x00 ]*(?:(?:[-,/&+~…、和与到至]|\.\.+|and|or|to|through)[\x00 ]*AC[-_ ]?\d|(?:[/~]|\.\.+)\d)`)
)

func readLabel(text rich) (label, bool) {
	folded := Fold(string(text))
	match := labelPattern().FindStringSubmatch(folded)
	if match == nil {
		return label{}, false
	}
	rest := folded[len(match[0]):]
	l := label{written: match[2], several: moreIDs().MatchString(rest), rest: text.end(unfold(string(text), rest))}
	// Drop what closes the id's own markup, and move a leading mark behind it.
	l.rest = rich(match[1] + strings.TrimLeft(strings.TrimPrefix(string(l.rest), codeMark+codeMark), "*~])】）"))
	if number := plainID().FindStringSubmatch(l.written); number != nil {
		n, _ := readNumber(number[1], 0)
		l.id = criterionID(n)
	}
	return l, true
}

// separated reports whether punctuation sets the id apart from what follows,
// which tells "AC-1: pays" from "AC-1 is the main one".
func (l label) separated() bool {
	rest := Fold(l.rest.plain())
	return rest == "" || strings.IndexAny(rest, ":-—([.") == 0
}
