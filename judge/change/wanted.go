package change

import (
	"maps"
	"path"
	"slices"
	"strings"

	"lattice/judge/binding"
	"lattice/judge/lang/catalog"
)

// WantedTests lists the test files whose results the owed criteria depend on.
func (c *Change) WantedTests() []string {
	wanted, undeclared := map[string]bool{}, false
	for _, s := range c.Owed() {
		if s.Head == nil {
			continue
		}
		for _, criterion := range s.Head.Criteria {
			links := c.Tests.Declared(binding.Ref{Spec: s.Path, ID: criterion.ID})
			undeclared = undeclared || len(links) == 0
			for _, link := range links {
				wanted[link.Test.File] = true
			}
		}
	}
	if undeclared {
		for _, file := range c.mayComputeNames() {
			wanted[file] = true
		}
	}
	return slices.Sorted(maps.Keys(wanted))
}

// mayComputeNames lists the test files that could cite a criterion in a name
// made at run time: from their own code, or from the name of a data file.
func (c *Change) mayComputeNames() []string {
	readsCitingData := map[string]bool{}
	for _, file := range c.Head.Paths() {
		if dir, data, ok := strings.Cut("/"+file, "/testdata/"); ok && c.Tests.HasCitation(data) {
			readsCitingData[path.Clean("."+dir)] = true
		}
	}
	files := c.Tests.CitingFiles()
	for _, file := range catalog.TestFiles(c.Head) {
		if c.Head.ID(file) != c.MergeBase.ID(file) || readsCitingData[path.Dir(file)] {
			files = append(files, file)
		}
	}
	return files
}
