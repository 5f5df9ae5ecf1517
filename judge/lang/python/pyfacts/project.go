package pyfacts

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"lattice/judge/lang"
)

// project finds a commit's modules. A module's name here is its path without .py or /__init__.py.
type project struct {
	lang.Search
	// files has each module's file, which is empty for a folder without __init__.py.
	files map[string]string
	// folders has, for a module's last name, the folders that hold one.
	folders map[string][]string
	sources map[string]string
	// words has a word's file once for each time that it occurs.
	words map[string][]string
}

func newProject(search lang.Search) *project {
	p := &project{Search: search, files: map[string]string{}, folders: map[string][]string{}, sources: map[string]string{}}
	for _, file := range search.Paths {
		for name := moduleOf(file); name != "." && name != "/"; name = path.Dir(name) {
			if _, seen := p.files[name]; seen {
				break
			}
			p.files[name] = ""
			p.folders[path.Base(name)] = append(p.folders[path.Base(name)], path.Dir(name))
		}
		p.files[moduleOf(file)] = file
	}
	return p
}

func moduleOf(file string) string {
	if path.Base(file) == "__init__.py" {
		return path.Dir(file)
	}
	return strings.TrimSuffix(file, ".py")
}

func (p *project) exists(name string) bool {
	_, ok := p.files[name]
	return ok
}

func (p *project) isPackage(folder string) bool { return path.Base(p.files[folder]) == "__init__.py" }

func (p *project) source(file string) (string, error) {
	if source, ok := p.sources[file]; ok {
		return source, nil
	}
	content, err := p.Files.Read(file)
	if err != nil {
		return "", err
	}
	p.sources[file] = string(content)
	return p.sources[file], nil
}

// occurrences lists the files that have a word, once for each time.
func (p *project) occurrences(word string) []string {
	if p.words == nil {
		p.words = map[string][]string{}
		for _, file := range p.Paths {
			for word := range strings.FieldsFuncSeq(p.sources[file], func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
				p.words[word] = append(p.words[word], file)
			}
		}
	}
	return p.words[word]
}

func (p *project) filesWith(word string) []string {
	return slices.Compact(slices.Clone(p.occurrences(word)))
}

// maxRoots bounds the folders, other than the importer's own, in which a module is sought.
const maxRoots = 32

// locate finds the module that a file means by a dotted name.
func (p *project) locate(dotted, file string) (name string, ok bool) {
	rest := strings.TrimLeft(dotted, ".")
	relative := strings.ReplaceAll(rest, ".", "/")
	if dots := len(dotted) - len(rest); dots > 0 {
		return path.Join(path.Dir(file), strings.Repeat("../", dots-1), relative), true
	}
	top, _, nested := strings.Cut(rest, ".")
	if top == "" || among(top, "os re typing enum alembic django rest_framework flask fastapi starlette pydantic sqlalchemy sqlmodel") {
		return "", false
	}
	var roots []string
	for folder := file; folder != "." && folder != "/"; {
		folder = path.Dir(folder)
		roots = append(roots, folder)
	}
	own := len(roots)
	roots = append(roots, p.folders[top][:min(maxRoots, len(p.folders[top]))]...)
	// A package is on the search path only when a script or the settings put it there.
	for _, inPackage := range []bool{false, true} {
		for i, root := range roots {
			name := path.Join(root, relative)
			// Only a top package imports from itself. Any other module means a library of its name.
			meansLibrary := name == moduleOf(file) && (inPackage || !p.isPackage(name))
			if p.exists(name) && !meansLibrary && p.isPackage(root) == inPackage && (!inPackage || nested || i < own || p.isPackage(name)) {
				return name, true
			}
		}
	}
	return "", false
}
