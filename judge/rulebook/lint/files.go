package lint

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"lattice/judge/rulebook"
	"lattice/judge/workspace"
)

// Commit is the files of a commit.
type Commit struct{ *workspace.Tree }

// Has takes on trust what lies behind a link or in a submodule.
func (c Commit) Has(file string) bool {
	if file == "." || c.Identity(file) != "" || len(c.Under(file)) > 0 {
		return true
	}
	for dir := path.Dir(file); strings.Trim(dir, "./") != ""; dir = path.Dir(dir) {
		if c.Identity(dir) != c.ID(dir) {
			return true
		}
	}
	return false
}

// Folder is the files of a working tree.
type Folder struct{ rulebook.Folder }

// Has reports whether anything is at a path.
func (f Folder) Has(file string) bool {
	_, err := os.Lstat(filepath.Join(string(f.Folder), file))
	return err == nil
}
