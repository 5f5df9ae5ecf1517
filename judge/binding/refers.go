package binding

import (
	"path"
	"slices"
	"strings"

	"lattice/judge/spec"
)

// Refers reports whether a name, as in "Spec: name", means a spec: by its file,
// its folder or one of its own names.
func Refers(name, file string, names ...string) bool {
	name = path.Clean(name)
	return slices.ContainsFunc(names, func(own string) bool { return strings.EqualFold(name, own) }) ||
		name == file || name == path.Dir(file) && spec.OwnsFolder(file) || name == spec.Locate(file).Proposal || strings.HasSuffix(name, "/"+file)
}
