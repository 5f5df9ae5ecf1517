package interfaces

import (
	"cmp"
	"strings"
	"unicode"

	"lattice/judge/contract"
	"lattice/judge/lang"
	"lattice/judge/spec"
)

// Read returns the operations that a spec of any dialect promises, or nil.
func Read(src lang.Source, from *spec.Spec) *Spec {
	if from.YAML == nil {
		return readMarkdown(src, from)
	}
	s := &Spec{ID: from.ID, Path: from.Path, Status: from.Status}
	if from.Dialect == spec.Module {
		s.readInterfaces(from.YAML)
	} else {
		s.readContracts(from.YAML.Root)
	}
	s.readNamedProtos(from.YAML.Source, src)
	return s
}

func (s *Spec) place(n spec.Node) contract.Place { return contract.Place{File: s.Path, Line: n.Line} }

func (s *Spec) readInterfaces(module *spec.YAML) {
	for _, n := range module.Interfaces() {
		// A qualifier, such as the class, is the code's business.
		name := n.Key[strings.LastIndex(n.Key, ".")+1:]
		if name == "" || strings.ContainsAny(name, " /") {
			s.gap(s.place(n), "the interface has no name that a function could have")
			continue
		}
		s.Operations = append(s.Operations, Operation{Name: name, Request: s.fields(n.At("request")), Response: s.fields(n.At("response")), Place: s.place(n)})
		s.readErrors(n.At("errors"))
	}
	if listed := module.Root.At("interfaces"); saysSomething(listed) {
		s.gap(s.place(listed), "interfaces is not a list")
	}
}

func (s *Spec) readContracts(root spec.Node) {
	output := root.At("output_contract")
	success, failure := output.At("success"), output.At("failure")
	if success.Shape != spec.Mapping && success.Shape != spec.List && failure.Shape == spec.Absent {
		success = output
	}
	op := Operation{Request: s.fields(root.At("input_contract")), Response: s.fields(success), Place: s.place(root.At("spec_id").Or(output))}
	if len(op.Request)+len(op.Response) > 0 {
		s.Operations = append(s.Operations, op)
	}
	for _, name := range []string{"error_code", "code", "error", "errors"} {
		if codes := failure.At(name); codes.Shape == spec.List || strings.HasPrefix(strings.ToLower(codes.Text), "enum") {
			s.readErrors(codes)
		}
	}
}

// saysSomething reports whether a value is a text other than a word for nothing.
func saysSomething(n spec.Node) bool { return n.Text != "" && familyOf(n.Text) != nothing }

func (s *Spec) fields(n spec.Node) []Field {
	var fields []Field
	for _, item := range n.Items() {
		if name := cmp.Or(item.Text, item.At("name").Text); name != "" && len(item.Children) != 1 {
			fields = append(fields, Field{Name: name, Type: item.At("type").Text, Place: s.place(item)})
		} else {
			fields = append(fields, s.fields(item)...)
		}
	}
	for _, entry := range n.Entries() {
		field := Field{Name: strings.TrimSuffix(entry.Key, "?"), Type: spec.Fold(entry.Text), Place: s.place(entry)}
		if stated := entry.At("type").Text; stated != "" {
			field.Type = stated
		} else if entry.Shape == spec.Mapping {
			field.Fields = s.fields(entry)
		}
		fields = append(fields, field)
	}
	if saysSomething(n) {
		s.gap(s.place(n), n.Text+" is not a list of fields")
	}
	return fields
}

// readErrors takes a list of names or numbers, a mapping from them, or enum[...].
func (s *Spec) readErrors(n spec.Node) {
	add := func(text string, n spec.Node) {
		code := contract.ErrorCode{Name: text, Place: s.place(n)}
		if strings.Trim(text, "-0123456789") == "" {
			code.Name, code.Value = "", text
		}
		switch {
		case isOpenEnd(text):
		case text == "" || strings.Contains(text, " "):
			s.gap(code.Place, "an error is neither a name nor a number")
		case len(code.Value) != len("404"):
			s.Errors = append(s.Errors, code)
		}
	}
	for _, item := range n.Items() {
		text := cmp.Or(item.Text, item.At("code", "name").Text)
		if text == "" && len(item.Entries()) == 1 {
			text = item.Children[0].Key
		}
		// YAML does not part a list at a full-width comma.
		for name := range strings.SplitSeq(strings.ReplaceAll(spec.Fold(text), "、", ","), ",") {
			add(cmp.Or(strings.TrimSpace(strings.TrimRight(name, "等")), strings.TrimSpace(name)), item)
		}
	}
	for _, entry := range n.Entries() {
		add(entry.Key, entry)
	}
	list := spec.Fold(n.Text)
	if strings.HasPrefix(strings.ToLower(list), "enum") {
		list = list[len("enum"):]
	}
	if list, _, _ = strings.Cut(list, "]"); familyOf(list) != nothing {
		for _, name := range strings.FieldsFunc(strings.ReplaceAll(list, "等", " "), isSeparator) {
			add(name, n)
		}
	}
}

// isOpenEnd reports whether a member of a list only says that there are more. The lint advises against it.
func isOpenEnd(text string) bool {
	return text == "..." || text == "…" || strings.HasPrefix(text, "等") || spec.Words(text) == "etc"
}

func isSeparator(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
