package gofacts

import (
	"go/ast"
	"go/types"
	"reflect"
	"strconv"
	"strings"
)

// typ is a type. A pointer has the type of what it points at.
type typ struct {
	known
	// path is the import path of a library's type.
	path, name string
	// member declares one of the project's types.
	member *member
	// shape is what the type is written as, to be read in scope. It is nil for
	// a library's type and a predeclared one.
	shape ast.Expr
	scope *scope
	args  []*typ
}

// field is a field of a struct, or a parameter.
type field struct {
	name     string
	node     ast.Node
	expr     ast.Expr
	tag      reflect.StructTag
	embedded bool
}

// maxTypeDepth ends chains of definitions and embeddings that run in a circle.
const maxTypeDepth = 12

// typeOf reads a type expression. The result is never nil.
func (m *machine) typeOf(expr ast.Expr, s *scope) *typ {
	switch expr := bare(expr).(type) {
	case *ast.Ident, *ast.SelectorExpr, *ast.IndexExpr, *ast.IndexListExpr:
		return asType(alternatives(m.eval(expr, s))[0])
	case *ast.Ellipsis:
		return &typ{shape: &ast.ArrayType{Elt: expr.Elt}, scope: s}
	default:
		return &typ{shape: expr, scope: s}
	}
}

func asType(v value) *typ {
	switch v := v.(type) {
	case *typ:
		return v
	case foreign:
		return &typ{path: v.path, name: v.name}
	}
	return &typ{}
}

func predeclaredType(name string) bool {
	_, isType := types.Universe.Lookup(name).(*types.TypeName)
	return isType
}

// declaredType is the type that a declaration in a scope makes.
func (m *machine) declaredType(declared *member, s *scope) value {
	if declared.typeSpec.Assign.IsValid() {
		return m.typeOf(declared.typeSpec.Type, s)
	}
	return &typ{name: declared.name.Name, member: declared, shape: declared.typeSpec.Type, scope: s}
}

// instantiate gives a generic type its arguments.
func (m *machine) instantiate(generic *typ, args []*typ) *typ {
	if generic.member == nil {
		return generic
	}
	instance := *generic
	instance.args, instance.scope = args, generic.scope.child()
	m.bindTypes(instance.scope, generic.member.typeSpec.TypeParams, args)
	return &instance
}

func (m *machine) bindTypes(s *scope, parameters *ast.FieldList, args []*typ) {
	for i, parameter := range fieldsIn(parameters) {
		if i < len(args) {
			m.define(s, parameter.name, args[i])
		}
	}
}

// underlying follows a type's definition to a literal, a library's type or a predeclared one.
func (m *machine) underlying(t *typ) *typ {
	for range maxTypeDepth {
		if t == nil {
			break
		}
		if t.member == nil || lastName(t.shape) == "" {
			return t
		}
		t = m.typeOf(t.shape, t.scope)
	}
	return &typ{}
}

// element is the type of the items of a slice or map, and nil for another type.
func (m *machine) element(t *typ) *typ {
	t = m.underlying(t)
	switch shape := t.shape.(type) {
	case *ast.ArrayType:
		return m.typeOf(shape.Elt, t.scope)
	case *ast.MapType:
		return m.typeOf(shape.Value, t.scope)
	}
	return nil
}

func (m *machine) isStruct(t *typ) bool {
	_, isStruct := m.underlying(t).shape.(*ast.StructType)
	return isStruct
}

func (m *machine) isMap(t *typ) bool {
	_, isMap := m.underlying(t).shape.(*ast.MapType)
	return isMap
}

// fieldsOf lists a struct's own fields, with the scope that their types are read in.
func (m *machine) fieldsOf(t *typ) ([]field, *scope) {
	t = m.underlying(t)
	shape, isStruct := t.shape.(*ast.StructType)
	if !isStruct {
		return nil, nil
	}
	return m.listed(shape.Fields), t.scope
}

// listed remembers fieldsIn.
func (m *machine) listed(fields *ast.FieldList) []field {
	found, seen := m.fieldLists[fields]
	if !seen {
		found = fieldsIn(fields)
		m.fieldLists[fields] = found
	}
	return found
}

func fieldsIn(fields *ast.FieldList) []field {
	if fields == nil {
		return nil
	}
	var all []field
	for _, group := range fields.List {
		one := field{expr: group.Type}
		if group.Tag != nil {
			tag, _ := strconv.Unquote(group.Tag.Value)
			one.tag = reflect.StructTag(tag)
		}
		for _, name := range group.Names {
			one.name, one.node = name.Name, name
			all = append(all, one)
		}
		if len(group.Names) == 0 {
			one.name, one.node, one.embedded = lastName(group.Type), group, true
			all = append(all, one)
		}
	}
	return all
}

// methodsNamed finds the declarations of a type's own method.
func (m *machine) methodsNamed(t *typ, name string) []*member {
	if t == nil || t.member == nil {
		return nil
	}
	return m.membersOf(t.member.file.pack)[t.name+"."+name]
}

// assume is a value of which only the type is known.
func (m *machine) assume(t *typ) value {
	under := m.underlying(t)
	switch under.shape.(type) {
	case *ast.StructType:
		return &object{of: t, open: true, assumed: true}
	case *ast.ArrayType, *ast.MapType:
		return &list{of: t, open: true}
	}
	if under.path != "" {
		if v := m.library.assume(under); v != nil {
			return v
		}
		return foreign{path: under.path, name: under.name, made: true, isType: true}
	}
	if t != nil && t.member != nil {
		return opaque{of: t}
	}
	return nil
}

// zero is the value of a variable that was given none. A nil pointer is
// assumed, so that its type is still known.
func (m *machine) zero(expr ast.Expr, s *scope) value {
	t := m.typeOf(expr, s)
	if _, isPointer := expr.(*ast.StarExpr); isPointer {
		return m.assume(t)
	}
	return m.zeroOf(t)
}

func (m *machine) zeroOf(t *typ) value {
	under := m.underlying(t)
	switch under.shape.(type) {
	case *ast.StructType:
		return &object{of: t, born: m.tick()}
	case *ast.ArrayType, *ast.MapType:
		return &list{of: t}
	case *ast.FuncType:
		return null{}
	}
	switch {
	case under.path != "":
	case under.name == "string":
		return text{}
	case under.name == "bool":
		return boolean(false)
	case isInteger(under.name):
		return integer(0)
	}
	return m.assume(t)
}

func isInteger(name string) bool {
	return strings.HasPrefix(strings.TrimPrefix(name, "u"), "int") || name == "byte" || name == "rune"
}

// typeOfValue is nil when a value does not tell.
func typeOfValue(v value) *typ {
	switch v := v.(type) {
	case *object:
		return v.of
	case *list:
		return v.of
	case *function:
		return v.of
	case opaque:
		return v.of
	case pointer:
		return typeOfValue(v.to.value)
	}
	return nil
}
