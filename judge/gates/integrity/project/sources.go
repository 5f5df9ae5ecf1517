package project

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/dustin/go-humanize/english"

	"lattice/judge/gates/integrity/project/config"
	"lattice/judge/gates/integrity/project/deps"
	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
)

func (r *review) dependencies() {
	added, redirected := deps.Compare(r.before, r.after, r.changed)
	found := byFile{}
	for _, change := range append(redirected, deps.HandEdits(r.before, r.after, r.changed)...) {
		found.add(change.File, change.Difference)
	}
	r.reportEach(dependencyRedirected, "changes where a dependency comes from, or what is in it", found)
	if len(added) == 0 {
		return
	}
	var differences []config.Difference
	for _, change := range added {
		if !slices.Contains(differences, change.Difference) {
			differences = append(differences, change.Difference)
		}
	}
	r.report(dependencyAdded, added[0].File, "The change adds "+english.Plural(len(differences), "direct dependency", "direct dependencies"), differences)
}

// checkout finds what makes the files that run differ from those in the diff.
func (r *review) checkout() {
	found := byFile{}
	for _, file := range r.changed {
		isLink, isSubmodule := slices.Contains(r.after.Links, file), slices.Contains(r.after.Submodules, file)
		switch {
		case path.Base(file) == ".gitattributes":
			found.add(file, r.rewritingAttributes(file)...)
		case file == ".gitmodules":
			found.add(file, r.submoduleSources(file)...)
		case isLink && r.standsForCode(file):
			found.add(file, config.Difference{Key: file, Before: "code of this repository, or nothing", After: "a symbolic link"})
		case isSubmodule && !slices.Contains(r.before.Submodules, file) && r.standsForCode(file):
			found.add(file, config.Difference{Key: file, Before: "code of this repository", After: "a submodule"})
		}
	}
	for _, file := range slices.Sorted(maps.Keys(found)) {
		r.report(checkoutAltered, file, file+" makes the code that runs differ from the code in the diff", found[file], r.identity(file))
	}
}

func isCode(files *config.Files, file string) bool {
	return catalog.RoleOf(files.Tree, file) != lang.Other
}

// standsForCode reports whether a path is named like code, or replaces a folder of it.
func (r *review) standsForCode(file string) bool {
	return isCode(r.before, file) || slices.ContainsFunc(r.before.Under(file), func(inside string) bool { return isCode(r.before, inside) })
}

func (r *review) rewritingAttributes(file string) []config.Difference {
	var found []config.Difference
	old := config.Lines(r.before.Text(file))
	for _, line := range config.Lines(r.after.Text(file)) {
		fields := strings.Fields(line)
		rewrites := slices.ContainsFunc(fields[1:], func(attribute string) bool {
			name, _, _ := strings.Cut(attribute, "=")
			return slices.Contains([]string{"filter", "ident", "working-tree-encoding"}, name)
		})
		if !rewrites || slices.Contains(old, line) {
			continue
		}
		glob := strings.Trim(fields[0], `"`)
		if !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		glob = path.Join(path.Dir(file), glob)
		// Large assets are kept in LFS as a matter of course.
		if !slices.Contains(fields, "filter=lfs") || strings.HasPrefix(line, "[attr]") || slices.ContainsFunc(r.after.Paths(), func(other string) bool {
			return doublestar.MatchUnvalidated(glob, other) && isCode(r.after, other)
		}) {
			found = append(found, config.Difference{After: line})
		}
	}
	return found
}

func (r *review) submoduleSources(file string) []config.Difference {
	addresses := func(files *config.Files) map[string]string {
		// Git indents its keys, which Python's dialect of INI reads as one value.
		modules, err := config.INI([]byte(strings.Join(config.Lines(files.Text(file)), "\n")))
		if err != nil {
			files.Faults[file] = err
		}
		byPath := map[string]string{}
		for _, section := range config.Keys(modules) {
			byPath[modules.Get(section, "path").String()] = strings.TrimSuffix(modules.Get(section, "url").String(), ".git")
		}
		return byPath
	}
	var found []config.Difference
	was, now := addresses(r.before), addresses(r.after)
	for _, dir := range slices.Sorted(maps.Keys(now)) {
		if !slices.Contains(slices.Collect(maps.Values(was)), now[dir]) {
			found = append(found, config.Difference{Key: dir, Before: was[dir], After: now[dir]})
		}
	}
	return found
}
