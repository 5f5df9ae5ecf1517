package change

import (
	"fmt"
	"slices"
	"sync"

	"lattice/judge/contract"
	"lattice/judge/contract/compare"
	"lattice/judge/contract/promise"
	"lattice/judge/contract/provided"
	"lattice/judge/memo"
	"lattice/judge/spec"
	"lattice/judge/workspace"
)

// Promises reads the contracts of every spec, before and after the change.
func (c *Change) Promises() (*promise.Book, error) {
	formerly := map[string]string{}
	for _, file := range c.Files {
		formerly[file.Path] = file.OldPath
	}
	return promise.Open(promise.Input{
		Base: promise.Side{Source: c.MergeBase, Specs: c.BaseSpecs}, Head: promise.Side{Source: c.Head, Specs: c.HeadSpecs},
		OpenAPI: c.openAPI, Formerly: formerly,
	})
}

// findImplemented adds to why the open specs whose contracts the change starts to build.
func (c *Change) findImplemented(why map[string]string) error {
	isOpen := func(s *spec.Spec) bool { return why[s.Path] == "" && !s.Status.Built() && s.Status != spec.Deprecated }
	if !slices.ContainsFunc(c.HeadSpecs, isOpen) {
		return nil
	}
	book, err := c.Promises()
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(slices.Clone(book.Head), func(set *promise.Set) bool { return isOpen(set.Spec) })
	open := slices.DeleteFunc(book.Head, func(set *promise.Set) bool { return !isOpen(set.Spec) })
	base, head := c.Provides(promise.Kinds(open))
	for _, set := range open {
		for _, term := range set.Promises() {
			// What another spec asks for too is built for that one.
			if slices.ContainsFunc(others, func(other *promise.Set) bool { return other.Implies(term) }) {
				continue
			}
			if compare.Starts(term, base, head) {
				why[set.Spec.Path] = "implements its " + string(term.Part) + " " + term.Name()
				break
			}
		}
	}
	return nil
}

func (c *Change) facts(tree *workspace.Tree, kinds ...contract.Kind) contract.Facts {
	if len(kinds) == 0 {
		return contract.Facts{}
	}
	return memo.Value(c.repo.Memo, func() (contract.Facts, bool) {
		facts := provided.Read(c.Parser, tree, kinds...)
		// A file that git failed to give is a gap, which the next run may not have.
		return facts, !c.repo.ReadFailed()
	}, "facts", tree.Digest, fmt.Sprint(kinds))
}

// Provides returns the code's facts of some kinds, at the merge base and at the head. Each is read when first asked for.
func (c *Change) Provides(kinds []contract.Kind) (base, head func() *compare.Code) {
	var changed []string
	for _, file := range c.Files {
		changed = append(changed, file.Path)
	}
	read := func(tree *workspace.Tree) func() *compare.Code {
		return sync.OnceValue(func() *compare.Code {
			facts := c.facts(tree, kinds...)
			facts.Gaps = append(facts.Gaps, provided.Unread(tree, changed, kinds...)...)
			return compare.Index(facts)
		})
	}
	return read(c.MergeBase), read(c.Head)
}
