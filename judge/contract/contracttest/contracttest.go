// Package contracttest has what the tests of contracts share.
package contracttest

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"lattice/judge/contract"
)

// Files is a commit in memory: each file's content by its path.
type Files map[string]string

// Paths lists the files.
func (f Files) Paths() []string { return slices.Sorted(maps.Keys(f)) }

// ID changes with a file's content.
func (f Files) ID(path string) string {
	if content, ok := f[path]; ok {
		return "blob " + content
	}
	return ""
}

// Read returns a file's content.
func (f Files) Read(path string) ([]byte, error) {
	if content, ok := f[path]; ok {
		return []byte(content), nil
	}
	return nil, fs.ErrNotExist
}

// Show spells out terms, and then gaps.
func Show(terms []contract.Term, gaps ...contract.Gap) []string {
	var list []string
	for _, term := range terms {
		list = append(list, term.String())
	}
	for _, gap := range gaps {
		list = append(list, "gap in "+string(gap.Kind)+" "+gap.Prefix)
	}
	return list
}

// Wanted lists what comments such as "// want A; B" expect of their lines.
func Wanted(files map[string]string, comment string) []string {
	var lines []string
	for path, content := range files {
		for i, line := range strings.Split(content, "\n") {
			if _, wants, found := strings.Cut(line, comment+" want "); found {
				for want := range strings.SplitSeq(wants, "; ") {
					lines = append(lines, fmt.Sprintf("%s:%d %s", path, i+1, want))
				}
			}
		}
	}
	slices.Sort(lines)
	return lines
}
