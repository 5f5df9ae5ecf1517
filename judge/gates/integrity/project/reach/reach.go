// Package reach follows a command through package scripts, make targets and
// shell scripts, down to the programs that it runs.
package reach

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"lattice/judge/gates/integrity/project/config"
	"lattice/judge/gates/integrity/project/makefile"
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
	return f.scriptFile(step)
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

func (f *Follower) make(step script.Step, args []string) ([]script.Step, bool) {
	dir, name := step.Dir, ""
	var goals, overrides []string
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "-C" && i+1 < len(args):
			i++
			dir = path.Join(dir, args[i])
		case arg == "-f" && i+1 < len(args):
			i++
			name = args[i]
		case arg == "-s", arg == "-k", arg == "--no-print-directory", strings.HasPrefix(arg, "-j"):
		case strings.HasPrefix(arg, "-"):
			step = step.Under("make " + arg)
		case strings.Contains(arg, "="):
			overrides = append(overrides, arg)
		default:
			goals = append(goals, arg)
		}
	}
	for _, usual := range []string{"GNUmakefile", "makefile", "Makefile"} {
		if name == "" && f.Files.Has(path.Join(dir, usual)) {
			name = usual
		}
	}
	if name == "" {
		return nil, false
	}
	parsed := makefile.Parse(name, overrides, func(pattern string) string { return f.included(path.Join(dir, pattern)) })
	lines, err := parsed.Lines(goals, func(file string) bool {
		return f.Files.Has(path.Join(dir, file)) || len(f.Files.Under(path.Join(dir, file))) > 0
	})
	if err != nil {
		f.Files.Faults[path.Join(dir, name)] = err
	}
	var steps []script.Step
	for _, line := range lines {
		steps = append(steps, within(step.Under(line.Guards...), line.Text, dir, path.Join(dir, line.File), false)...)
	}
	return steps, true
}

// included is the text of a makefile, or of all those that a glob matches.
func (f *Follower) included(pattern string) string {
	if !strings.Contains(pattern, "*") {
		return f.Files.Text(pattern)
	}
	var text strings.Builder
	for _, file := range f.Files.Under(path.Dir(pattern)) {
		if doublestar.MatchUnvalidated(pattern, file) {
			text.WriteString(f.Files.Text(file) + "\n")
		}
	}
	return text.String()
}

func (f *Follower) packageScript(step script.Step, manager string, args []string) ([]script.Step, bool) {
	dir, everywhere := step.Dir, false
	var words []string
	for i := 0; i < len(args); i++ {
		switch flag, value, joined := strings.Cut(args[i], "="); {
		case flag == "--":
			words, i = append(words, args[i+1:]...), len(args)
		case slices.Contains([]string{"--prefix", "--cwd", "--dir", "-C"}, flag) && (joined || i+1 < len(args)):
			if !joined {
				i++
				value = args[i]
			}
			dir = path.Join(dir, value)
		case slices.Contains([]string{"--workspaces", "-ws", "-r", "--recursive"}, flag):
			everywhere = true
		case !slices.Contains([]string{"-s", "--silent", "--if-present"}, flag):
			words = append(words, args[i])
		}
	}
	if len(words) > 1 && (words[0] == "run" || words[0] == "run-script") {
		words = words[1:]
	} else if len(words) == 0 || manager == "bun" && words[0] == "test" || manager == "npm" && words[0] != "test" && words[0] != "t" {
		return nil, false
	} else if words[0] == "t" {
		words[0] = "test"
	}
	if !everywhere {
		return f.lifecycle(step, path.Join(dir, "package.json"), words[0], words[1:])
	}
	var steps []script.Step
	for _, file := range f.Files.Under(dir) {
		if path.Base(file) == "package.json" && path.Dir(file) != dir && !lang.Incidental(file) {
			inner, _ := f.lifecycle(step, file, words[0], words[1:])
			steps = append(steps, inner...)
		}
	}
	return steps, true
}

// lifecycle is a package script between its pre and post scripts.
func (f *Follower) lifecycle(step script.Step, file, name string, args []string) ([]script.Step, bool) {
	scripts, dir := f.Files.Value(file).Get("scripts"), path.Dir(file)
	return slices.Concat(
		within(step, scripts.Get("pre"+name).String(), dir, file, false),
		within(step, scripts.Get(name).String()+quoted(args), dir, file, false),
		within(step, scripts.Get("post"+name).String(), dir, file, false),
	), scripts.Get(name) != nil
}

func (f *Follower) runAll(step script.Step, patterns []string) ([]script.Step, bool) {
	file := path.Join(step.Dir, "package.json")
	var steps []script.Step
	for _, pattern := range patterns {
		for _, name := range config.Keys(f.Files.Value(file).Get("scripts")) {
			if doublestar.MatchUnvalidated(strings.ReplaceAll(pattern, ":", "/"), strings.ReplaceAll(name, ":", "/")) {
				inner, _ := f.lifecycle(step, file, name, nil)
				steps = append(steps, inner...)
			}
		}
	}
	return steps, true
}
