package promise

import (
	"cmp"
	"slices"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/contract/sqlfacts"
	"lattice/judge/lazy"
	"lattice/judge/spec"
)

// Aside is what has the form of a contract, and binds nothing for where it stands.
type Aside struct {
	// Cause is the heading, sentence or marked line that sets the terms aside.
	Cause string
	contract.Place
	// Doubtful means that it may well be meant as a contract: a table or a schema under a heading such as Examples.
	Doubtful bool
	Terms    []contract.Term
}

var subjectTitle = lazy.Regexp(`\b(third party|upstream|downstream|outbound|external|dependencies|pages|screens|navigation|context|background)\b|第三方|上游|下游|外部|页面|背景`)

// MayBeSubject reports whether the cause could name what the spec builds, as "Third-party login" does.
func (a Aside) MayBeSubject() bool { return subjectTitle().MatchString(spec.Words(a.Cause)) }

// Asides lists the routes, tables and error codes that the spec only mentions.
func (s *Set) Asides() []Aside {
	var asides []Aside
	type key struct {
		contract.Place
		doubtful bool
	}
	index := map[key]int{}
	for _, page := range s.pages {
		described := map[*spec.CodeBlock]bool{}
		for _, l := range page {
			if l.setting.doubtful {
				_, described[l.block] = l.description()
			}
		}
		for _, term := range s.mentioned(page) {
			l := lineAt(page, term.Line)
			if _, promised := s.Find(term); promised || !l.isAside() && !l.listsOthers() {
				continue
			}
			term.Route.Relative = l.file != s.Spec.Path
			cause, doubtful := l.setting.cause, l.setting.doubtful && (described[l.block] || l.defines(term))
			if l.says(asideMark()) {
				cause, doubtful = spec.Passage{Text: l.written(), Line: l.Line.Line}, false
			} else if !l.setting.aside {
				cause = spec.Passage{Text: cmp.Or(strings.Join(l.Header, " | "), l.written()), Line: l.top}
			}
			at := key{contract.Place{File: l.file, Line: cause.Line}, doubtful}
			if _, known := index[at]; !known {
				index[at], asides = len(asides), append(asides, Aside{Cause: cause.Text, Place: at.Place, Doubtful: doubtful})
			}
			asides[index[at]].Terms = append(asides[index[at]].Terms, term)
		}
	}
	return asides
}

// mentioned reads a page as if nothing in it were aside.
func (s *Set) mentioned(page []line) []contract.Term {
	all := &Set{Spec: s.Spec}
	page = slices.Clone(page)
	for i, l := range page {
		// Each block stands alone, since one may undo another.
		if page[i].heard, page[i].setting.aside = true, false; l.isSQL() && l.isAside() && !l.setting.retired {
			schema := sqlfacts.Schema{Outline: true, SkipRows: true}
			schema.Apply(forward(l.block.Text), l.place())
			all.Tables = append(all.Tables, schema.Facts().Tables...)
		}
	}
	all.readRoutes(page)
	all.readErrorCodes(page)
	return all.Terms()
}

// lineAt returns the line with a number, or the code block that holds it.
func lineAt(page []line, number int) line {
	i, found := slices.BinarySearchFunc(page, number, func(l line, number int) int { return cmp.Compare(l.Line.Line, number) })
	if !found {
		i--
	}
	return page[max(i, 0)]
}

// defines tells the forms that define something from those that show it in use.
func (l line) defines(term contract.Term) bool {
	if term.Part != contract.OfRoute {
		return true
	}
	isPattern := slices.Contains(contract.ReadPath(term.Route.Path).Segments, contract.Parameter)
	isSample := concrete().MatchString(term.Route.Path) || sample().MatchString(term.Route.Path)
	return !isSample && (l.Cells != nil || l.block == nil && isPattern)
}
