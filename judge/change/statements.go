package change

import (
	"slices"
	"strings"
	"unicode"

	"lattice/judge/spec"
)

// Source is where a spec or criterion was named.
type Source string

// The places that can name a spec.
const (
	InDescription Source = "the description"
	InCommit      Source = "a commit message"
	InManifest    Source = "specs.active"
	InFlag        Source = "--spec"
)

// Reference is the name of a spec or criterion, as someone wrote it.
type Reference struct {
	Name        string
	Source      Source
	IsCriterion bool
	// optional means that it is no fault if there is no such spec.
	optional bool
}

// statements are the Spec: and Criteria: lines that apply to a change.
type statements struct {
	specs    []Reference
	criteria []string
	// criteriaSource is where the criteria were listed.
	criteriaSource Source
}

func readStatements(in Input, messages []string) statements {
	description := spec.ReadDirectives(in.Description)
	s := statements{criteria: description.Criteria, criteriaSource: InDescription}
	name := func(source Source, names ...string) {
		for _, name := range names {
			if name != "" {
				s.specs = append(s.specs, Reference{Name: name, Source: source, optional: source == InDescription && mayBeSentence(name)})
			}
		}
	}
	name(InFlag, in.Spec)
	name(InDescription, description.Specs...)
	var committed []string
	for _, message := range messages {
		directives := spec.ReadDirectives(message)
		subject, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
		for _, name := range directives.Specs {
			// "spec: typo" is a common subject, and a description can correct a commit.
			optional := slices.Contains(spec.ReadDirectives(subject).Specs, name) || len(description.Specs) > 0
			s.specs = append(s.specs, Reference{Name: name, Source: InCommit, optional: optional || mayBeSentence(name)})
		}
		committed = append(committed, directives.Criteria...)
	}
	name(InManifest, in.Rules.Active)
	// A description can be edited and a commit cannot, so its list wins.
	if len(description.Criteria) == 0 {
		s.criteria, s.criteriaSource = committed, InCommit
	}
	return s
}

// mayBeSentence is true in a script without spaces, where a name and a remark look alike.
func mayBeSentence(name string) bool {
	return !strings.Contains(name, "/") && strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII })
}
