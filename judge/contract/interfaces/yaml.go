package interfaces

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"lattice/judge/contract"
	"lattice/judge/lang"
	"lattice/judge/spec"
)

// The limits on a YAML spec once its aliases are followed.
const (
	maxNodes = 100_000
	maxDepth = 32
)

// IsYAML reports whether a file's name allows it to be a YAML spec.
func IsYAML(file string) bool {
	return slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(path.Ext(file)))
}

// ReadYAML returns nil for a file that is not a YAML spec.
func ReadYAML(src lang.Source, file string) *Spec {
	if !IsYAML(file) || src.ID(file) == "" {
		return nil
	}
	s := &Spec{Path: file}
	content, err := src.Read(file)
	if err == nil {
		has := func(name string) bool {
			return slices.ContainsFunc([]string{":", " :", `":`, "':"}, func(end string) bool { return bytes.Contains(content, []byte(name+end)) })
		}
		if !has("spec_id") && (!has("module") || !has("interfaces")) {
			return nil
		}
		err = s.readDocuments(content, src)
	}
	if err != nil {
		s.gap(contract.Place{File: file}, err.Error())
	}
	if err == nil && s.ID == "" {
		return nil
	}
	s.ID = cmp.Or(s.ID, s.Stem())
	return s
}

// Stem is the name of the spec's file, without its extension.
func (s *Spec) Stem() string { return strings.TrimSuffix(path.Base(s.Path), path.Ext(s.Path)) }

func (s *Spec) readDocuments(content []byte, src lang.Source) error {
	if len(content) > maxBytes {
		return fmt.Errorf("it is larger than %d MiB", maxBytes>>20)
	}
	budget := maxNodes
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if !expand(&document, &budget, 0) {
			return fmt.Errorf("with its aliases it has more than %d values, or nests deeper than %d", maxNodes, maxDepth)
		}
		s.readDocument(document.Content[0])
	}
	if s.ID != "" {
		s.readNamedProtos(string(content), src)
	}
	return nil
}

// expand puts each alias's value in its place, unless that passes the limits.
func expand(n *yaml.Node, budget *int, depth int) bool {
	if *budget--; *budget < 0 || depth > maxDepth {
		return false
	}
	for i, child := range n.Content {
		if n.Content[i] = cmp.Or(child.Alias, child); !expand(n.Content[i], budget, depth+1) {
			return false
		}
	}
	return true
}

