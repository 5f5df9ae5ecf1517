package jsproof

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/trial"
)

// launch is how the runner would have run one test file.
type launch struct {
	// Entry is the full path of the file.
	Entry, Program, Dir string
	Args, Env           []string
	// Worker is the same for the launches that one worker of Jest or Vitest can run.
	Worker int
	// SetUp lists the files that the runner loads before it.
	SetUp []string
	// fresh is true when its tests cannot be run twice in one worker.
	fresh bool
	// usesPackages is true once its tests have loaded an installed package, which may remember them.
	usesPackages bool
}

// Shim conducts the experiment in node's folder, for the launches on its input.
func Shim(args []string) int {
	var launches []*launch
	if err := json.NewDecoder(os.Stdin).Decode(&launches); err != nil {
		return exitCode(err)
	}
	processes := &spares{dir: args[0]}
	defer processes.close()
	return exitCode(conduct(args[0], args[0], launches, processes, func(h *harness) trial.Harness { return h }))
}

func exitCode(err error) int {
	if err != nil {
		fmt.Fprintln(os.Stderr, "lattice:", err)
		return 1
	}
	return 0
}

func conduct(dir, planDir string, launches []*launch, processes processes, adapt func(*harness) trial.Harness) error {
	h := &harness{processes: processes, subjects: map[int]*subject{}, builds: builds{traced: map[string]bool{}}}
	content, err := os.ReadFile(filepath.Join(planDir, planFile))
	if err != nil {
		return err
	}
	experiment, err := trial.Load(dir)
	if err := errors.Join(err, json.Unmarshal(content, &h.plan)); err != nil {
		return err
	}
	// A set-up file serves the tests, whatever it is called.
	for _, l := range launches {
		for _, file := range l.SetUp {
			if h.plan.isCommitted(file) {
				h.plan.Committed[h.plan.relative(file)] = true
				delete(h.plan.Rewritten, file)
			}
		}
	}
	targets := slices.DeleteFunc(slices.Clone(experiment.Targets), func(target lang.Target) bool {
		h.subjects[target.ID] = &subject{Target: target, launches: h.plan.launchesOf(target, launches)}
		return len(h.subjects[target.ID].launches) == 0
	})
	if len(targets) == 0 {
		return nil
	}
	err = trial.Conduct(dir, experiment, targets, adapt(h))
	return errors.Join(err, os.RemoveAll(h.builds.dir))
}

// launchesOf lists the launches that may run a target: that of its file, else
// those of files compiled from it, else those of files that name it.
func (p *plan) launchesOf(target lang.Target, launches []*launch) []*launch {
	for _, fits := range []func(*launch) bool{
		func(l *launch) bool { return p.relative(l.Entry) == target.File },
		func(l *launch) bool { return !p.isCommitted(l.Entry) && p.sourceOf(l.Entry) == target.File },
		func(l *launch) bool {
			content, err := os.ReadFile(l.Entry)
			return err == nil && bytes.Contains(content, []byte("/"+stem(target.File)))
		},
	} {
		if found := slices.DeleteFunc(slices.Clone(launches), func(l *launch) bool { return !fits(l) }); len(found) > 0 {
			return found
		}
	}
	return nil
}

func (p *plan) relative(file string) string { return strings.TrimPrefix(file, p.Checkout+"/") }

func (p *plan) isCommitted(file string) bool {
	_, committed := p.Committed[p.relative(file)]
	return committed
}

func (p *plan) servesTests(file string) bool { return p.Committed[p.sourceOf(file)] }

// sourceOf gives the committed file that a file is, or else the one with its
// stem whose folders end most like its own.
func (p *plan) sourceOf(file string) string {
	if p.isCommitted(file) {
		return p.relative(file)
	}
	best, most := "", -1
	for source := range p.Committed {
		if stem(source) != stem(file) {
			continue
		}
		shared := 0
		for _, folder := range strings.Split(path.Dir(source), "/") {
			if lang.Under(p.relative(file), folder) {
				shared++
			}
		}
		if shared > most || shared == most && (len(source) < len(best) || len(source) == len(best) && source < best) {
			best, most = source, shared
		}
	}
	return best
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
