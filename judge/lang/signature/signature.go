// Package signature holds functions and the types that they use, in one form for all languages.
package signature

import "lattice/judge/contract"

// The names of the types that languages spell with punctuation.
const (
	List  = "list"
	Map   = "map"
	Tuple = "tuple"
	// Nothing is the type of no value, and of what carries no data, such as a Go error.
	Nothing = "void"
)

// Type is a type as written. The zero value is a type that is not stated.
type Type struct {
	// Name has no qualifier, and From is the path of the Go package that it is taken from.
	Name, From string
	Args       []Type
	// Inline is set for a type that spells out its fields.
	Inline *Shape
}

// Member is a parameter, a result or a field.
type Member struct {
	// Names are those on the wire, or else the declared one. A result may have none.
	Names []string
	Type  Type
	contract.Place
}

// Shape is a declared type.
type Shape struct {
	Name   string
	Fields []Member
	// Bases are embedded or inherited. One that is not stated stands for any other fields.
	Bases []Type
	// Alias is set when the type is another under a new name.
	Alias *Type
	contract.Place
}

// Function is a function or method whose body does more than say that it is not implemented.
type Function struct {
	Name string
	// Owner is the receiver or class, and Bases what that class extends.
	Owner           string
	Bases           []Type
	Params, Results []Member
	// Indirect marks a name for a value that may or may not be a function.
	Indirect bool
	contract.Place
}

// File is what one source file declares.
type File struct {
	Path      string
	Functions []Function
	Shapes    []Shape
	// Fault says why there may be more.
	Fault string
}

// Place is a line of the file.
func (f *File) Place(line int) contract.Place { return contract.Place{File: f.Path, Line: line} }

// Member is declared on a line of the file.
func (f *File) Member(name string, of Type, line int) Member {
	member := Member{Type: of, Place: f.Place(line)}
	if name != "" {
		member.Names = []string{name}
	}
	return member
}

// Either is the type of a union: its one alternative that is a value, or else not stated.
func Either(alternatives ...Type) Type {
	only := Type{Name: Nothing}
	for _, t := range alternatives {
		if t.Name == Nothing {
			continue
		}
		if only.Name != Nothing {
			return Type{}
		}
		only = t
	}
	return only
}
