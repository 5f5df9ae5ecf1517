// Package gosig reads the signatures of a Go file.
package gosig

import (
	"cmp"
	"go/ast"
	"path"
	"reflect"
	"strconv"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/golang/gosyntax"
	"lattice/judge/lang/signature"
)

type reader struct {
	*signature.File
	tree    *gosyntax.Tree
	imports map[string]string
}

// Read adds a file's declarations to out.
func Read(file *lang.File, out *signature.File) {
	r := reader{out, gosyntax.Of(file), map[string]string{}}
	for _, imported := range r.tree.File.Imports {
		from, _ := strconv.Unquote(imported.Path.Value)
		if r.imports[path.Base(from)] = from; imported.Name != nil {
			r.imports[imported.Name.Name] = from
		}
	}
	for _, declaration := range r.tree.File.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			r.function(d)
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				if t, ok := spec.(*ast.TypeSpec); ok {
					out.Shapes = append(out.Shapes, signature.Shape{Name: t.Name.Name, Alias: new(r.typeOf(t.Type)), Place: r.Place(r.tree.Line(t.Pos()))})
				}
			}
		}
	}
}

func (r reader) function(d *ast.FuncDecl) {
	if d.Body == nil || isStub(d.Body) {
		return
	}
	f := signature.Function{Name: d.Name.Name, Params: r.members(d.Type.Params), Results: r.members(d.Type.Results), Place: r.Place(r.tree.Line(d.Pos()))}
	if receiver := r.members(d.Recv); len(receiver) > 0 {
		f.Owner = receiver[0].Type.Name
	}
	r.Functions = append(r.Functions, f)
}

// isStub holds for a lone statement that panics, or answers Unimplemented.
func isStub(body *ast.BlockStmt) bool {
	if len(body.List) != 1 {
		return false
	}
	switch body.List[0].(type) {
	case *ast.ReturnStmt, *ast.ExprStmt:
		for node := range ast.Preorder(body) {
			if _, ok := node.(*ast.FuncLit); ok {
				return false
			}
			if name, ok := node.(*ast.Ident); ok && (name.Name == "panic" || strings.Contains(name.Name, "Unimplemented")) {
				return true
			}
		}
	}
	return false
}

func (r reader) members(list *ast.FieldList) []signature.Member {
	if list == nil {
		return nil
	}
	var members []signature.Member
	for _, field := range list.List {
		of := r.typeOf(field.Type)
		if len(field.Names) == 0 {
			members = append(members, r.Member("", of, r.tree.Line(field.Pos())))
		}
		for _, name := range field.Names {
			members = append(members, r.Member(name.Name, of, r.tree.Line(name.Pos())))
		}
	}
	return members
}

func (r reader) shape(t *ast.StructType) *signature.Shape {
	shape := &signature.Shape{}
	for _, field := range t.Fields.List {
		names, hidden, quoted := readTag(field.Tag)
		for _, member := range r.members(&ast.FieldList{List: []*ast.Field{field}}) {
			if quoted {
				member.Type = signature.Type{}
			}
			switch {
			case len(names) > 0:
				member.Names = names
			case hidden:
				continue
			case len(member.Names) == 0:
				shape.Bases = append(shape.Bases, member.Type)
				continue
			}
			shape.Fields = append(shape.Fields, member)
		}
	}
	return shape
}

// readTag gives a field's names on the wire, and whether JSON leaves it out or quotes it.
func readTag(literal *ast.BasicLit) (names []string, hidden, quoted bool) {
	if literal == nil {
		return nil, false, false
	}
	text, _ := strconv.Unquote(literal.Value)
	tag := reflect.StructTag(text)
	for _, key := range []string{"json", "form", "query", "uri", "path", "param", "header"} {
		if name, _, _ := strings.Cut(tag.Get(key), ","); name != "" && name != "-" {
			names = append(names, name)
		}
	}
	return names, tag.Get("json") == "-", strings.Contains(tag.Get("json"), ",string")
}

func (r reader) typeOf(expression ast.Expr) signature.Type {
	switch e := expression.(type) {
	case *ast.Ident:
		if e.Name == "error" {
			return signature.Type{Name: signature.Nothing}
		}
		return signature.Type{Name: e.Name}
	case *ast.SelectorExpr:
		qualifier := r.typeOf(e.X).Name
		if r.imports[qualifier] == "context" {
			return signature.Type{Name: signature.Nothing}
		}
		return signature.Type{Name: e.Sel.Name, From: cmp.Or(r.imports[qualifier], qualifier)}
	case *ast.StarExpr:
		return r.typeOf(e.X)
	case *ast.ArrayType:
		if r.typeOf(e.Elt).Name == "byte" {
			return signature.Type{Name: "bytes"}
		}
		return signature.Type{Name: signature.List, Args: []signature.Type{r.typeOf(e.Elt)}}
	case *ast.MapType:
		return signature.Type{Name: signature.Map}
	case *ast.StructType:
		return signature.Type{Inline: r.shape(e)}
	case *ast.IndexExpr:
		return r.generic(e.X, e.Index)
	case *ast.IndexListExpr:
		return r.generic(e.X, e.Indices...)
	}
	return signature.Type{}
}

func (r reader) generic(name ast.Expr, args ...ast.Expr) signature.Type {
	t := r.typeOf(name)
	for _, arg := range args {
		t.Args = append(t.Args, r.typeOf(arg))
	}
	return t
}
