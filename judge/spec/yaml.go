package spec

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"lattice/judge/lazy"
)

// YAML is what only a YAML spec has.
type YAML struct {
	Source string
	// Root holds the spec's fields, those written under module included.
	Root Node
	// Name, Version and DependsOn are a module's.
	Name      string
	Version   Passage
	DependsOn []Passage
	// Misnumbered holds the assertions whose own number is not their position.
	Misnumbered []Passage
}

// RequiredFields are the keys that a spec of the Assertions dialect must have.
var RequiredFields = []string{"spec_id", "preconditions", "input_contract", "output_contract", "acceptance_assertions"}

// IsYAMLFile reports whether a file's name allows it to be a YAML spec.
func IsYAMLFile(file string) bool {
	return slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(path.Ext(file)))
}

// wideColon is a key as a Chinese keyboard types it, which YAML would take for text.
var wideColon = lazy.Regexp(`(?m)^( *(?:- +)?[A-Za-z_][\w-]*) *：`)

// wideSpaces come with pasted text, and YAML would take them for letters.
var wideSpaces = strings.NewReplacer("\u00a0", " ", "\u3000", " ")

func parseYAML(file string, content []byte) (*Spec, error) {
	if len(content) > maxYAMLBytes {
		return nil, &Error{Cause: fmt.Sprintf("the file is larger than %d MiB", maxYAMLBytes>>20)}
	}
	source, err := decode(content)
	if err != nil {
		return nil, err
	}
	documents, err := decodeYAML(wideColon().ReplaceAllString(wideSpaces.Replace(source), "$1: "))
	if err != nil {
		return nil, err
	}
	root, err := joinDocuments(documents)
	if err != nil {
		return nil, err
	}
	s := &Spec{Path: file, Fields: map[string]Passage{}, YAML: &YAML{Source: source, Root: root}}
	has := func(key string) bool { return root.At(key).Shape != Absent }
	switch {
	case !has("acceptance_assertions") && (has("business_rules") || has("acceptance") && !has("spec_id") || has("module") && has("interfaces")):
		s.readModule()
	case slices.ContainsFunc(RequiredFields, has):
		s.readAssertions()
	case has("module"):
		s.readModule()
	default:
		return nil, &Error{Cause: "the file has neither spec_id nor module at its top level"}
	}
	s.readYAMLFields()
	return s, nil
}

// joinDocuments makes one mapping of a file's documents, and lifts into it what stands under module.
func joinDocuments(documents []Node) (Node, error) {
	root, lines := Node{Shape: Mapping}, map[string]int{}
	for _, document := range documents {
		if document.Shape != Mapping {
			return root, &Error{Line: document.Line, Cause: "a YAML spec is one mapping of keys to values, with one spec in each file"}
		}
		for _, entry := range document.Children {
			if first := lines[NameKey(entry.Key)]; first > 0 {
				fault := repeatedKey(entry, first)
				fault.Cause += ", and a file holds one spec"
				return root, fault
			}
			root.Children, lines[NameKey(entry.Key)] = append(root.Children, entry), entry.Line
		}
	}
	// These come last, so the top level wins where one value is wanted.
	root.Children = append(root.Children, root.At("module").Entries()...)
	return root, nil
}

func (s *Spec) readAssertions() {
	root := s.YAML.Root
	s.Dialect = Assertions
	s.name(root.At("spec_id").Text)
	for i, item := range sections(root, "acceptanceassertions", "hardassertions", "softassertions") {
		c, number := item.assertion(i + 1)
		if c.ID = fmt.Sprintf("%s-%d", s.ID, i+1); number != "" {
			s.YAML.Misnumbered = append(s.YAML.Misnumbered, Passage{Text: fmt.Sprintf("%s is numbered %s", c.ID, number), Line: c.Line})
		}
		s.Criteria = append(s.Criteria, c)
	}
}

