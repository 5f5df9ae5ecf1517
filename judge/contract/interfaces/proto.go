package interfaces

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bufbuild/protocompile/ast"
	"github.com/bufbuild/protocompile/parser"
	"github.com/bufbuild/protocompile/reporter"

	"lattice/judge/contract"
	"lattice/judge/lang"
	"lattice/judge/spec"
)

// readMarkdown returns the services of the .proto files that a spec names, or nil.
func readMarkdown(src lang.Source, from *spec.Spec) *Spec {
	s := &Spec{ID: from.ID, Path: from.Path, Status: from.Status}
	field := from.Fields["proto"]
	for _, name := range spec.Paths(field.Text) {
		if s.resolve(name, src) == "" {
			s.gap(contract.Place{File: s.Path, Line: field.Line}, "there is no file "+name)
		}
	}
	lines := []string{field.Text}
	for _, line := range from.Lines {
		lines = append(lines, line.Source)
	}
	if s.readNamedProtos(strings.Join(lines, "\n"), src); len(s.Operations)+len(s.Gaps) == 0 {
		return nil
	}
	return s
}

// readNamedProtos takes the services that the text names, or all of a file's when it names none.
func (s *Spec) readNamedProtos(text string, src lang.Source) {
	if !strings.Contains(text, ".proto") {
		return
	}
	seen, words := map[string]bool{}, strings.FieldsFunc(text, isSeparator)
	for _, name := range strings.FieldsFunc(text, func(r rune) bool { return r > '~' || isSeparator(r) && !strings.ContainsRune("./-", r) }) {
		if name = strings.TrimRight(name, "."); path.Ext(name) != ".proto" {
			continue
		}
		file := s.resolve(name, src)
		if file == "" || seen[file] {
			continue
		}
		seen[file] = true
		rpcs, err := readProto(src, file)
		if err != nil {
			s.gap(contract.Place{File: file}, err.Error())
		}
		if named := slices.DeleteFunc(slices.Clone(rpcs), func(rpc Operation) bool { return !slices.Contains(words, rpc.Service) }); len(named) > 0 {
			rpcs = named
		}
		s.Operations = append(s.Operations, rpcs...)
	}
}

// resolve looks beside the spec, from the root, and then for the one file whose path ends so.
func (s *Spec) resolve(name string, src lang.Source) string {
	for _, file := range []string{path.Join(path.Dir(s.Path), name), path.Join(".", name)} {
		if src.ID(file) != "" {
			return file
		}
	}
	found := slices.DeleteFunc(slices.Clone(src.Paths()), func(file string) bool { return !strings.HasSuffix(file, "/"+name) || lang.Foreign(file) })
	if len(found) != 1 {
		return ""
	}
	return found[0]
}

// readProto lists a file's rpcs. A message from another file has a name and no fields.
func readProto(src lang.Source, file string) ([]Operation, error) {
	content, err := src.Read(file)
	if err != nil {
		return nil, err
	}
	if len(content) > maxBytes {
		return nil, fmt.Errorf("it is larger than %d MiB", maxBytes>>20)
	}
	if isTooDeep(content) {
		return nil, fmt.Errorf("its braces nest deeper than %d", maxBraces)
	}
	tree, err := parser.Parse(file, bytes.NewReader(content), reporter.NewHandler(nil))
	if err != nil {
		return nil, err
	}
	place := func(n ast.Node) contract.Place {
		return contract.Place{File: file, Line: tree.NodeInfo(n).Start().Line}
	}
	messages := map[string][]Field{}
	for _, message := range only[*ast.MessageNode](tree.Decls) {
		var fields []Field
		for _, f := range only[*ast.FieldNode](message.Decls) {
			field := Field{Name: f.Name.Val, Type: string(f.FldType.AsIdentifier()), Place: place(f)}
			if f.Label.Repeated {
				field.Type = "repeated " + field.Type
			} else if field.Type != strings.ToLower(field.Type) {
				// Each generator has its own form for a message or an enum.
				field.Type = ""
			}
			fields = append(fields, field)
		}
		for _, f := range only[*ast.MapFieldNode](message.Decls) {
			fields = append(fields, Field{Name: f.Name.Val, Type: "map", Place: place(f)})
		}
		messages[message.Name.Val] = fields
	}
	nameOf := func(t *ast.RPCTypeNode) string { return path.Ext("." + string(t.MessageType.AsIdentifier()))[1:] }
	var rpcs []Operation
	for _, service := range only[*ast.ServiceNode](tree.Decls) {
		for _, rpc := range only[*ast.RPCNode](service.Decls) {
			takes, gives := nameOf(rpc.Input), nameOf(rpc.Output)
			rpcs = append(rpcs, Operation{Name: rpc.Name.Val, Service: service.Name.Val, Takes: takes, Gives: gives, Request: messages[takes], Response: messages[gives], Place: place(rpc)})
		}
	}
	return rpcs, nil
}

// maxBraces is far above real nesting, so braces in comments and strings do no harm.
const maxBraces = 500

// isTooDeep spares the parser what would take it seconds.
func isTooDeep(content []byte) bool {
	depth := 0
	for _, b := range content {
		switch b {
		case '}':
			depth = max(0, depth-1)
		case '{':
			if depth++; depth > maxBraces {
				return true
			}
		}
	}
	return false
}

func only[Wanted, Element ast.Node](elements []Element) []Wanted {
	var wanted []Wanted
	for _, element := range elements {
		if w, ok := ast.Node(element).(Wanted); ok {
			wanted = append(wanted, w)
		}
	}
	return wanted
}
