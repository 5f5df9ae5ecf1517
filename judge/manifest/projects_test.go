package manifest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const severalProjects = `commands: { lint: markdownlint . }
judge:
  api/unit-test: warn
  unit-test: block
  projects:
    - dir: ./services/api/
      language: Go
      commands: &go { build: go build ./..., test: "go test ./... # all" }
    - name: contest
      dir: my web
      commands: { build: npm run build }
      depends_on: [api]
      watches: [/proto/**]
      setup: [npm ci]
    - { dir: ., commands: *go, setup: off }
`

func TestProjects(t *testing.T) {
	m, err := Parse([]byte(severalProjects), nil)
	require.NoError(t, err)
	var commands []string
	for _, step := range m.Steps {
		if step.Builtin == "" {
			commands = append(commands, step.Name+": "+step.Run)
			assert.Equal(t, step.Stem() == "unit-test", step.RunsTests(), step.Name)
		}
	}
	assert.Equal(t, []string{
		"api/build: (cd ./services/api && go build ./...)", "contest/build: (cd './my web' && npm run build)", "root/build: go build ./...",
		"lint: markdownlint .",
		"api/unit-test: (cd ./services/api && {\ngo test ./... # all\n})", "root/unit-test: go test ./... # all",
	}, commands)
	assert.Equal(t, Project{
		Name: "contest", Dir: "my web", DependsOn: []string{"api"}, Watches: []string{"proto/**"}, CustomSetup: true, Line: 9,
		Setup: []Command{{"contest/setup", "(cd './my web' && npm ci)", defaultTimeout, 14, "contest"}},
	}, m.Project("contest"))
	assert.Equal(t, Warn, m.Judge.LevelOf(Step{Command: Command{Name: "api/unit-test", Project: "api"}}))
	assert.Equal(t, Block, m.Judge.LevelOf(Step{Command: Command{Name: "root/unit-test", Project: "root"}}))
}

func TestFaultsOfProjects(t *testing.T) {
	for cause, edit := range map[string][2]string{
		"outside the repository":       {"my web", "../web"},
		"has no dir":                   {"dir: ., ", ""},
		"already a project named":      {"contest", "api"},
		`no project "apy" (did you`:    {"[api]", "[apy]"},
		`did you mean "depends_on: "`:  {"depends_on", "depends-on"},
		`unknown key "needs"`:          {"depends_on", "needs"},
		"not a valid glob":             {"/proto/**", "'[a'"},
		"no step runs commands.e2e":    {"build: npm", "e2e: npm"},
		"has no commands":              {"commands: *go, ", ""},
		"without spaces":               {"name: contest", "name: ''"},
		`unknown key "api/setup"`:      {"api/unit-test: warn", "api/setup: off"},
		"projects must be a list, not": {severalProjects, "judge: { projects: { a: b } }"},
	} {
		_, err := Parse([]byte(strings.Replace(severalProjects, edit[0], edit[1], 1)), nil)
		assert.ErrorContains(t, err, cause)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(generated)
	f.Add(severalProjects)
	f.Fuzz(func(t *testing.T, content string) {
		m, err := Parse([]byte(content), nil)
		if err != nil {
			require.IsType(t, &Error{}, err)
			return
		}
		names, gates := map[string]bool{}, map[string]bool{}
		for _, step := range m.Steps {
			require.False(t, names[step.Name], "two steps are named %q", step.Name)
			names[step.Name], gates[step.Builtin] = true, true
			require.Equal(t, step.Project, m.Project(step.Project).Name)
		}
		require.True(t, gates["proof"] && gates["integrity"] && gates[StepManifest])
	})
}