// entries lists a mapping's keys and values, and then those that it merges and does not override.
func entries(n *yaml.Node) [][]*yaml.Node {
	var all, merged [][]*yaml.Node
	if n.Kind != yaml.MappingNode {
		return nil
	}
	for entry := range slices.Chunk(n.Content, 2) {
		if entry[0].Tag != "!!merge" {
			all = append(all, entry)
			continue
		}
		for _, source := range append(items(entry[1]), entry[1]) {
			merged = append(merged, entries(source)...)
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(append(all, merged...), func(entry []*yaml.Node) bool {
		repeated := seen[entry[0].Value]
		seen[entry[0].Value] = true
		return repeated
	})
}

func items(n *yaml.Node) []*yaml.Node {
	if n.Kind != yaml.SequenceNode {
		return nil
	}
	return slices.Clip(n.Content)
}

// at returns the value of a key in the first mapping that has it, or a node of no kind.
func at(name string, mappings ...*yaml.Node) *yaml.Node {
	for _, n := range mappings {
		for _, entry := range entries(n) {
			if key(entry[0].Value) == key(name) {
				return entry[1]
			}
		}
	}
	return &yaml.Node{}
}

func (s *Spec) place(n *yaml.Node) contract.Place { return contract.Place{File: s.Path, Line: n.Line} }

func (s *Spec) readDocument(root *yaml.Node) {
	module, id := at("module", root), at("spec_id", root)
	listed, input, output := at("interfaces", root, module), at("input_contract", root), at("output_contract", root)
	switch {
	case module.Kind != 0 && listed.Kind != 0:
		s.ID = cmp.Or(s.ID, at("id", module, root).Value, module.Value, at("name", module, root).Value, s.Stem())
		for _, item := range items(listed) {
			s.readInterface(cmp.Or(at("name", item).Value, item.Value), item, item)
		}
		for _, entry := range entries(listed) {
			s.readInterface(entry[0].Value, entry[0], entry[1])
		}
		if listed.Tag == "!!str" {
			s.gap(s.place(listed), "interfaces is not a list")
		}
	case id.Kind != 0 && input.Kind+output.Kind != 0:
		s.ID = cmp.Or(s.ID, id.Value, s.Stem())
		success, failure := at("success", output), at("failure", output)
		if success.Kind != yaml.MappingNode && failure.Kind == 0 {
			success = output
		}
		if op := (Operation{Request: s.fields(input), Response: s.fields(success), Place: s.place(id)}); len(op.Request)+len(op.Response) > 0 {
			s.Operations = append(s.Operations, op)
		}
		for _, name := range []string{"error_code", "code", "error", "errors"} {
			if codes := at(name, failure); codes.Kind == yaml.SequenceNode || strings.HasPrefix(codes.Value, "enum") {
				s.readErrors(codes)
			}
		}
	default:
		return
	}
	s.Status = spec.Status(strings.ToLower(at("status", root, module).Value))
}

func (s *Spec) readInterface(name string, where, n *yaml.Node) {
	// A qualifier, such as the class, is the code's business.
	if name = name[strings.LastIndex(name, ".")+1:]; name == "" || strings.ContainsAny(name, " /") {
		s.gap(s.place(where), "the interface has no name that a function could have")
		return
	}
	s.Operations = append(s.Operations, Operation{Name: name, Request: s.fields(at("request", n)), Response: s.fields(at("response", n)), Place: s.place(where)})
	s.readErrors(at("errors", n))
}

func (s *Spec) fields(n *yaml.Node) []Field {
	var fields []Field
	for _, item := range items(n) {
		if name := cmp.Or(item.Value, at("name", item).Value); name != "" && len(item.Content) != 2 {
			fields = append(fields, Field{Name: name, Type: at("type", item).Value, Place: s.place(item)})
		} else {
			fields = append(fields, s.fields(item)...)
		}
	}
	for _, entry := range entries(n) {
		field := Field{Name: strings.TrimSuffix(entry[0].Value, "?"), Type: spec.Fold(entry[1].Value), Place: s.place(entry[0])}
		if stated := at("type", entry[1]).Value; stated != "" {
			field.Type = stated
		} else if entry[1].Kind == yaml.MappingNode {
			field.Fields = s.fields(entry[1])
		}
		fields = append(fields, field)
	}
	if n.Tag == "!!str" && familyOf(n.Value) != nothing {
		s.gap(s.place(n), n.Value+" is not a list of fields")
	}
	return fields
}

// readErrors takes a list of names or numbers, a mapping from them, or enum[...].
func (s *Spec) readErrors(n *yaml.Node) {
	add := func(text string, n *yaml.Node) {
		code := contract.ErrorCode{Name: text, Place: s.place(n)}
		if strings.Trim(text, "-0123456789") == "" {
			code.Name, code.Value = "", text
		}
		if text == "" || strings.Contains(text, " ") {
			s.gap(code.Place, "an error is neither a name nor a number")
		} else if len(code.Value) != len("404") {
			s.Errors = append(s.Errors, code)
		}
	}
	for _, item := range items(n) {
		text := cmp.Or(item.Value, at("code", item).Value, at("name", item).Value)
		if text == "" && len(item.Content) == 2 {
			text = item.Content[0].Value
		}
		add(text, item)
	}
	for _, entry := range entries(n) {
		add(entry[0].Value, entry[0])
	}
	if list, _, _ := strings.Cut(strings.TrimPrefix(spec.Fold(n.Value), "enum"), "]"); n.Tag == "!!str" && familyOf(list) != nothing {
		for _, name := range strings.FieldsFunc(list, isSeparator) {
			add(name, n)
		}
	}
}

func isSeparator(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
