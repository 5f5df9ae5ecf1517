package change

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/contract/provided"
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
	if kinds := c.kindsAtStake(); len(kinds) > 0 {
		addDiffering(found, c.facts(c.MergeBase, kinds...).Terms(), c.facts(c.Head, kinds...).Terms())
	}
	subjects := slices.SortedFunc(maps.Keys(found), func(a, b evidence.Subject) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	return subjects[:min(len(subjects), maxSubjects)], nil
}

// kindsAtStake asks the changed files alone what they define, which spares most changes a reading of all the code.
func (c *Change) kindsAtStake() []contract.Kind {
	stake := map[contract.Kind]bool{}
	changed := map[string]bool{}
	for _, file := range c.Files {
		changed[file.Path], changed[file.OldPath] = true, true
		// A migration may only alter a table that other files define.
		stake[contract.Tables] = stake[contract.Tables] || path.Ext(file.Path) == ".sql" || strings.Contains(file.Path, "migrat")
	}
	for _, tree := range []*workspace.Tree{c.MergeBase, c.Head} {
		paths := slices.DeleteFunc(slices.Clone(tree.Paths()), func(file string) bool { return !changed[file] })
		facts := provided.Read(c.Parser, someFiles{tree, paths}, contract.Routes, contract.Tables)
		for _, term := range facts.Terms() {
			stake[term.Kind()] = true
		}
		for _, gap := range facts.Gaps {
			stake[gap.Kind] = true
		}
	}
	return slices.DeleteFunc([]contract.Kind{contract.Routes, contract.Tables}, func(kind contract.Kind) bool { return !stake[kind] })
}

// someFiles lists only some files of a commit. What they import can still be read.
type someFiles struct {
	*workspace.Tree
	paths []string
}

func (s someFiles) Paths() []string { return s.paths }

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
