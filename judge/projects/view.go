package projects

import (
	"path"
	"strings"

	"lattice/judge/lang"
)

// view is some of the files below a folder, with paths that start there.
type view struct {
	src   lang.Source
	dir   string
	keep  func(file string) bool
	paths []string
}

// Below shows a folder as if it were the repository.
func Below(src lang.Source, dir string) lang.Source {
	return newView(src, dir, func(string) bool { return true })
}

// newView asks keep about paths from the repository's root.
func newView(src lang.Source, dir string, keep func(file string) bool) *view {
	v := &view{src: src, dir: dir, keep: keep}
	for _, file := range src.Paths() {
		if rest, inside := strings.CutPrefix(file, dir+"/"); (inside || dir == ".") && keep(file) {
			v.paths = append(v.paths, rest)
		}
	}
	return v
}

func (v *view) Paths() []string                  { return v.paths }
func (v *view) Read(file string) ([]byte, error) { return v.src.Read(path.Join(v.dir, file)) }

func (v *view) ID(file string) string {
	if file = path.Join(v.dir, file); !v.keep(file) {
		return ""
	}
	return v.src.ID(file)
}
