package adopt

import (
	"path"
	"slices"
	"strings"

	"lattice/judge/script"
)

// starts reports whether a command opens with one of some programs, each with any subcommand after a colon.
func starts(words []string, programs string) bool {
	return slices.ContainsFunc(strings.Fields(programs), func(entry string) bool {
		program, subcommand, _ := strings.Cut(entry, ":")
		return path.Base(words[0]) == program && (subcommand == "" || slices.Contains(words[1:min(len(words), 3)], subcommand))
	})
}

func hasWord(words []string, wanted ...string) bool {
	return slices.ContainsFunc(words[1:], func(word string) bool { return slices.Contains(wanted, word) })
}

// asksToWatch reports whether an argument keeps a program running.
func asksToWatch(program, word string) bool {
	return slices.Contains([]string{"--watch", "--watchAll", "--watch-all", "--watch=true", "--watchAll=true", "--looponfail", "--continuous"}, word) ||
		word == "-w" && starts([]string{program}, "tsc mocha vitest ava rollup webpack") || program == "vitest" && slices.Contains([]string{"watch", "dev", "--ui"}, word)
}

func watches(words []string) bool {
	return slices.ContainsFunc(words[1:], func(word string) bool { return asksToWatch(words[0], word) }) ||
		starts(words, "nodemon ptw pytest-watch watchexec air entr cargo:watch") ||
		starts(words, "ng:test karma:start") && !hasWord(words, "--watch=false", "--no-watch", "--single-run")
}

// watchesOutsideCI is true of a runner that decides by its surroundings.
func watchesOutsideCI(words []string) bool {
	return starts(words, "vitest react-scripts:test craco:test") && !hasWord(words, "run", "--run", "--watch=false", "--watchAll=false", "--no-watch")
}

// unfit says why a command is no use to a judge, or is empty.
func unfit(words []string) string {
	switch {
	case watches(words):
		return "watches for changes, and never ends"
	case starts(words, "docker docker-compose podman kubectl"):
		return "needs containers"
	case starts(words, "playwright cypress wdio nightwatch karma ng:test"):
		return "needs a browser"
	case starts(words, "curl wget pip:install pip3:install uv:sync uv:pip poetry:install pre-commit tox nox go:get go:install npm:ci npm:install yarn:install pnpm:install"),
		starts(words, "go:run") && strings.Contains(strings.Join(words, " "), "@"):
		return "downloads, which only setup may do"
	case hasWord(words, "--fix", "--write"), starts(words, "gofmt goimports gofumpt prettier") && hasWord(words, "-w"):
		return "rewrites the code"
	default:
		return ""
	}
}

// runner is a test runner whose results Lattice reads.
type runner struct {
	name, language string
	// programs is as for starts.
	programs string
	proves   bool
}

var runners = []runner{
	{"go test", "go", "go:test gotestsum", true},
	{"pytest", "python", "pytest py.test", true},
	{"unittest", "python", "unittest", true},
	{"Django's test runner", "python", "manage.py:test django:test django-admin:test", true},
	{"node --test", "node", "node:--test tsx:--test", true},
	{"Jest", "node", "jest jest.js react-scripts:test craco:test", true},
	{"Vitest", "node", "vitest", true},
	{"Maven", "java", "mvn mvnw", false},
	{"Gradle", "java", "gradle gradlew", false},
	{"cargo test", "rust", "cargo:test", false},
}

// runnerOf also finds a runner that another program starts, such as a coverage tool.
func runnerOf(step script.Step) (found runner, words []string) {
	words = step.Command()
	if starts(words, "echo printf") {
		return found, nil
	}
	for i := range words {
		for _, r := range runners {
			// Node takes any number of flags before --test.
			if starts(words[i:], r.programs) || r.name == "node --test" && starts(words[i:], "node") && hasWord(words[i:], "--test") {
				return r, words[i:]
			}
		}
	}
	return found, nil
}

func runnersOf(steps []script.Step) []runner {
	var found []runner
	for _, step := range steps {
		if r, words := runnerOf(step); words != nil && !slices.Contains(found, r) {
			found = append(found, r)
		}
	}
	return found
}

func isWatching(step script.Step) bool { return watches(step.Command()) }
