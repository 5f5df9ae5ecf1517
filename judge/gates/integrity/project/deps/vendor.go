package deps

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"lattice/judge/gates/integrity/project/config"
	"lattice/judge/lang"
)

// vendored maps each package of a vendor/modules.txt to its module's line.
func vendored(files *config.Files, list string) map[string]string {
	packages, current := map[string]string{}, ""
	for line := range strings.Lines(files.Text(list)) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "# ") {
			current = line[2:]
		} else if !strings.HasPrefix(line, "#") {
			packages[line] = current
		}
	}
	return packages
}

// HandEdits lists the changed files of vendored packages whose versions stayed the same.
func HandEdits(before, after *config.Files, changed []string) []Change {
	var found []Change
	was, now := map[string]map[string]string{}, map[string]map[string]string{}
	for _, file := range changed {
		release, listing := "", ""
		if root, inside, isVendored := strings.Cut("/"+file, "/vendor/"); isVendored {
			if listing = path.Join(".", root, "vendor/modules.txt"); was[listing] == nil {
				was[listing], now[listing] = vendored(before, listing), vendored(after, listing)
			}
			// A module that is replaced by a folder is copied afresh whenever that changes.
			if module := was[listing][path.Dir(inside)]; module == now[listing][path.Dir(inside)] && !strings.Contains(module, "=> .") {
				release = module
			}
		} else if folders := strings.Split(file, "node_modules/"); len(folders) > 1 {
			inside := strings.Split(folders[len(folders)-1], "/")
			name := path.Join(inside[:min(len(inside), 1+strings.Count(inside[0], "@"))]...)
			listing = strings.Join(append(slices.Clip(folders[:len(folders)-1]), name+"/package.json"), "node_modules/")
			if version := before.Value(listing).Get("version").String(); version != "" && version == after.Value(listing).Get("version").String() && !lang.InTestFolder(folders[0]) {
				release = name + " " + version
			}
		}
		if release != "" && !lang.Under(file, "testdata") {
			found = append(found, Change{listing, config.Difference{Key: file, Before: "as in " + release, After: "edited to " + cmp.Or(after.ID(file), "nothing")}})
		}
	}
	return found
}
