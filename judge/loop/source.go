package loop

import (
	"errors"
	"slices"

	"lattice/judge/evidence"
	"lattice/judge/manifest"
	"lattice/judge/workspace"
)

// CategoriesInvalid is the rule of a fault in the file of categories.
const CategoriesInvalid = "categories-invalid"

// Trees are the commits that a file of categories is looked for in.
type Trees struct{ Base, MergeBase, Head *workspace.Tree }

// LoadCategories returns the base's categories, and a finding for each fault in
// them or in the change's edit. Only a fault that the change brings is its failure.
func LoadCategories(trees Trees, rules *manifest.Manifest) (Categories, []evidence.Finding, error) {
	base, err := readCategories(trees.Base, rules)
	if err != nil {
		return Categories{}, nil, err
	}
	file := categoriesPath(trees.Head, rules)
	if trees.Head.ID(file) == trees.MergeBase.ID(file) {
		return base.Categories, base.findings(base.faults), nil
	}
	head, err := readCategories(trees.Head, rules)
	if err != nil {
		return Categories{}, nil, err
	}
	before, err := readCategories(trees.MergeBase, rules)
	return base.Categories, head.findings(before.faults), err
}

func categoriesPath(tree *workspace.Tree, rules *manifest.Manifest) string {
	if tree.ID(rules.CategoriesFile) != "" {
		return rules.CategoriesFile
	}
	return manifest.DefaultCategoriesFile
}

// reading is the file of categories in one commit.
type reading struct {
	Categories
	path   string
	faults []Fault
}

func readCategories(tree *workspace.Tree, rules *manifest.Manifest) (reading, error) {
	r := reading{path: categoriesPath(tree, rules)}
	if tree.ID(r.path) == "" {
		return r, nil
	}
	content, err := tree.Read(r.path)
	if errors.Is(err, workspace.ErrTooLarge) {
		r.faults = []Fault{{Cause: err.Error()}}
		return r, nil
	}
	r.Categories, r.faults = ParseCategories(content)
	return r, err
}

func (r reading) findings(inherited []Fault) []evidence.Finding {
	var findings []evidence.Finding
	for _, fault := range r.faults {
		finding := evidence.Finding{
			Rule: CategoriesInvalid, Severity: evidence.Failure, Place: evidence.Place{File: r.path, Line: fault.Line},
			Message: "The failure categories are invalid: " + fault.Cause, Next: "Correct it: once merged, the whole file would be set aside.",
		}
		if slices.ContainsFunc(inherited, func(old Fault) bool { return old.Cause == fault.Cause }) {
			finding.Severity, finding.Next = evidence.Advice, "Correct it on the base branch. Until then the default categories apply."
		}
		findings = append(findings, finding)
	}
	return findings
}
