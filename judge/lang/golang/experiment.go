package golang

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"lattice/judge/lang"
	"lattice/judge/lang/golang/goproof"
)

// conduct carries out an experiment in place of one go test command.
func conduct(dir string, experiment *lang.Experiment, in *invocation, goTool string, packages *layout) error {
	checkout, err := filepath.EvalSymlinks(packages.checkout)
	if err != nil {
		return err
	}
	command := goproof.Command{
		GoTool: goTool, Checkout: checkout, Here: packages.here, Packages: map[string][]string{},
		BuildFlags: in.buildFlags(), TestFlags: in.testFlags(), OwnCompilerFlags: in.has("gcflags", "compiler"), OwnLinkerFlags: in.has("ldflags", "compiler"),
		Overlay: in.values["overlay"], Exec: strings.Fields(in.values["exec"]), Starters: sync.OnceValue(packages.startingProcesses),
	}
	if command.Overlay != "" && !filepath.IsAbs(command.Overlay) {
		command.Overlay = filepath.Join(checkout, packages.here, command.Overlay)
	}
	listed, err := in.list(goTool)
	if err != nil {
		return err
	}
	for _, importPath := range listed {
		arguments := []string{importPath}
		if importPath == namedFiles {
			arguments = in.packages
		}
		command.Packages[in.folderOf(importPath, packages)] = arguments
	}
	targets := slices.DeleteFunc(slices.Clone(experiment.Targets), func(target lang.Target) bool {
		return command.Packages[path.Dir(target.File)] == nil || len(target.Names) == 0 || !in.selects(target.Names[0])
	})
	if len(targets) == 0 {
		return nil
	}
	return goproof.Conduct(dir, experiment, targets, command)
}

// selects reports whether -run and -skip may let a test function run.
func (in *invocation) selects(function string) bool {
	matches := func(flag string) (matched, known bool) {
		pattern := in.values[flag]
		matched, err := regexp.MatchString(pattern, function)
		// A slash brings in subtests, by rules that only package testing has.
		return matched, err == nil && pattern != "" && !strings.Contains(pattern, "/")
	}
	run, runKnown := matches("run")
	skip, skipKnown := matches("skip")
	return (run || !runKnown) && (!skip || !skipKnown)
}
