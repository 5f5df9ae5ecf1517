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

var (
	dataFile = lazy.Regexp(`(?i)[\w./:@-]+\.(?:ya?ml|json)\b`)
	saysAPI  = lazy.Regexp(`(?i)open-?api|swagger`)
)

// readOpenAPI reads some files, the front matter's openapi, and any such file that a line names.
func (s *Set) readOpenAPI(lines []line, files []string, src lang.Source) error {
	if field := s.Spec.Fields["openapi"]; field.Text != "" {
		for _, name := range spec.Paths(field.Text) {
			if file := s.resolve(name, s.Spec.Path, src); file != "" {
				files = append(files, file)
			} else {
				s.Gaps = append(s.Gaps, contract.Gap{Kind: contract.Routes, Reason: "there is no file " + name, Place: s.place(field.Line)})
			}
		}
	}
	for _, l := range lines {
		if d, ok := l.description(); ok && !l.isAside() {
			s.Gaps = append(s.Gaps, d.gaps...)
		}
		if l.setting.aside || !saysAPI().MatchString(l.Source) && (!l.setting.api || !strings.Contains(l.Source, ".")) {
			continue
		}
		for _, name := range dataFile().FindAllString(l.Source, -1) {
			if file := s.resolve(name, l.file, src); file != "" && (saysAPI().MatchString(l.Source) || isOpenAPI(src, file)) {
				files = append(files, file)
			}
		}
	}
	slices.Sort(files)
	for _, file := range slices.Compact(files) {
		if err := s.addOpenAPI(file, src); err != nil {
			return err
		}
	}
	s.dropRepeatedRoutes()
	return nil
}

func isOpenAPI(src lang.Source, file string) bool {
	content, err := src.Read(file)
	return err == nil && saysAPI().Match(content[:min(len(content), 1<<10)])
}

// resolve looks beside the file that has the name, and then from the root.
func (s *Set) resolve(name, from string, src lang.Source) string {
	for _, file := range []string{path.Join(path.Dir(from), name), path.Join(".", name)} {
		if s.Files = append(s.Files, file); src.ID(file) != "" {
			return file
		}
	}
	return ""
}

func (s *Set) addOpenAPI(file string, src lang.Source) error {
	content, err := src.Read(file)
	if errors.Is(err, workspace.ErrTooLarge) {
		s.Gaps = append(s.Gaps, contract.Gap{Kind: contract.Routes, Reason: err.Error(), Place: contract.Place{File: file}})
		return nil
	}
	d := describe(content, contract.Place{File: file, Line: 1})
	s.Routes, s.Gaps = append(s.Routes, d.routes...), append(s.Gaps, d.gaps...)
	return err
}
