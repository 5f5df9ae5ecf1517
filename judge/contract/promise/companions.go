package promise

import (
	"errors"
	"path"
	"slices"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/lang"
	"lattice/judge/lazy"
	"lattice/judge/spec"
	"lattice/judge/workspace"
)

// anyKind is the kind of a gap that is a whole file.
const anyKind contract.Kind = "contracts"

var markdownFile = lazy.Regexp(`(?i)\.(md|markdown)$`)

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
	paths := src.Paths()
	start, _ := slices.BinarySearch(paths, folder)
	var files []string
	for _, file := range paths[start:] {
		if !strings.HasPrefix(file, folder) {
			break
		}
		if markdownFile().MatchString(file) || slices.Contains(dataLanguages, strings.ToLower(strings.TrimPrefix(path.Ext(file), "."))) {
			files = append(files, file)
		}
	}
	return files
}

// openCompanions adds a page for each companion in Markdown, and returns those that describe routes in OpenAPI.
func (s *Set) openCompanions(src lang.Source) (described []string, err error) {
	for _, file := range Companions(s.Spec, src) {
		s.Files = append(s.Files, file)
		content, err := src.Read(file)
		if err != nil && !errors.Is(err, workspace.ErrTooLarge) {
			return nil, err
		}
		if !markdownFile().MatchString(file) {
			if _, ok := recognise(content, contract.Place{}); ok || err != nil {
				described = append(described, file)
			}
			continue
		}
		document, unreadable := spec.ParseDocument(content)
		if err = errors.Join(err, unreadable); err != nil {
			s.Gaps = append(s.Gaps, contract.Gap{Kind: anyKind, Reason: err.Error(), Place: contract.Place{File: file}})
		}
		s.pages = append(s.pages, outline(file, document))
	}
	return described, nil
}
