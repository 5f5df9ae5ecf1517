package manifest

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"lattice/judge/lang"
	"lattice/judge/lazy"
)

// Project is a folder of the repository with commands of its own.
type Project struct {
	Name string
	// Dir is "." for the repository's root.
	Dir      string
	Language string
	// DependsOn names the projects whose changes affect this one.
	DependsOn []string
	// Watches are globs of other files that affect it.
	Watches []string
	// Setup replaces the default dependency commands when CustomSetup is set.
	Setup       []Command
	CustomSetup bool
	Line        int
}

// Holds reports whether a path is the project's folder, or lies below it.
func (p Project) Holds(file string) bool {
	return p.Dir == "." || strings.HasPrefix(file+"/", p.Dir+"/")
}

// Within makes a script start in the project's folder. As part of the script's
// text, the folder is seen by whatever reads it, and by a user who copies it.
func (p Project) Within(script string) string {
	if script == "" || p.Dir == "." {
		return script
	}
	if strings.ContainsAny(strings.ReplaceAll(script, "&&", ""), "#;|&()\\\n") {
		script = "{\n" + script + "\n}"
	}
	return lang.InFolder(p.Dir, script)
}

// Project returns the project of a name. The empty name stands for the
// repository as a whole, which owns the steps that are no project's.
func (m *Manifest) Project(name string) Project {
	if i := slices.IndexFunc(m.Projects, func(p Project) bool { return p.Name == name }); i >= 0 {
		return m.Projects[i]
	}
	return Project{Dir: ".", Language: m.Language, Setup: m.Judge.Setup, CustomSetup: m.Judge.CustomSetup}
}

const (
	maxProjects = 200
	// projectName keeps a name usable in --only, and apart from its step's.
	projectName = `^[^\s/,]+$`
)

var validProjectName = lazy.Regexp(projectName)

type projectEntry struct {
	Name      string                     `yaml:"name"`
	Dir       string                     `yaml:"dir"`
	Language  string                     `yaml:"language"`
	Commands  map[string]located[string] `yaml:"commands"`
	DependsOn []string                   `yaml:"depends_on"`
	Watches   []string                   `yaml:"watches"`
	Setup     yaml.Node                  `yaml:"setup"`
}

// scope is whose commands a script may use, and where it runs.
type scope struct {
	project  Project
	commands map[string]located[string]
	// used holds the names of the commands that some script has used.
	used map[string]bool
}

func newScope(project Project, commands map[string]located[string]) scope {
	return scope{project, commands, map[string]bool{}}
}

// serves reports whether a script uses a command that the scope defines.
func (s scope) serves(script string) bool {
	for name, command := range s.commands {
		if strings.TrimSpace(command.value) != "" && strings.Contains(script, "${commands."+name+"}") {
			return true
		}
	}
	return false
}

// checkUsed refuses a project's command that would silently never run.
func (s scope) checkUsed() error {
	for _, name := range slices.Sorted(maps.Keys(s.commands)) {
		if command := s.commands[name]; !s.used[name] && strings.TrimSpace(command.value) != "" {
			return &Error{command.line, fmt.Sprintf("no step runs commands.%s of the project %q: use ${commands.%[1]s} in pipeline.steps", name, s.project.Name)}
		}
	}
	if len(s.used) == 0 {
		return &Error{s.project.Line, fmt.Sprintf("the project %q has no commands", s.project.Name)}
	}
	return nil
}

func (doc *document) readProjects() ([]scope, error) {
	var entries []located[projectEntry]
	for pair := range slices.Chunk(resolved(&doc.Judge).Content, 2) {
		if pair[0].Value == "projects" {
			if err := pair[1].Decode(&entries); err != nil {
				return nil, fromYAML(err)
			}
		}
	}
	if len(entries) > maxProjects {
		return nil, &Error{entries[0].line, fmt.Sprintf("judge.projects is over the limit of %d projects", maxProjects)}
	}
	var scopes []scope
	var names []string
	for _, entry := range entries {
		s, err := readProject(entry.value, entry.line)
		if err != nil {
			return nil, err
		}
		if slices.Contains(names, s.project.Name) {
			return nil, &Error{entry.line, fmt.Sprintf("there is already a project named %q: give this one another name", s.project.Name)}
		}
		scopes, names = append(scopes, s), append(names, s.project.Name)
	}
	for _, s := range scopes {
		for _, name := range s.project.DependsOn {
			if !slices.Contains(names, name) {
				return nil, &Error{s.project.Line, fmt.Sprintf("depends_on: there is no project %q%s; files go under watches", name, Suggest(name, names))}
			}
		}
	}
	return scopes, nil
}

func readProject(entry projectEntry, line int) (scope, error) {
	dir := path.Clean(strings.ReplaceAll(strings.TrimSpace(entry.Dir), `\`, "/"))
	name := cmp.Or(strings.TrimSpace(entry.Name), path.Base(dir))
	if name == "." {
		name = "root"
	}
	switch {
	case strings.TrimSpace(entry.Dir) == "":
		return scope{}, &Error{line, `this project has no dir: give its folder, or "." for the repository's root`}
	case !filepath.IsLocal(dir):
		return scope{}, &Error{line, fmt.Sprintf("dir %q is outside the repository", entry.Dir)}
	case !validProjectName().MatchString(name):
		return scope{}, &Error{line, fmt.Sprintf("%q cannot name a project: give it a name without spaces, slashes or commas", name)}
	}
	if err := cleanGlobs(entry.Watches, "watches", line); err != nil {
		return scope{}, err
	}
	s := newScope(Project{
		Name: name, Dir: dir, Language: keyword(entry.Language), DependsOn: entry.DependsOn, Watches: entry.Watches,
		CustomSetup: !entry.Setup.IsZero(), Line: line,
	}, entry.Commands)
	var err error
	if s.project.CustomSetup {
		s.project.Setup, err = s.setup(resolved(&entry.Setup))
	}
	return s, err
}
