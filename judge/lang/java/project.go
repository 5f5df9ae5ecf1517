package java

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/lang"
	"lattice/judge/lang/treesitter"
	"lattice/judge/lazy"
)

// maxFileBytes is the size of the largest file that is parsed.
const maxFileBytes = 4 << 20

// project is a commit's Java files, each parsed when it is first needed.
type project struct {
	source lang.Files
	files  []*file
	// byName holds files by the class that they are named for.
	byName map[string][]*file
	// nearest remembers which class a full name means in a module.
	nearest map[[2]string]*class
}

type file struct {
	path string
	// module is the folder that holds the file's src/main.
	module  string
	content []byte
	parsed  bool
	// problem says why some of the file could not be read.
	problem string
	pack    string
	// imports holds full names by their last part, and wildcards what precedes a star.
	imports   map[string]string
	wildcards []string
	// classes includes the nested ones.
	classes  []*class
	topLevel map[string]*class
}

func newProject(search lang.Search) *project {
	p := &project{
		source: search.Files, byName: map[string][]*file{}, nearest: map[[2]string]*class{},
	}
	for _, name := range sourcesOf(search) {
		f := &file{path: name, module: moduleOf(name)}
		var err error
		if f.content, err = readText(p.source, name); err != nil {
			f.parsed, f.problem = true, err.Error()
		}
		stem := strings.TrimSuffix(path.Base(name), ".java")
		p.files, p.byName[stem] = append(p.files, f), append(p.byName[stem], f)
	}
	return p
}

var testSourceSet = lazy.Regexp(`(^|/)src/(\w*[tT]est\w*|it)/java/`)

// sourcesOf goes by source set: below src/main, a folder named vendor or test is a package like any other.
func sourcesOf(search lang.Search) []string {
	offered, modules := map[string]bool{}, map[string]bool{}
	for _, name := range search.Paths {
		offered[name], modules[moduleOf(name)] = !testSourceSet().MatchString(name), true
	}
	return slices.DeleteFunc(slices.Clone(search.Files.Paths()), func(name string) bool {
		isMain := path.Ext(name) == ".java" && modules[moduleOf(name)] && strings.HasPrefix(name, path.Join(moduleOf(name), "src/main/java")+"/")
		return !offered[name] && !isMain
	})
}

func readText(source lang.Source, name string) ([]byte, error) {
	content, err := source.Read(name)
	if len(content) > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB", name, maxFileBytes>>20)
	}
	return bytes.TrimPrefix(content, []byte("\ufeff")), err
}

func moduleOf(name string) string {
	if before, _, found := strings.Cut("/"+name, "/src/main/"); found {
		return path.Clean("." + before)
	}
	return "."
}

func (f *file) place(node *treesitter.Node) contract.Place {
	return contract.Place{File: f.path, Line: node.Line}
}

func (f *file) mentions(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(f.content, []byte(word)) })
}

func (p *project) classesWith(out *report, words ...string) []*class {
	return p.classesIn(out, func(f *file) bool { return f.mentions(words...) })
}

// classesIn lists the classes of the files that matter. One that may matter and cannot be read is a gap.
func (p *project) classesIn(out *report, matters func(*file) bool) []*class {
	var chosen []*file
	var paths []string
	for _, f := range p.files {
		if f.content == nil || matters(f) {
			chosen, paths = append(chosen, f), append(paths, f.path)
		}
	}
	lang.ParseAll(p.source, paths)
	var classes []*class
	for _, f := range chosen {
		classes = append(classes, p.parse(f).classes...)
		f.reportProblem(out)
	}
	return classes
}

func (f *file) reportProblem(out *report) {
	if f.problem != "" {
		out.gap(contract.Gap{Reason: f.problem, Place: contract.Place{File: f.path, Line: 1}})
	}
}

func (p *project) parse(f *file) *file {
	if f.parsed {
		return f
	}
	f.parsed = true
	parsed, err := p.source.Parse(f.path)
	if err != nil {
		f.problem = err.Error()
		return f
	}
	tree := treesitter.Of(parsed)
	if tree.Faulty && !faultsAreLocal(tree.Root) {
		f.problem = f.path + " has syntax errors"
	}
	f.declare(tree.Root)
	return f
}

// faultsAreLocal reports whether each fault lies within one line of a method's
// body, where it hides no declaration. The grammar takes some valid patterns,
// such as instanceof Shape.Circle(int r), for faults.
func faultsAreLocal(root *treesitter.Node) bool {
	all, local := 0, 0
	root.Walk(func(node *treesitter.Node) bool {
		if node.Is("ERROR") {
			all++
		}
		return true
	})
	root.Walk(func(node *treesitter.Node) bool {
		if !node.Is("method_declaration") {
			return true
		}
		node.Field("body").Walk(func(inner *treesitter.Node) bool {
			if inner.Is("ERROR") && !strings.ContainsAny(inner.Text, "{}\n") {
				local++
			}
			return true
		})
		return false
	})
	return all > 0 && local == all
}
