package rules

import (
	"lattice/judge/manifest"
	"lattice/judge/workspace"
)

// Identity changes when a commit's rules do: its manifest, its failure
// categories, or a script that the manifest names. Names is as for manifest.Parse.
func Identity(tree *workspace.Tree, names []string) (string, error) {
	found, err := read(tree, names)
	if found.manifest == nil {
		return tree.ID(manifest.Path), err
	}
	content, err := contentOf(tree, found.manifest)
	return content + " " + tree.ID(found.manifest.CategoriesFile) + " " + tree.ID(manifest.DefaultCategoriesFile), err
}
