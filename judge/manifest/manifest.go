// Package manifest reads lattice/manifest.yaml: the rules of a repository.
package manifest

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Path is where a repository keeps its manifest.
const Path = "lattice/manifest.yaml"

// DefaultKnowledgeDir holds knowledge unless context.knowledge.dir says otherwise.
const DefaultKnowledgeDir = "lattice/context/knowledge"

// DefaultSpecsDir is where specs live unless specs.dir says otherwise.
const DefaultSpecsDir = "lattice/specs"

// Manifest is a repository's rules, checked and with defaults filled in.
type Manifest struct {
	Name     string
	Language string
	Tools    []Tool
	// Services are started for the commands. TestServices are only ever checked.
	Services, TestServices []Service
	Specs                  Specs
	// KnowledgeDir holds the pages that specs cite.
	KnowledgeDir string
	// CentralRepo is the git address of the knowledge that projects share.
	CentralRepo string
	// CentralDir, CentralMode and CentralConflict are the other keys of context.central, as written.
	CentralDir, CentralMode, CentralConflict string
	// CategoriesFile holds the rules that classify failures.
	CategoriesFile string
	// Steps is the whole pipeline in order, the steps that always run included.
	Steps   []Step
	Plugins []Command
	Judge   Judge
	// Projects is empty for a repository that is one project.
	Projects []Project
}

// Commands lists every script that the manifest can run.
func (m *Manifest) Commands() []Command {
	commands := slices.Concat(m.Judge.Setup, m.Plugins)
	for _, project := range m.Projects {
		commands = append(commands, project.Setup...)
	}
	if m.Judge.Reviewer != nil {
		commands = append(commands, *m.Judge.Reviewer)
	}
	for _, tool := range m.Tools {
		commands = append(commands, tool.Command)
	}
	for _, service := range m.Services {
		commands = append(commands, service.Commands()...)
	}
	for _, step := range m.Steps {
		if step.Builtin == "" {
			commands = append(commands, step.Command)
		}
	}
	return commands
}

// Command is a shell script from the manifest. Its ${commands.*} variables are
// already replaced, and a project's script goes to its folder by itself.
type Command struct {
	Name    string
	Run     string
	Timeout time.Duration
	// Line is its place in the manifest.
	Line int
	// Project is empty for a command of the repository as a whole.
	Project string
}

// Tool is a program that bootstrap looks for, by running its Command.
type Tool struct {
	Command
	Required bool
}

// Specs says where specs live and what they must hold.
type Specs struct {
	Dir              string   `yaml:"dir"`
	Active           string   `yaml:"active"`
	RequiredSections []string `yaml:"required_sections"`
	RiskCategories   []string `yaml:"risk_categories"`
	RequiredFor      []string `yaml:"required_for"`
	// Paths are globs of spec files that live outside the usual places.
	Paths []string `yaml:"paths"`
	// OpenAPI lists the files of drift.routes.openapi, which bind as specs do.
	OpenAPI []string `yaml:"-"`
}

// Step is one step of the pipeline.
type Step struct {
	Command
	// Builtin names the gate that does the step's work. It is empty for a
	// command of the repository's own.
	Builtin string
	// Args are the literal arguments of the script that Builtin replaces.
	Args     []string
	SkipWhen Condition
	// SpeaksProtocol means that the command's exit 2 asks for a person.
	SpeaksProtocol bool
}

// RunsTests guesses from its name whether a step runs tests. No verdict rests
// on the guess, only which steps a partial run or a trial on the base needs.
func (s Step) RunsTests() bool {
	return s.Builtin == "" && strings.Contains(strings.ToLower(s.Stem()), "test")
}

// Prepares guesses from its name whether later steps need what a command leaves behind.
func (s Step) Prepares() bool {
	return s.Builtin == "" && s.Run != "" && !s.RunsTests() && !strings.Contains(strings.ToLower(s.Stem()), "lint")
}

// Stem is the step's name without its project's.
func (s Step) Stem() string {
	if s.Project == "" {
		return s.Name
	}
	return strings.TrimPrefix(s.Name, s.Project+"/")
}

// Condition is a value of skip_when. Any other value never holds.
type Condition string

// The conditions that can skip a step.
const (
	NoSpec        Condition = "no_spec"
	NoCode        Condition = "no_code"
	NoIntegration Condition = "no_integration"
)

// Error is a fault in a manifest.
type Error struct {
	// Line is 0 for the file as a whole.
	Line  int
	Cause string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return Path + ": " + e.Cause
	}
	return fmt.Sprintf("%s:%d: %s", Path, e.Line, e.Cause)
}
