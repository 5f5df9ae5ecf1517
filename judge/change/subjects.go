package change

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/evidence"
	"lattice/judge/workspace"
)

// maxSubjects bounds what is stored of a change that rewrites everything.
const maxSubjects = 500

// Subjects lists the specs that the change edits or builds, and the routes and
// tables whose definitions it adds, alters or removes, in the code or in a spec.
func (c *Change) Subjects() ([]evidence.Subject, error) {
	found := map[evidence.Subject]bool{}
	for _, s := range c.Specs {
		if s.Owed && !s.WasBuilt() || c.Head.ID(s.Path) != c.MergeBase.ID(s.Path) {
			found[evidence.Subject{Kind: evidence.SubjectSpec, Name: s.ID}] = true
		}
	}
	if len(c.Specs) > 0 {
		book, err := c.Promises()
		if err != nil {
			return nil, err
		}
		for _, set := range book.Head {
			var former []contract.Term
			if set.Former != nil {
				former = set.Former.Promises()
			}
			addDiffering(found, former, set.Promises())
		}
	}
	if slices.ContainsFunc(c.Files, func(file File) bool { return file.Production || mayDefineTables(file.Path) }) {
		terms := func(tree *workspace.Tree) []contract.Term {
			return c.facts(tree, contract.Routes, contract.Tables).Terms()
		}
		addDiffering(found, terms(c.MergeBase), terms(c.Head))
	}
	subjects := slices.SortedFunc(maps.Keys(found), func(a, b evidence.Subject) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	return subjects[:min(len(subjects), maxSubjects)], nil
}

func mayDefineTables(file string) bool {
	return slices.Contains([]string{".sql", ".prisma"}, strings.ToLower(path.Ext(file))) || strings.Contains(file, "migrat")
}

// addDiffering adds the subjects of the terms that only one side has.
func addDiffering(found map[evidence.Subject]bool, before, after []contract.Term) {
	type statement struct {
		evidence.Subject
		text string
	}
	sides := map[statement]int{}
	for side, terms := range [][]contract.Term{before, after} {
		for _, term := range terms {
			switch term.Kind() { //nolint:exhaustive // Error codes and seed rows are no subjects.
			case contract.Routes:
				name := term.Route.Method + " " + contract.ReadPath(term.Route.Path).String()
				sides[statement{Subject: evidence.Subject{Kind: evidence.SubjectRoute, Name: name}}] |= 1 << side
			case contract.Tables:
				sides[statement{evidence.Subject{Kind: evidence.SubjectTable, Name: strings.ToLower(term.Table)}, term.String()}] |= 1 << side
			}
		}
	}
	for said, on := range sides {
		if on != 0b11 {
			found[said.Subject] = true
		}
	}
}
