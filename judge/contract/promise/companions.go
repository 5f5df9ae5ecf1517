package promise

import (
	"path"
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/spec"
)

var contractFile = pattern(`(?i)\.(md|markdown|ya?ml|json)$`)

// Companions lists the files in which a spec's dialect keeps its contracts, as far as they exist.
func Companions(s *spec.Spec, src lang.Source) []string {
	dir := path.Dir(s.Path)
	var files []string
	switch proposal := spec.Locate(s.Path).Proposal; {
	case s.Dialect == spec.SpecKit:
		files = append(contractsIn(path.Join(dir, "contracts")+"/", src), path.Join(dir, "data-model.md"))
	case s.Dialect == spec.Kiro:
		files = []string{path.Join(dir, "design.md")}
	case s.Dialect == spec.OpenSpec && proposal != "":
		files = []string{path.Join(proposal, "design.md")}
	}
	return slices.DeleteFunc(files, func(file string) bool { return file == s.Path || src.ID(file) == "" })
}

func contractsIn(folder string, src lang.Source) []string {
	var files []string
	for _, file := range src.Paths() {
		if strings.HasPrefix(file, folder) && contractFile().MatchString(file) {
			files = append(files, file)
		}
	}
	return files
}
