package projects

import (
	"path"
	"slices"

	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
	"lattice/judge/manifest"
)

// Setups lists the default commands that fetch a project's dependencies, with
// paths from the repository's root.
func Setups(src lang.Source, rules *manifest.Manifest, project manifest.Project) []lang.Setup {
	if project.Name == "" {
		return catalog.Setups(src)
	}
	inner := nested(rules, project)
	setups := setupsIn(newView(src, project.Dir, func(file string) bool { return !anyHolds(inner, file) }))
	// What the folder does not install for itself comes from a folder above.
	borrow := func(dir, folder string) {
		above := setupsIn(newView(src, dir, func(file string) bool { return !anyHolds(nested(rules, manifest.Project{Dir: dir}), file) }))
		setups = append(setups, slices.DeleteFunc(above, func(s lang.Setup) bool { return s.Installs != path.Join(dir, folder) })...)
	}
	if root := NodeWorkspace(src, project.Dir); root != project.Dir && src.ID(path.Join(project.Dir, "package.json")) != "" {
		setups = slices.DeleteFunc(setups, func(s lang.Setup) bool { return s.Installs == path.Join(project.Dir, "node_modules") })
		borrow(root, "node_modules")
	}
	if slices.Contains(python.languages, project.Language) && !slices.ContainsFunc(setups, func(s lang.Setup) bool { return s.Bin != "" }) {
		borrow(".", ".venv")
	}
	return setups
}

func setupsIn(v *view) []lang.Setup {
	setups := catalog.Setups(v)
	for i := range setups {
		setup := &setups[i]
		setup.Script = manifest.Project{Dir: v.dir}.Within(setup.Script)
		for _, folder := range []*string{&setup.Installs, &setup.Bin} {
			if *folder != "" {
				*folder = path.Join(v.dir, *folder)
			}
		}
	}
	return setups
}
