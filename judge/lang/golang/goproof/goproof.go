// Package goproof breaks Go code, and runs tests against the breaks.
package goproof

import (
	"go/ast"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"

	"lattice/judge/lang"
	"lattice/judge/lang/golang/gosyntax"
)

// Proof is what Go gives the proof gate.
var Proof = lang.Proof{Mutate: mutate, Reachable: reachable, Fixtures: fixtures, Uses: uses}

// reachable keeps the files of the tests' packages, and of all that those import.
func reachable(files lang.Files, testFiles, production []string) []string {
	modules, packages := map[string][]string{}, map[string][]string{}
	for _, file := range files.Paths() {
		switch folder := path.Dir(file); {
		case path.Base(file) == "go.mod":
			content, _ := files.Read(file) // A module that cannot be read has no path to import.
			name := modfile.ModulePath(content)
			modules[name] = append(modules[name], folder)
		case path.Ext(file) == ".go":
			packages[folder] = append(packages[folder], file)
		}
	}
	tested, linked := map[string]bool{}, map[string]bool{}
	var visit func(folder string)
	visit = func(folder string) {
		if linked[folder] {
			return
		}
		linked[folder] = true
		for _, name := range packages[folder] {
			if strings.HasSuffix(name, "_test.go") && !tested[folder] {
				continue
			}
			for _, imported := range imports(files, name) {
				for module := imported; module != "." && module != "/"; module = path.Dir(module) {
					for _, root := range modules[module] {
						visit(path.Join(root, strings.TrimPrefix(imported, module)))
					}
				}
			}
		}
	}
	for _, file := range testFiles {
		tested[path.Dir(file)] = true
	}
	for folder := range tested {
		visit(folder)
	}
	return slices.DeleteFunc(slices.Clone(production), func(file string) bool { return !linked[path.Dir(file)] })
}

func imports(files lang.Files, name string) []string {
	file, err := files.Parse(name)
	if err != nil {
		return nil
	}
	var paths []string
	for _, spec := range gosyntax.Of(file).File.Imports {
		if imported, err := strconv.Unquote(spec.Path.Value); err == nil {
			paths = append(paths, imported)
		}
	}
	return paths
}

// fixtures lists constants, types, and variables that have no initial value.
func fixtures(file *lang.File) []lang.Declaration {
	tree := gosyntax.Of(file)
	var found []lang.Declaration
	add := func(name *ast.Ident, from, to token.Pos) {
		if name.Name != "_" {
			found = append(found, lang.Declaration{Name: name.Name, Line: tree.Line(from), EndLine: tree.Line(to)})
		}
	}
	for _, declaration := range tree.File.Decls {
		group, ok := declaration.(*ast.GenDecl)
		if !ok {
			continue
		}
		for _, spec := range group.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				add(spec.Name, spec.Pos(), spec.End())
			case *ast.ValueSpec:
				from := spec.Pos()
				if len(spec.Values) == 0 && group.Tok == token.CONST {
					// Its value follows from the constants above it.
					from = group.Pos()
				}
				for _, name := range spec.Names {
					if group.Tok == token.CONST || len(spec.Values) == 0 {
						add(name, from, spec.End())
					}
				}
			}
		}
	}
	return found
}

// uses reads the whole test function, since a subtest's table is outside it.
func uses(file *lang.File, test *lang.Test) []string {
	tree := gosyntax.Of(file)
	var names []string
	for _, declaration := range tree.File.Decls {
		if tree.Line(declaration.Pos()) > test.Line || tree.Line(declaration.End()) < test.Line {
			continue
		}
		for node := range ast.Preorder(declaration) {
			if name, ok := node.(*ast.Ident); ok {
				names = append(names, name.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
