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

// launch is how the runner would have started the process of one test file.
type launch struct {
	// Entry is the full path of the file.
	Entry, Program, Dir string
	Args, Env           []string
}

// Shim conducts the experiment in a runner's folder, for the launches on its input.
func Shim(args []string) int {
	if err := conduct(args[0]); err != nil {
		fmt.Fprintln(os.Stderr, "lattice:", err)
		return 1
	}
	return 0
}

func conduct(dir string) error {
	h := &harness{subjects: map[int]*subject{}, builds: builds{traced: map[string]bool{}}}
	var launches []*launch
	content, err := os.ReadFile(filepath.Join(dir, planFile))
	if err != nil {
		return err
	}
	experiment, err := trial.Load(dir)
	if err := errors.Join(err, json.Unmarshal(content, &h.plan), json.NewDecoder(os.Stdin).Decode(&launches)); err != nil {
		return err
	}
	targets := slices.DeleteFunc(slices.Clone(experiment.Targets), func(target lang.Target) bool {
		h.subjects[target.ID] = &subject{Target: target, launches: h.plan.launchesOf(target, launches)}
		return len(h.subjects[target.ID].launches) == 0
	})
	if len(targets) == 0 {
		return nil
	}
	defer h.spares.close()
	err = trial.Conduct(dir, experiment, targets, h)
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
