package gofacts

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"

	"lattice/judge/contract"
	"lattice/judge/lang"
	"lattice/judge/lang/golang/gosyntax"
	"lattice/judge/lazy"
)

// project is a commit's Go code. Only the head of a file is read until something in it is needed.
type project struct {
	source   lang.Files
	files    []*file
	packages map[string]*pack
	// modules maps a module's path to its folder.
	modules map[string]string
	// settings is nil until the configuration files are read.
	settings map[string][]string
}

// pack is a package.
type pack struct {
	name, folder string
	files        []*file
	// members is nil until the files are parsed. A name has several declarations
	// under build constraints. A method's name is Type.Method.
	members map[string][]*member
}

type file struct {
	path                string
	content             []byte
	pack                *pack
	imports, dotImports []imported
	importsByName       map[string]imported
	tree                *gosyntax.Tree
	members             []*member
	// problem says why the tree is missing or incomplete.
	problem    string
	unreadable bool
}

type imported struct {
	name, path string
	line       int
	// pack is nil for a library.
	pack *pack
}

// member is a declaration: one of function, typeSpec and spec is set.
type member struct {
	name     *ast.Ident
	file     *file
	function *ast.FuncDecl
	typeSpec *ast.TypeSpec
	// spec is, for a constant that repeats the one above, the spec that it repeats.
	spec        *ast.ValueSpec
	constant    bool
	index, iota int
}

func newProject(search lang.Search) *project {
	p := &project{source: search.Files, packages: map[string]*pack{}, modules: map[string]string{}}
	for _, name := range search.Files.Paths() {
		if path.Base(name) == "go.mod" && !lang.Foreign(name) {
			content, _ := search.Files.Read(name) // Without it, imports are matched by folder.
			if module := modfile.ModulePath(withoutMark(content)); module != "" {
				p.modules[module] = path.Dir(name)
			}
		}
	}
	for _, name := range search.Paths {
		p.add(name)
	}
	for _, f := range p.files {
		f.importsByName = make(map[string]imported, len(f.imports))
		for i := range f.imports {
			one := &f.imports[i]
			if p.resolve(one); one.name == "." {
				f.dotImports = append(f.dotImports, *one)
			}
			f.importsByName[one.name] = *one
		}
	}
	return p
}

func withoutMark(content []byte) []byte { return bytes.TrimPrefix(content, []byte("\ufeff")) }

func (p *project) add(name string) {
	content, err := p.source.Read(name)
	if err != nil {
		p.files = append(p.files, &file{path: name, pack: &pack{}, problem: err.Error(), unreadable: true})
		return
	}
	positions := token.NewFileSet()
	// The full parse reports errors, if the file matters.
	head, _ := parser.ParseFile(positions, name, content, parser.ImportsOnly|parser.ParseComments|parser.SkipObjectResolution)
	if neverBuilt(name, head) {
		return
	}
	folder := path.Dir(name)
	if p.packages[folder] == nil {
		p.packages[folder] = &pack{folder: folder}
	}
	f := &file{path: name, content: content, pack: p.packages[folder]}
	if f.pack.name == "" {
		f.pack.name = head.Name.Name
	}
	for _, spec := range head.Imports {
		one := imported{line: positions.PositionFor(spec.Pos(), false).Line}
		one.path, _ = strconv.Unquote(spec.Path.Value)
		if spec.Name != nil {
			one.name = spec.Name.Name
		}
		f.imports = append(f.imports, one)
	}
	f.pack.files, p.files = append(f.pack.files, f), append(p.files, f)
}

func neverBuilt(name string, head *ast.File) bool {
	return strings.HasPrefix(path.Base(name), "_") || slices.ContainsFunc(head.Comments, func(group *ast.CommentGroup) bool {
		return group.Pos() < head.Package && slices.ContainsFunc(group.List, func(comment *ast.Comment) bool {
			return slices.Contains([]string{"//go:build ignore", "// +build ignore", "//go:build wireinject"}, strings.TrimSpace(comment.Text))
		})
	})
}

var majorVersion = lazy.Regexp(`[/.]v\d+$`)

