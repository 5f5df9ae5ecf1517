package jsproof

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// builds brings mutants to the files that a build has made from committed ones.
type builds struct {
	// dir holds the compiled copies. It is made on demand.
	dir string
	// traced has the built files seen so far, and is true for those that compile.cjs could reproduce.
	traced map[string]bool
}

// compileJob asks for Rewritten to be compiled into Output as Source was into Built.
type compileJob struct {
	Built, Source, Rewritten, Output string
}

// trace looks into the built files that a trial has newly loaded. It reports
// whether any now has mutants, so that the trial is worth repeating.
func (h *harness) trace(l *launch, loaded []string, deadline time.Time) (more bool, err error) {
	var jobs []compileJob
	for _, file := range loaded {
		if _, seen := h.builds.traced[file]; seen || h.plan.isCommitted(file) {
			continue
		}
		h.builds.traced[file] = false
		if source := h.plan.sourceOf(file); source != "" {
			if h.builds.dir == "" {
				if h.builds.dir, err = os.MkdirTemp("", "lattice-built-"); err != nil {
					return false, err
				}
			}
			source = path.Join(h.plan.Checkout, source)
			jobs = append(jobs, compileJob{file, source, h.plan.Rewritten[source], filepath.Join(h.builds.dir, strconv.Itoa(len(h.builds.traced)))})
		}
	}
	for i, reproduced := range h.compile(l, jobs, deadline) {
		if h.builds.traced[jobs[i].Built] = reproduced; reproduced && jobs[i].Rewritten != "" {
			h.plan.Rewritten[jobs[i].Built], more = jobs[i].Output, true
		}
	}
	return more, nil
}

// compile says which jobs succeeded. If the project's compiler fails, none did,
// and their code is beyond mutants.
func (h *harness) compile(l *launch, jobs []compileJob, deadline time.Time) []bool {
	input, err := json.Marshal(struct {
		Checkout string
		Jobs     []compileJob
	}{h.plan.Checkout, jobs})
	if err != nil || len(jobs) == 0 {
		return nil
	}
	ctx, cancel := context.WithDeadline(context.Background(), deadline)
	defer cancel()
	cmd := exec.CommandContext(ctx, l.Program, filepath.Join(h.plan.Dir, "compile.cjs"))
	cmd.Env, cmd.Stdin = []string{"PATH=" + os.Getenv("PATH")}, bytes.NewReader(input)
	var reproduced []bool
	if output, err := cmd.Output(); err != nil || json.Unmarshal(output, &reproduced) != nil || len(reproduced) != len(jobs) {
		return nil
	}
	return reproduced
}

// ranUnbroken reports whether a process ran code that mutants cannot reach:
// what was not rewritten, was built in some unknown way, or was read unseen.
func (h *harness) ranUnbroken(l *launch, loaded []string) bool {
	return !slices.Contains(loaded, l.Entry) || slices.ContainsFunc(loaded, func(file string) bool {
		return h.plan.Rewritten[file] == "" && (!h.plan.isCommitted(file) && !h.builds.traced[file] || !h.plan.servesTests(file))
	})
}
