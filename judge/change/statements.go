package change

import "lattice/judge/spec"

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
}

// statements are the Spec: and Criteria: lines that apply to a change.
type statements struct {
	specs    []Reference
	criteria spec.Directives
	// criteriaSource is where the criteria were listed.
	criteriaSource Source
	// described means that the description names specs, and so can correct a commit.
	described bool
}

func readStatements(in Input, messages []string) statements {
	description := spec.ReadDirectives(in.Description)
	s := statements{criteria: description, criteriaSource: InDescription, described: len(description.Specs) > 0}
	name := func(source Source, names ...string) {
		for _, name := range names {
			if name != "" {
				s.specs = append(s.specs, Reference{Name: name, Source: source})
			}
		}
	}
	name(InFlag, in.Spec)
	name(InDescription, description.Specs...)
	var committed spec.Directives
	for _, message := range messages {
		directives := spec.ReadDirectives(message)
		name(InCommit, directives.Specs...)
		committed.Criteria = append(committed.Criteria, directives.Criteria...)
		committed.Unreadable = append(committed.Unreadable, directives.Unreadable...)
	}
	name(InManifest, in.Rules.Active)
	// A description can be edited and a commit cannot, so its list wins.
	if len(description.Criteria)+len(description.Unreadable) == 0 {
		s.criteria, s.criteriaSource = committed, InCommit
	}
	return s
}