func (s *Spec) readModule() {
	root, module := s.YAML.Root, s.YAML.Root.At("module")
	s.Dialect = Module
	s.YAML.Name = cmp.Or(module.At("name").Text, module.Text, root.At("name").Text)
	s.YAML.Version = module.At("version").Or(root.At("version")).Passage
	s.name(module.At("id").Text, root.At("id", "spec_id").Text, s.YAML.Name)
	first := map[string]int{}
	for _, item := range sections(root, "businessrules", "acceptance", "acceptancecriteria") {
		switch c := item.identified(); {
		case c.ID == "":
			s.Unreadable = append(s.Unreadable, Passage{Text: item.labelled(), Line: c.Line})
		case first[c.ID] > 0:
			s.Repeats = append(s.Repeats, Repeat{ID: c.ID, Line: c.Line, FirstLine: first[c.ID]})
		default:
			s.Criteria, first[c.ID] = append(s.Criteria, c), c.Line
		}
	}
	s.YAML.DependsOn = dependencies(module.At("depends_on").Or(root.At("depends_on")))
}

// name takes the first name for the spec's id, and the others and the file's for aliases.
func (s *Spec) name(names ...string) {
	for i := range names {
		names[i] = Fold(names[i])
	}
	names = distinct(slices.DeleteFunc(append(names, Locate(s.Path).ID), func(name string) bool { return name == "" }))
	if len(names) > 0 {
		s.ID, s.Aliases = names[0], names[1:]
	}
}

// AnswersTo reports whether a name is the spec's id or an alias, however it is cased.
func (s *Spec) AnswersTo(name string) bool {
	same := func(own string) bool { return NameKey(own) == NameKey(Fold(name)) }
	return same(s.ID) || slices.ContainsFunc(s.Aliases, same)
}

// versionRange is what may follow a dependency's name, as in "CAT-1 >=2.0" and "CAT-1@2".
var versionRange = lazy.Regexp(`\s*[@<>=^~(].*|\s+v?\d+\.\d.*|\s+v\d+$`)

// dependencies reads a list of names, or of mappings with an id, or a mapping from names to versions.
func dependencies(n Node) []Passage {
	var all []Passage
	switch named := n.At("id", "module", "name"); {
	case named.Shape == Scalar:
		return dependencies(named)
	case n.Shape == Scalar:
		for name := range strings.FieldsFuncSeq(Fold(n.Text), func(r rune) bool { return strings.ContainsRune(",;、[]\n", r) }) {
			if name = unquote(versionRange().ReplaceAllString(name, "")); name != "" && !slices.Contains([]string{"none", "无"}, strings.ToLower(name)) {
				all = append(all, Passage{Text: name, Line: n.Line})
			}
		}
	default:
		for _, child := range n.Children {
			if child.Key != "" && child.Shape != List {
				child = Node{Shape: Scalar, Passage: Passage{Text: child.Key, Line: child.Line}}
			}
			all = append(all, dependencies(child)...)
		}
	}
	return all
}

// yamlStatuses leaves out words such as active and approved, which do not say whether the code exists.
var yamlStatuses = map[string]Status{
	"clarifying": Clarifying, "drafted": Drafted, "draft": Drafted, "草稿": Drafted, "planned": Planned,
	"implemented": Implemented, "已实现": Implemented, "verified": Verified, "已验证": Verified,
	"deprecated": Deprecated, "废弃": Deprecated, "已废弃": Deprecated, "已弃用": Deprecated,
}

func (s *Spec) readYAMLFields() {
	root := s.YAML.Root
	for _, entry := range slices.Backward(root.Children) {
		texts := []string{entry.Text}
		for _, item := range entry.Items() {
			texts = append(texts, item.Text)
		}
		s.Fields[strings.ToLower(entry.Key)] = Passage{Text: strings.TrimSpace(strings.Join(texts, "\n")), Line: entry.Line}
	}
	status := root.At("status")
	s.Owner, s.Scope = s.Fields["owner"].Text, Paths(s.Fields["scope"].Text)
	s.Status, s.StatusLine = yamlStatuses[Words(status.Text)], status.Line
	if retired := root.At("deprecated"); retired.isSet() {
		s.Status, s.StatusLine = Deprecated, retired.Line
	}
	seen := map[Passage]bool{}
	root.Walk(func(n Node) {
		if text := (Passage{Text: strings.Join(strings.Fields(n.Text), " "), Line: n.Line}); text.Text != "" && !seen[text] {
			s.Prose, seen[text] = append(s.Prose, text), true
		}
	})
}
