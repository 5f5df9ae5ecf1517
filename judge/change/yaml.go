package change

import (
	"cmp"
	"slices"
	"strings"

	"lattice/judge/binding"
	"lattice/judge/contract/interfaces"
	"lattice/judge/workspace"
)

// YAMLSpec is a YAML spec before and after the change. Its criteria are not read.
type YAMLSpec struct {
	// Base or Head is nil when the spec is not on that side.
	Base, Head *interfaces.Spec
	// Why completes the sentence "this pull request ...". It is empty for a spec that is not the change's.
	Why string
	// Partial means that a Criteria: line leaves some of it for later.
	Partial bool
}

func (c *Change) readYAMLSpecs(dir string, said statements) {
	list := func(tree *workspace.Tree) []string {
		return slices.DeleteFunc(slices.Clone(tree.Under(dir)), func(file string) bool { return !interfaces.IsYAML(file) })
	}
	files := slices.Concat(list(c.Head), list(c.MergeBase))
	for _, reference := range said.specs {
		if file, ok := c.fileOf(reference); ok {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	for _, file := range slices.Compact(files) {
		s := &YAMLSpec{Base: interfaces.ReadYAML(c.MergeBase, file), Head: interfaces.ReadYAML(c.Head, file)}
		s.Partial = len(said.criteria.Criteria)+len(said.criteria.Unreadable) > 0
		if c.Head.ID(file) != c.MergeBase.ID(file) {
			s.Why = "changes it"
		}
		if s.Base != nil || s.Head != nil {
			c.YAML = append(c.YAML, s)
		}
	}
}

// nameYAML makes the YAML specs that a reference means the change's, and reports whether there are any.
func (c *Change) nameYAML(reference Reference) bool {
	found := false
	for _, s := range c.YAML {
		if s.Head != nil && (strings.EqualFold(reference.Name, s.Head.ID) || binding.Refers(reference.Name, s.Head.Stem(), s.Head.Path)) {
			s.Why, found = cmp.Or(s.Why, "names it in "+string(reference.Source)), true
		}
	}
	return found
}

// HasYAMLSpec reports whether the change alters or names a YAML spec.
func (c *Change) HasYAMLSpec() bool {
	return slices.ContainsFunc(c.YAML, func(s *YAMLSpec) bool { return s.Why != "" })
}
