// Package interfaces reads the operations that YAML specs and .proto services
// promise, and looks for them among the code's signatures.
package interfaces

import (
	"strings"

	"lattice/judge/contract"
	"lattice/judge/spec"
)

// Kind is the kind of this package's gaps.
const Kind contract.Kind = "interfaces"

// maxBytes is the size of the largest .proto file.
const maxBytes = 1 << 20

// maxDepth bounds the search through the code's types, which can refer to each other.
const maxDepth = 32

// Spec is the operations that one spec promises.
type Spec struct {
	ID, Path   string
	Status     spec.Status
	Operations []Operation
	Errors     []contract.ErrorCode
	// Gaps are the parts that cannot be read.
	Gaps []contract.Gap
}

func (s *Spec) gap(at contract.Place, reason string) {
	s.Gaps = append(s.Gaps, contract.Gap{Kind: Kind, Reason: reason, Place: at})
}

// Operation is an interface or an rpc.
type Operation struct {
	// Name is empty for a spec that gives only its input and output.
	Name              string
	Request, Response []Field
	// Service, Takes and Gives are an rpc's service and messages.
	Service, Takes, Gives string
	contract.Place
}

// Field is a field of a request or response.
type Field struct {
	// Type is as the spec words it, or empty.
	Name, Type string
	Fields     []Field
	contract.Place
}

// key is the same for a name in snake, camel and Pascal case.
func key(name string) string {
	return spec.NameKey(name)
}

// ID is the same for any two operations on one function.
func (op Operation) ID() string { return op.Service + "." + key(op.Name) }

func (op Operation) promise() Result {
	switch {
	case op.Service != "":
		return Result{What: "rpc " + op.Service + "." + op.Name, Type: op.Takes + " -> " + op.Gives, Place: op.Place}
	case op.Name != "":
		return Result{What: "interface " + op.Name, Place: op.Place}
	default:
		return Result{What: "input and output contract", Place: op.Place}
	}
}

// qualified is what the names of the operation's fields start with.
func (op Operation) qualified() string { return strings.TrimPrefix(op.Service+"."+op.Name, ".") }

func (f Field) promise(side, owner string) Result {
	return Result{What: side + " field " + strings.TrimPrefix(owner+"."+f.Name, "."), Type: f.Type, Place: f.Place}
}

// Promises holds the operations and their outermost fields, by Result.What. A nil spec has none.
func (s *Spec) Promises() map[string]Result {
	if s == nil {
		return nil
	}
	all := map[string]Result{}
	for _, op := range s.Operations {
		all[op.promise().What] = op.promise()
		for side, fields := range map[string][]Field{"request": op.Request, "response": op.Response} {
			for _, field := range fields {
				r := field.promise(side, op.qualified())
				all[r.What] = r
			}
		}
	}
	return all
}
