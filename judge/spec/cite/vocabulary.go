// Package cite finds the references to criteria in tests and descriptions. Only
// AC-<n> can be told by its form alone: the rest take the specs that are there.
package cite

import (
	"slices"
	"strings"

	"lattice/judge/spec"
)

// Key is a reference in one spelling. Several specs may answer to it, and one
// criterion to several keys.
type Key struct {
	form form
	text string
	// group is the requirement that was named with a scenario.
	group string
}

type form int

const (
	plainForm  form = iota // AC-1
	codeForm               // AC-1.2, R-101, AUTH-001-2
	storyForm              // US2/AC1
	numberForm             // Requirement 3.2
	nameForm               // Scenario: Card declined
)

// String tells keys apart. It is not for people.
func (k Key) String() string { return k.group + "/" + k.text }

// Written spells the key as an id.
func (k Key) Written() string {
	if k.form == codeForm {
		return strings.ToUpper(strings.ReplaceAll(k.text, " ", "-"))
	}
	return k.text
}

// IsName reports whether the key is a scenario's name.
func (k Key) IsName() bool { return k.form == nameForm }

// IsPositional reports whether the key may be a place in a list.
func (k Key) IsPositional() bool { return k.form != plainForm && k.form != nameForm }

// Citation is a reference in a text.
type Citation struct {
	Key
	// Before is the text that precedes it, which may end in a spec's name.
	Before string
}

// Vocabulary is what can be cited in one repository.
type Vocabulary struct {
	codes, scenarios *node
	dialects         map[spec.Dialect]bool
	specNames        map[string]bool
	answers          map[*spec.Spec]map[Key]string
}

// node is a place in a tree of word sequences.
type node struct {
	next map[string]*node
	// ends is true when an id or a scenario's name ends here.
	ends bool
	// counts is true when any number may follow: an assertion's place, which it may since have left.
	counts bool
	// groups are the requirements that have the scenario.
	groups []string
}

func (n *node) add(words tokens) *node {
	for _, t := range words {
		if n.next == nil {
			n.next = map[string]*node{}
		}
		if n.next[t.word] == nil {
			n.next[t.word] = &node{}
		}
		n = n.next[t.word]
	}
	return n
}

// New learns the criteria of some specs.
func New(specs []*spec.Spec) *Vocabulary {
	v := &Vocabulary{
		codes: &node{}, scenarios: &node{}, dialects: map[spec.Dialect]bool{},
		specNames: map[string]bool{}, answers: map[*spec.Spec]map[Key]string{},
	}
	for _, s := range specs {
		if v.answers[s] != nil {
			continue
		}
		v.dialects[s.Dialect], v.answers[s] = true, answersOf(s)
		for _, name := range s.Names() {
			v.specNames[read(name).join("")] = true
		}
		if s.Dialect == spec.Assertions {
			v.codes.add(read(s.ID)).counts = true
		}
		for key := range v.answers[s] {
			v.learn(key)
		}
	}
	return v
}

func (v *Vocabulary) learn(key Key) {
	switch {
	case key.form == codeForm:
		v.codes.add(tokenize(key.text)).ends = true
	case key.form == nameForm && key.group != "":
		n := v.scenarios.add(tokenize(key.text))
		if at, known := slices.BinarySearch(n.groups, key.group); !known {
			n.ends, n.groups = true, slices.Insert(n.groups, at, key.group)
		}
	}
}

func read(text string) tokens { return tokenize(spec.Fold(text)) }

// answersOf maps a key to nothing when it fits two of the spec's criteria.
func answersOf(s *spec.Spec) map[Key]string {
	answers := map[Key]string{}
	for _, criterion := range s.Criteria {
		for _, key := range keysOf(s.Dialect, criterion) {
			if _, taken := answers[key]; taken {
				answers[key] = ""
			} else {
				answers[key] = criterion.ID
			}
		}
	}
	return answers
}

func keysOf(dialect spec.Dialect, criterion spec.Criterion) []Key {
	words := read(criterion.ID)
	switch {
	case dialect == spec.OpenSpec:
		name := read(criterion.Name).join(" ")
		return []Key{{nameForm, name, ""}, {nameForm, name, read(criterion.Group).join(" ")}}
	case dialect == spec.SpecKit && len(words) == 4:
		return []Key{{form: storyForm, text: criterion.ID}}
	case dialect == spec.Kiro && len(words) == 2:
		return []Key{{form: numberForm, text: words.join(".")}, {form: codeForm, text: "ac " + words.join(" ")}}
	// A hand-made number, such as 3.2a, is cited as a code.
	case dialect == spec.Kiro && words.at(0).isNumber():
		var keys []Key
		for _, label := range codeLabels {
			keys = append(keys, Key{form: codeForm, text: label + " " + words.join(" ")})
		}
		return keys
	case len(words) == 2 && words[0].word == "ac" && words[1].isNumber():
		return []Key{{form: plainForm, text: "AC-" + words[1].word}}
	default:
		return []Key{{form: codeForm, text: words.join(" ")}}
	}
}

// Resolve returns the id of the one criterion of a spec that a key means, or nothing.
func (v *Vocabulary) Resolve(s *spec.Spec, key Key) string {
	answers := v.answers[s]
	if answers == nil {
		answers = answersOf(s)
	}
	if id := answers[key]; id != "" || key.group == "" {
		return id
	}
	// A requirement may be renamed while its scenarios stay.
	if slices.ContainsFunc(renamings(s), func(r spec.Renaming) bool { return read(r.From).join(" ") == key.group }) {
		return answers[Key{nameForm, key.text, ""}]
	}
	return ""
}

func renamings(s *spec.Spec) []spec.Renaming {
	if s.Delta == nil {
		return nil
	}
	return s.Delta.Renamed
}

// Fits reports whether a spec's dialect has ids of the key's form.
func (k Key) Fits(s *spec.Spec) bool {
	switch s.Dialect {
	case spec.OpenSpec:
		return k.form == nameForm
	case spec.SpecKit:
		return k.form == storyForm || k.form == codeForm && strings.HasPrefix(k.text, "us ")
	case spec.Kiro:
		return k.form == numberForm || k.form == codeForm
	default:
		return k.form == plainForm || k.form == codeForm
	}
}
