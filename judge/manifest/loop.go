package manifest

import (
	"cmp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

const (
	// DefaultCategoriesFile classifies failures unless pipeline.failure_categories_file names one that exists.
	DefaultCategoriesFile = "lattice/config/failure-categories.yaml"
	// DefaultMaxRetries makes the fourth failure in a row escalate.
	DefaultMaxRetries = 3

	stepReview = "review"
)

// reviewer reads judge.reviewer: a command, the keys run and timeout, or off.
func (s scope) reviewer(value *yaml.Node) (*Command, error) {
	entry := commandEntry{Name: stepReview, Run: value.Value}
	if value.Kind == yaml.MappingNode {
		if err := reviewerKeys.check(value, "judge.reviewer"); err != nil {
			return nil, err
		}
		if err := value.Decode(&entry); err != nil {
			return nil, fromYAML(err)
		}
	}
	level := Level(keyword(value.Value))
	if level == Off {
		return nil, nil
	}
	command, err := s.command(entry, value.Line)
	if err == nil && (strings.TrimSpace(command.Run) == "" || level == Block || level == Warn || value.Kind == yaml.ScalarNode && value.Tag != "!!str") {
		err = &Error{value.Line, "judge.reviewer must be a command, the keys run and timeout, or off"}
	}
	return &command, err
}

// addReview ends the pipeline with the reviewer's step, if there is a reviewer.
func (m *Manifest) addReview() {
	reviewer := m.Judge.Reviewer
	if reviewer == nil {
		return
	}
	reviewer.Timeout = cmp.Or(reviewer.Timeout, m.Judge.Timeout)
	step := Step{Command: Command{Name: stepReview, Line: reviewer.Line}, Builtin: stepReview}
	for slices.ContainsFunc(m.Steps, func(s Step) bool { return s.Name == step.Name }) {
		step.Name = "lattice-" + step.Name
	}
	m.Steps = append(m.Steps, step)
}
