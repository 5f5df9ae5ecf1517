package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"
)

const serviceTimeout = 2 * time.Minute

// Service is a server that commands use, such as a database. Any of its scripts may be empty.
type Service struct {
	Name          string
	Line          int
	Start, Health Command
	PostStart     []Command
	// Timeout is how long it may take to become healthy.
	Timeout time.Duration
}

// Commands lists its scripts.
func (s Service) Commands() []Command {
	return slices.DeleteFunc(slices.Concat([]Command{s.Start, s.Health}, s.PostStart), func(c Command) bool { return c.Run == "" })
}

// UsesServices guesses from its name whether a step may use the services. A
// build comes first, since a service may be what it builds.
func (s Step) UsesServices() bool {
	stem := strings.ToLower(s.Stem())
	return s.RunsTests() || s.Integrates() || !strings.Contains(stem, "build") && !strings.Contains(stem, "lint")
}

// Integrates is true for a step that says that it tests the code with its services.
func (s Step) Integrates() bool {
	stem := strings.ToLower(s.Stem())
	return s.SkipWhen == NoIntegration || strings.Contains(stem, "integration") || strings.Contains(stem, "e2e")
}

type serviceEntry struct {
	Name      string   `yaml:"name"`
	Health    string   `yaml:"health"`
	Start     string   `yaml:"start"`
	PostStart scripts  `yaml:"post_start"`
	Timeout   duration `yaml:"timeout"`
}

// scripts is written as one script, or as a list.
type scripts []string

func (s *scripts) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*s = scripts{node.Value}
		return nil
	}
	if node.Decode((*[]string)(s)) != nil {
		return &Error{node.Line, "post_start must be a command or a list of commands"}
	}
	return nil
}

func (s scope) services(entries []located[serviceEntry], commandTimeout time.Duration) (services []Service, err error) {
	for i, located := range entries {
		entry := located.value
		service := Service{
			Name: cmp.Or(strings.TrimSpace(entry.Name), fmt.Sprint(i+1)), Line: located.line, Timeout: cmp.Or(time.Duration(entry.Timeout), serviceTimeout),
		}
		var commands []Command
		for _, script := range append([]string{entry.Start, entry.Health}, entry.PostStart...) {
			command, err := s.command(commandEntry{Name: service.Name, Run: script, Timeout: duration(commandTimeout)}, service.Line)
			if err != nil {
				return nil, err
			}
			commands = append(commands, command)
		}
		service.Start, service.Health, service.PostStart = commands[0], commands[1], commands[2:]
		if len(service.Commands()) > 0 {
			services = append(services, service)
		}
	}
	return services, nil
}
