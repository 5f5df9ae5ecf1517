package promise

import (
	"errors"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"lattice/judge/contract"
	"lattice/judge/lang"
	"lattice/judge/spec"
	"lattice/judge/workspace"
)

var (
	dataFile = pattern(`(?i)[\w./:@-]+\.(?:ya?ml|json)\b`)
	saysAPI  = pattern(`(?i)open-?api|swagger`)
	origin   = pattern(`^([\w{}]+:)?//[^/]*|^\{\w+\}`)
)

// readNamedOpenAPI follows the front matter's openapi, and any line that names such a file.
func (s *Set) readNamedOpenAPI(lines []line, src lang.Source) error {
	var files []string
	if field := s.Spec.Fields["openapi"]; field.Text != "" {
		for _, name := range spec.Paths(field.Text) {
			if file := s.resolve(name, src); file != "" {
				files = append(files, file)
			} else {
				s.Gaps = append(s.Gaps, contract.Gap{Kind: contract.Routes, Reason: "there is no file " + name, Place: s.place(field.Line)})
			}
		}
	}
	for _, l := range lines {
		if l.setting.aside || !saysAPI().MatchString(l.Source) && (!l.setting.api || !strings.Contains(l.Source, ".")) {
			continue
		}
		for _, name := range dataFile().FindAllString(l.Source, -1) {
			if file := s.resolve(name, src); file != "" && (saysAPI().MatchString(l.Source) || isOpenAPI(src, file)) {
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

// resolve looks beside the spec, and then from the root.
func (s *Set) resolve(name string, src lang.Source) string {
	for _, file := range []string{path.Join(path.Dir(s.Spec.Path), name), path.Join(".", name)} {
		if s.Files = append(s.Files, file); src.ID(file) != "" {
			return file
		}
	}
	return ""
}

// description is what OpenAPI 3 and Swagger 2 say of routes. A library's model would lose the lines.
type description struct {
	BasePath string `yaml:"basePath"`
	Servers  []server
	Paths    yaml.Node
}

type server struct {
	URL       string
	Variables map[string]struct{ Default string }
}

func (s server) path() string {
	url := s.URL
	for name, variable := range s.Variables {
		url = strings.ReplaceAll(url, "{"+name+"}", variable.Default)
	}
	return strings.TrimSuffix(origin().ReplaceAllString(url, ""), "/")
}

func (s *Set) addOpenAPI(file string, src lang.Source) error {
	gap := func(line int, reason string) {
		s.Gaps = append(s.Gaps, contract.Gap{Kind: contract.Routes, Reason: reason, Place: contract.Place{File: file, Line: line}})
	}
	content, err := src.Read(file)
	if err != nil && !errors.Is(err, workspace.ErrTooLarge) {
		return err
	}
	var d description
	if err = errors.Join(err, yaml.Unmarshal(content, &d)); err != nil {
		gap(0, err.Error())
	}
	prefix := strings.TrimSuffix(d.BasePath, "/")
	if len(d.Servers) > 0 {
		prefix = d.Servers[0].path()
	}
	for entry := range slices.Chunk(d.Paths.Content, 2) {
		if len(entry) < 2 || !strings.HasPrefix(entry[0].Value, "/") {
			continue
		}
		item := entry[1]
		if item.Alias != nil {
			item = item.Alias
		}
		for operation := range slices.Chunk(item.Content, 2) {
			switch key := operation[0]; {
			case key.Value == "$ref":
				gap(key.Line, "the operations of "+entry[0].Value+" are behind a $ref")
			case onlyMethods().MatchString(key.Value):
				s.Routes = append(s.Routes, contract.Route{Method: strings.ToUpper(key.Value), Path: prefix + entry[0].Value, Place: contract.Place{File: file, Line: key.Line}})
			}
		}
	}
	return nil
}
