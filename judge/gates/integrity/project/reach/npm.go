package reach

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"lattice/judge/gates/integrity/project/config"
	"lattice/judge/lang"
	"lattice/judge/script"
)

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
	if scripts.Get(name) == nil {
		return nil, false
	}
	return slices.Concat(
		within(step, scripts.Get("pre"+name).String(), dir, file, false),
		within(step, scripts.Get(name).String()+quoted(args), dir, file, false),
		within(step, scripts.Get("post"+name).String(), dir, file, false),
	), true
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
