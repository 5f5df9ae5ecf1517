package java

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	grammar "github.com/tree-sitter/tree-sitter-java/bindings/go"

	"lattice/judge/contract"
	"lattice/judge/lang"
	"lattice/judge/lang/treesitter"
)

// maxFileBytes is the size of the largest file that is parsed.
const maxFileBytes = 4 << 20

// project is a commit's Java files, each parsed when it is first needed.
type project struct {
	source  lang.Source
	grammar treesitter.Grammar
	files   []*file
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
		source: search.Files, grammar: treesitter.NewGrammar(grammar.Language()),
		byName: map[string][]*file{}, nearest: map[[2]string]*class{},
	}
	for _, name := range search.Paths {
		if strings.Contains("/"+name, "/src/test/") {
			continue
		}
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

// classesWith lists the classes of the files that hold one of the words. A
// file that may hold one and cannot be read is a gap.
func (p *project) classesWith(out *report, words ...string) []*class {
	var classes []*class
	for _, f := range p.files {
		if f.content == nil || f.mentions(words...) {
			classes = append(classes, p.parse(f).classes...)
			f.reportProblem(out)
		}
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
	tree, err := p.grammar.Parse(f.content)
	if err != nil {
		f.problem = f.path + ": " + err.Error()
		return f
	}
	if tree.Faulty {
		f.problem = f.path + " has syntax errors"
	}
	tree.Root.Walk(func(node *treesitter.Node) bool {
		node.Children = slices.DeleteFunc(node.Children, func(child *treesitter.Node) bool { return child.Is("line_comment", "block_comment") })
		return true
	})
	f.declare(tree.Root)
	return f
}
