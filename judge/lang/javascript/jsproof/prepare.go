package jsproof

import (
	"embed"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strconv"

	"lattice/judge/lang"
)

//go:embed *.cjs
var scripts embed.FS

const planFile = "proof.json"

// plan is what the scripts and the shim know of an experiment, beyond its own file.
type plan struct {
	// Shim is the command that conducts it.
	Shim []string
	// Dir is the runner's folder.
	Dir, Checkout string
	Switch        string
	// Rewritten maps the full paths of production files to those of their rewritten copies.
	Rewritten map[string]string
	// Committed holds the commit's scripts, and is true for those that serve tests.
	Committed map[string]bool
	// Ordinals counts, for each target, the earlier declarations with its title.
	Ordinals map[int]int
}

// Prepare installs what conducts a run's experiment. The preloaded script
// starts it: see enrol.cjs. isTestCode tells the tests' own files by their path.
func Prepare(run *lang.Run, isTestCode func(file string) bool) error {
	p := plan{
		Shim: []string{run.Self, lang.ShimArg, run.Runner, run.Inside("")}, Dir: run.Inside(""), Checkout: run.Checkout, Switch: switchName,
		Rewritten: map[string]string{}, Committed: map[string]bool{}, Ordinals: map[int]int{},
	}
	var errs []error
	for file, source := range run.Experiment.Sources {
		name := path.Join("rewritten", strconv.Itoa(len(p.Rewritten)))
		p.Rewritten[path.Join(run.Checkout, file)] = run.Inside(name)
		errs = append(errs, run.Write(name, string(source)))
	}
	for _, file := range run.Source.Paths() {
		if isScript(file) {
			p.Committed[file] = isTestCode(file)
		}
	}
	for _, target := range run.Experiment.Targets {
		p.Ordinals[target.ID] = ordinal(run, target)
	}
	content, err := json.Marshal(p)
	return errors.Join(append(errs, err, Install(run, scripts), run.Write(planFile, string(content)))...)
}

// Install copies scripts to the runner's folder.
func Install(run *lang.Run, scripts embed.FS) error {
	entries, err := scripts.ReadDir(".")
	errs := []error{err}
	for _, entry := range entries {
		content, err := scripts.ReadFile(entry.Name())
		errs = append(errs, err, run.Write(entry.Name(), string(content)))
	}
	return errors.Join(errs...)
}

func isScript(file string) bool {
	return slices.Contains([]string{".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx"}, path.Ext(file))
}

func ordinal(run *lang.Run, target lang.Target) int {
	earlier := 0
	for _, test := range run.Named(target.File, target.Names[len(target.Names)-1]) {
		var names []string
		for at := test; at != nil; at = at.Parent {
			names = slices.Insert(names, 0, at.Name)
		}
		if test.Line < target.Line && slices.EqualFunc(names, target.Names, func(declared, run string) bool { return declared == "" || declared == run }) {
			earlier++
		}
	}
	return earlier
}
