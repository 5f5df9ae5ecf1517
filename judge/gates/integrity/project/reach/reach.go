// Package reach follows a command through package scripts, make targets and
// shell scripts, down to the programs that it runs.
package reach

import (
	"errors"
	"path"
	"slices"
	"strings"

	"lattice/judge/gates/integrity/project/config"
	"lattice/judge/lang"
	"lattice/judge/script"
)

// Limits far above real use, since scripts can call one another without end.
const (
	maxSteps = 2000
	maxDepth = 16
)

// Follower follows commands in one commit.
type Follower struct {
	Files *config.Files
	// Pinned has the text of the scripts that run as the base has them.
	Pinned map[string]string
	// Scripts collects the files that are run and cannot be followed.
	Scripts []string
	// Callers collects the steps that were followed.
	Callers []script.Step
	visited int
}

// Follow replaces each step that only calls others with those.
func (f *Follower) Follow(steps []script.Step) []script.Step {
	f.visited = 0
	return f.follow(steps, 0)
}

func (f *Follower) follow(steps []script.Step, depth int) []script.Step {
	var reached []script.Step
	for _, step := range steps {
		if f.visited++; f.visited > maxSteps || depth > maxDepth {
			f.Files.Faults[step.File] = errors.New("its commands call one another too often to follow")
			break
		}
		if inner, followed := f.inside(step); followed {
			f.Callers = append(f.Callers, step)
			reached = append(reached, f.follow(inner, depth+1)...)
		} else {
			reached = append(reached, step)
		}
	}
	return reached
}

func (f *Follower) inside(step script.Step) ([]script.Step, bool) {
	switch words := step.Command(); words[0] {
	case "make", "gmake":
		return f.make(step, words[1:])
	case "npm", "yarn", "pnpm", "bun":
		return f.packageScript(step, words[0], words[1:])
	case "node":
		if len(words) > 2 && words[1] == "--run" {
			return f.packageScript(step, "npm", append([]string{"run"}, words[2:]...))
		}
	case "npm-run-all", "npm-run-all2", "run-s", "run-p":
		return f.runAll(step, words[1:])
	case "sh", "bash":
		if len(words) == 3 && (words[1] == "-c" || words[1] == "-ec") {
			return within(step, words[2], step.Dir, step.File, words[1] == "-ec"), true
		}
	}
	for _, name := range taskFiles[step.Command()[0]] {
		f.Scripts = append(f.Scripts, path.Join(step.Dir, name))
	}
	return f.scriptFile(step)
}

// taskFiles are the scripts of the task runners that we cannot follow.
var taskFiles = map[string][]string{
	"nox": {"noxfile.py"}, "invoke": {"tasks.py"}, "rake": {"Rakefile"}, "mage": {"magefile.go"},
	"just": {"justfile", "Justfile", ".justfile"}, "task": {"Taskfile.yml", "Taskfile.yaml"},
}

// within flattens a text that a step runs.
func within(caller script.Step, text, dir, file string, stopsOnError bool) []script.Step {
	steps := script.Steps(text, stopsOnError)
	for i, step := range steps {
		step.Dir, step.File = path.Join(dir, step.Dir), file
		steps[i] = step.Under(caller.Guards...)
	}
	return steps
}

func quoted(words []string) string {
	var text strings.Builder
	for _, word := range words {
		text.WriteString(" " + lang.Quote(word))
	}
	return text.String()
}

func (f *Follower) scriptFile(step script.Step) ([]script.Step, bool) {
	words := slices.Clone(step.Words)
	for i, word := range words {
		words[i] = strings.Replace(word, "$PROJECT_ROOT/", "./", 1)
	}
	calls, _ := script.Calls(quoted(words))
	if len(calls) != 1 {
		return nil, false
	}
	file := path.Join(step.Dir, calls[0].Script)
	text, pinned := f.Pinned[file]
	if !pinned {
		text = f.Files.Text(file)
	}
	shebang, _, _ := strings.Cut(text, "\n")
	if !IsShell(file, text) || !pinned && !f.Files.Has(file) {
		f.Scripts = append(f.Scripts, file)
		return nil, false
	}
	if len(calls[0].Args) > 0 {
		step = step.Under("given" + quoted(calls[0].Args))
	}
	return within(step, text, step.Dir, file, strings.Contains(shebang, " -e") || slices.Contains(words, "-e")), true
}

// IsShell reports whether a file is a shell script.
func IsShell(file, text string) bool {
	first, _, _ := strings.Cut(text, "\n")
	return path.Ext(file) == ".sh" || strings.HasPrefix(first, "#!") && strings.Contains(first, "sh")
}
