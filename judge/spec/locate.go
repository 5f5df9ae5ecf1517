package spec

import (
	"path"
	"slices"
	"strings"
)

// Location is what a file's path says of a spec in it.
type Location struct {
	ID string
	// Capability is the path of the current OpenSpec spec that the file is, or
	// that it proposes to change.
	Capability string
	// Proposal is the folder of the OpenSpec change that the file belongs to.
	Proposal string
}

// OwnsFolder reports whether a spec in this file would be named after its folder.
func OwnsFolder(file string) bool {
	return slices.Contains([]string{"spec", "requirements", "bugfix"}, strings.ToLower(fileStem(file)))
}

func fileStem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// Locate reads a path with slashes.
func Locate(file string) Location {
	dir := path.Dir(file)
	if !OwnsFolder(file) || dir == "." {
		return Location{ID: fileStem(file)}
	}
	if root, rest, ok := strings.Cut("/"+dir, "/openspec/"); ok {
		current := func(capability string) string {
			return path.Join("."+root, "openspec/specs", capability, path.Base(file))
		}
		if capability, ok := strings.CutPrefix(rest, "specs/"); ok {
			return Location{ID: capability, Capability: current(capability)}
		}
		if proposal, capability, ok := strings.Cut(rest, "/specs/"); ok && strings.HasPrefix(proposal, "changes/") {
			return Location{ID: path.Base(proposal) + "/" + capability, Capability: current(capability), Proposal: path.Join("."+root, "openspec", proposal)}
		}
	}
	return Location{ID: path.Base(dir)}
}
