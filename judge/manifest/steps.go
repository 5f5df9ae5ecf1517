package manifest

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"
)

// Names of the steps that the judge adds before the manifest's own.
const (
	StepManifest = "manifest"
	StepSetup    = "setup"
)

const (
	defaultTimeout = 10 * time.Minute
	toolTimeout    = time.Minute
	maxSteps       = 2000
)

var (
	firstSteps = []string{StepManifest, StepSetup}
	lastSteps  = []string{"proof", "integrity"}
	// standardCommands may be used in a step without being defined.
	standardCommands = []string{"build", "lint", "test", "integration_test"}
	defaultSteps     = []stepEntry{
		{commandEntry: commandEntry{Name: "bootstrap"}},
		{commandEntry: commandEntry{Name: "spec-lint"}},
		{commandEntry: commandEntry{Name: "build", Run: "${commands.build}"}},
		{commandEntry: commandEntry{Name: "lint", Run: "${commands.lint}"}},
		{commandEntry: commandEntry{Name: "unit-test", Run: "${commands.test}"}},
		{commandEntry: commandEntry{Name: "integration-test", Run: "${commands.integration_test}"}},
		{commandEntry: commandEntry{Name: "ac-coverage"}},
		{commandEntry: commandEntry{Name: "drift-check"}},
		{commandEntry: commandEntry{Name: "compliance"}},
	}
)

type commandEntry struct {
	Name    string   `yaml:"name"`
	Run     string   `yaml:"run"`
	Timeout duration `yaml:"timeout"`
}

type stepEntry struct {
	commandEntry `yaml:",inline"`
	SkipWhen     string `yaml:"skip_when"`
	Protocol     string `yaml:"protocol"`
}

// duration is written as "90s" or "10m", or as a number of seconds.
type duration time.Duration

func (d *duration) UnmarshalYAML(node *yaml.Node) error {
	text := strings.ToLower(node.Value)
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	parsed, err := time.ParseDuration(text)
	if err != nil || parsed <= 0 {
		return &Error{node.Line, fmt.Sprintf("%q is not a length of time such as 90s or 10m", node.Value)}
	}
	*d = duration(parsed)
	return nil
}

func (doc *document) steps() ([]Step, error) {
	entries := doc.Pipeline.Steps
	if len(entries) == 0 {
		if len(doc.Commands)+len(doc.projects) == 0 {
			return nil, &Error{Cause: "there is nothing to run: add commands (build, lint, test) or pipeline.steps"}
		}
		for _, entry := range defaultSteps {
			entries = append(entries, located[stepEntry]{value: entry})
		}
	}
	var steps []Step
	for _, name := range firstSteps {
		steps = append(steps, Step{Command: Command{Name: name}, Builtin: name})
	}
	for _, s := range doc.projects {
		steps = append(steps, Step{Command: Command{Name: s.project.Name + "/" + StepSetup, Project: s.project.Name}, Builtin: StepSetup})
	}
	ours, places := len(steps), map[string]int{}
	for i, step := range steps {
		places[step.Name] = i
	}
	for _, entry := range entries {
		for _, s := range doc.scopesOf(entry.value.Run) {
			step, err := s.step(entry.value, entry.line)
			if err != nil {
				return nil, err
			}
			if i, taken := places[step.Name]; taken && i >= ours {
				return nil, &Error{entry.line, fmt.Sprintf("there is already a step named %q", step.Name)}
			} else if taken {
				// The repository had the name first, so our step gives way.
				steps[i].Name = path.Join(steps[i].Project, "lattice-"+steps[i].Builtin)
			}
			if places[step.Name], steps = len(steps), append(steps, step); len(steps) > maxSteps {
				return nil, &Error{entry.line, fmt.Sprintf("the pipeline is over the limit of %d steps", maxSteps)}
			}
		}
	}
	always := lastSteps
	if len(doc.Specs.value.RequiredFor) > 0 {
		always = slices.Concat([]string{"ac-coverage"}, always)
	}
	for _, name := range always {
		if !slices.ContainsFunc(steps, func(s Step) bool { return s.Builtin == name }) {
			step := Step{Command: Command{Name: name}, Builtin: name}
			if slices.ContainsFunc(steps, func(s Step) bool { return s.Name == name }) {
				step.Name = "lattice-" + name
			}
			steps = append(steps, step)
		}
	}
	return steps, nil
}

// scopesOf lists where a step runs: in each project that has a command which
// it uses, and in the root unless it is for the projects alone.
func (doc *document) scopesOf(script string) []scope {
	scopes := slices.DeleteFunc(slices.Clone(doc.projects), func(s scope) bool { return !s.serves(script) })
	unused := len(doc.projects) > 0 && slices.ContainsFunc(standardCommands, func(name string) bool { return script == "${commands."+name+"}" })
	if doc.root.serves(script) || len(scopes) == 0 && !unused {
		return slices.Insert(scopes, 0, doc.root)
	}
	return scopes
}

func (s scope) step(entry stepEntry, line int) (Step, error) {
	command, err := s.command(entry.commandEntry, line)
	if err != nil {
		return Step{}, err
	}
	step := Step{Command: command, SkipWhen: Condition(keyword(entry.SkipWhen)), SpeaksProtocol: entry.Protocol != ""}
	if step.SpeaksProtocol && !strings.EqualFold(entry.Protocol, "lattice") {
		return step, &Error{line, fmt.Sprintf("protocol %q is unknown: the only one is \"lattice\"", entry.Protocol)}
	}
	if step.Project != "" {
		return step, nil
	}
	if strings.TrimSpace(entry.Run) != "" {
		step.Builtin, step.Args, err = recognise(command)
		return step, err
	}
	if builtins := Builtins(); !slices.Contains(builtins, step.Name) {
		return step, &Error{line, fmt.Sprintf("step %q has no run, and is not a built-in gate%s", step.Name, Suggest(step.Name, builtins))}
	}
	step.Builtin = step.Name
	return step, nil
}

func (s scope) command(entry commandEntry, line int) (Command, error) {
	command := Command{Name: strings.TrimSpace(entry.Name), Timeout: time.Duration(entry.Timeout), Line: line, Project: s.project.Name}
	if command.Name == "" {
		return command, &Error{line, "this entry has no name"}
	}
	if command.Project != "" {
		command.Name = command.Project + "/" + command.Name
	}
	var script strings.Builder
	for rest := entry.Run; rest != ""; {
		before, after, found := strings.Cut(rest, "${commands.")
		script.WriteString(before)
		if !found {
			break
		}
		var name string
		name, rest, _ = strings.Cut(after, "}")
		defined, ok := s.commands[name]
		s.used[name] = true
		if !ok && !slices.Contains(standardCommands, name) {
			return command, &Error{line, fmt.Sprintf("commands.%s is not defined%s", name, Suggest(name, slices.Sorted(maps.Keys(s.commands))))}
		}
		if script.WriteString(defined.value); script.Len() > maxScriptBytes {
			break
		}
		command.Line = cmp.Or(command.Line, defined.line)
	}
	if script.Len() > maxScriptBytes {
		return command, &Error{command.Line, fmt.Sprintf("the command of %q is over the limit of %d KiB", command.Name, maxScriptBytes>>10)}
	}
	command.Run = s.project.Within(strings.TrimSpace(script.String()))
	return command, nil
}

// maxScriptBytes keeps a command below Linux's limit for one argument.
const maxScriptBytes = 64 << 10
