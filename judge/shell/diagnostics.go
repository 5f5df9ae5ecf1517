package shell

import (
	"path"
	"slices"

	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
	"lattice/judge/projects"
)

// diagnostics reads printed paths from the folder where the command ran, and failing that from the root.
func (s *Shell) diagnostics(output, dir string) []lang.Diagnostic {
	checkout := s.session.View().Checkout
	anywhere := catalog.Diagnostics(output, s.source, checkout)
	if dir == "." {
		return anywhere
	}
	own := catalog.Diagnostics(output, projects.Below(s.source, dir), path.Join(checkout, dir))
	for i := range own {
		own[i].File = path.Join(dir, own[i].File)
		anywhere = slices.DeleteFunc(anywhere, func(d lang.Diagnostic) bool { return d.Line == own[i].Line && d.Message == own[i].Message })
	}
	return append(own, anywhere...)
}