// resolve finds an import's package and name, and drops a library's major version.
func (p *project) resolve(one *imported) {
	one.pack = p.packageAt(one.path)
	if one.pack == nil {
		one.path = majorVersion().ReplaceAllString(one.path, "")
	}
	switch {
	case one.name != "":
	case one.pack != nil:
		one.name = one.pack.name
	default:
		one.name = strings.TrimSuffix(strings.TrimPrefix(path.Base(one.path), "go-"), "-go")
	}
}

func (p *project) packageAt(importPath string) *pack {
	for module := importPath; module != "." && module != "/"; module = path.Dir(module) {
		if folder, found := p.modules[module]; found {
			return p.packages[path.Join(folder, importPath[len(module):])]
		}
	}
	for rest := importPath; len(p.modules) == 0 && rest != "" && !isStandard(importPath); {
		if _, rest, _ = strings.Cut(rest, "/"); p.packages[rest] != nil {
			return p.packages[rest]
		}
	}
	return nil
}

func isStandard(importPath string) bool {
	first, _, _ := strings.Cut(importPath, "/")
	return !strings.Contains(first, ".")
}

// parse fills in a file's tree and members.
func (p *project) parse(f *file) {
	if f.tree != nil || f.problem != "" {
		return
	}
	parsed, err := p.source.Parse(f.path)
	if err != nil {
		f.problem = err.Error()
		return
	}
	if f.tree = gosyntax.Of(parsed); f.tree.HasErrors() {
		f.problem = "the file has syntax errors"
	}
	for _, decl := range f.tree.File.Decls {
		f.members = append(f.members, membersOf(decl, f)...)
	}
}

func membersOf(decl ast.Decl, f *file) []*member {
	var found []*member
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Body != nil {
			found = append(found, &member{name: decl.Name, file: f, function: decl})
		}
	case *ast.GenDecl:
		var last *ast.ValueSpec
		for position, spec := range decl.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				found = append(found, &member{name: spec.Name, file: f, typeSpec: spec})
			case *ast.ValueSpec:
				if decl.Tok == token.VAR || len(spec.Values) > 0 || last == nil {
					last = spec
				}
				for i, name := range spec.Names {
					found = append(found, &member{name: name, file: f, spec: last, constant: decl.Tok == token.CONST, index: i, iota: position})
				}
			}
		}
	}
	return found
}

// receiver names a method's type. It is empty for any other member.
func (m *member) receiver() string {
	if m.function == nil || m.function.Recv.NumFields() == 0 {
		return ""
	}
	return lastName(m.function.Recv.List[0].Type)
}

func (m *member) key() string {
	if receiver := m.receiver(); receiver != "" {
		return receiver + "." + m.name.Name
	}
	return m.name.Name
}

func (m *member) place() contract.Place { return m.file.place(m.name) }

func (f *file) place(node ast.Node) contract.Place {
	return contract.Place{File: f.path, Line: f.tree.Line(node.Pos())}
}

func (f *file) mentions(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(f.content, []byte(word)) })
}

// uses reports whether a file imports a library that is, or lies below, one of the roots.
func (f *file) uses(roots ...string) bool {
	for _, one := range f.imports {
		if one.pack == nil && slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(one.path+"/", root+"/") }) {
			return true
		}
	}
	return false
}

// reportImports gives a gap for the first import of each library that cannot be read.
func (p *project) reportImports(out *report, libraries []string) {
	seen := map[string]bool{}
	for _, f := range p.files {
		for _, one := range f.imports {
			if one.pack == nil && !seen[one.path] && slices.Contains(libraries, one.path) {
				seen[one.path] = true
				out.gap(contract.Gap{Reason: "the project uses " + one.path + ", which is not read", Place: contract.Place{File: f.path, Line: one.line}})
			}
		}
	}
}

// lastName is the name that an expression ends in, without pointers and type arguments.
func lastName(expr ast.Expr) string {
	switch expr := bare(expr).(type) {
	case *ast.Ident:
		return expr.Name
	case *ast.SelectorExpr:
		return expr.Sel.Name
	case *ast.IndexExpr:
		return lastName(expr.X)
	case *ast.IndexListExpr:
		return lastName(expr.X)
	}
	return ""
}

// bare strips parentheses and stars.
func bare(expr ast.Expr) ast.Expr {
	for {
		star, isStar := ast.Unparen(expr).(*ast.StarExpr)
		if !isStar {
			return ast.Unparen(expr)
		}
		expr = star.X
	}
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}
