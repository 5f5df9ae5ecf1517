package inspect

import (
	"os"
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"lattice/judge/lang"
)

// partlyListed is a source that lists only some of its files.
type partlyListed struct {
	lang.Source
	paths []string
}

func (p partlyListed) Paths() []string { return p.paths }

// withContracts lists the contracts folder beside one spec, which spares a walk of its whole repository.
func withContracts(src lang.Source, root, file string) lang.Source {
	folder := path.Join(path.Dir(file), "contracts")
	paths, _ := doublestar.Glob(os.DirFS(path.Join(root, folder)), "**", doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	for i := range paths {
		paths[i] = path.Join(folder, paths[i])
	}
	slices.Sort(paths)
	return partlyListed{src, paths}
}
