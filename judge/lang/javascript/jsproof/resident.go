package jsproof

import (
	"encoding/json"
	"net"
	"os"
	"slices"
	"time"

	"lattice/judge/lang"
	"lattice/judge/lang/trial"
)

// ResidentShim conducts the experiment in the folder of Jest or Vitest, with the
// plan in node's folder. The runner has started it, and talks to it: see host.cjs.
func ResidentShim(args []string) int {
	return exitCode(conductResident(args[0], args[1]))
}

func conductResident(dir, planDir string) error {
	var host struct {
		Socket   string
		Launches []*launch
	}
	fromHost := json.NewDecoder(os.Stdin)
	if err := fromHost.Decode(&host); err != nil {
		return err
	}
	listener, err := net.Listen("unix", host.Socket)
	if err != nil {
		return err
	}
	defer listener.Close()
	w := newWorkers(listener, host.Launches, fromHost, os.Stdout)
	defer w.retire()
	return conduct(dir, planDir, host.Launches, w, func(h *harness) trial.Harness {
		return &resident{harness: h, workers: w, cold: map[int]lang.Trial{}, shared: map[int]bool{}}
	})
}

// resident runs many trials in one worker, as long as no run leaves anything
// there that changes the next. Otherwise each trial gets a worker of its own.
type resident struct {
	*harness
	workers *workers
	// cold has each target's first run.
	cold map[int]lang.Trial
	// shared has the targets that started out in a worker which serves many runs.
	shared map[int]bool
	// longest is the time of the slowest of those.
	longest time.Duration
}

// patience is added to each wait. Testing Library takes a second to fail a
// query that waits, and replacing a worker takes about as long.
const patience = 1500 * time.Millisecond

// Warm makes a target's first run, in which its files are compiled. A failure
// counts only in a worker that no other test has used.
func (r *resident) Warm(target lang.Target, timeout time.Duration) error {
	used, started := r.workers.current, time.Now()
	first, err := r.harness.Observe(target, timeout)
	if err == nil && first.Ending != lang.Survived && used != nil && used == r.workers.current {
		r.workers.retire()
		first, err = r.harness.Observe(target, timeout-time.Since(started))
	}
	r.cold[target.ID], r.longest = first, max(r.longest, time.Since(started))
	r.shared[target.ID] = !r.launchOf(target).fresh
	return err
}

func (r *resident) launchOf(target lang.Target) *launch { return r.subjects[target.ID].launches[0] }

// Shared is true where a package may have kept an earlier run's result, as a
// cache or a registry does. The project's own modules are reset.
func (r *resident) Shared(target lang.Target) bool {
	return r.shared[target.ID] && r.launchOf(target).usesPackages
}

// Separate gives each of a target's later runs a worker of its own.
func (r *resident) Separate(target lang.Target) { r.launchOf(target).fresh = true }

// Observe runs a target again, to see whether it does the same in a used worker.
func (r *resident) Observe(target lang.Target, timeout time.Duration) (lang.Trial, error) {
	s, first := r.subjects[target.ID], r.cold[target.ID]
	if first.Ending != lang.Survived || len(first.Reached) == 0 {
		return first, nil
	}
	again, err := r.run(s, order{Observe: true}, min(timeout, 2*r.longest+patience))
	if err != nil {
		return first, err
	}
	slices.Sort(again.reached)
	if r.plan.ending(again).Ending != lang.Survived || slices.ContainsFunc(first.Reached, func(id int) bool {
		_, reached := slices.BinarySearch(again.reached, id)
		return !reached
	}) {
		r.Separate(target)
	}
	return first, nil
}

// Try follows a failure with a control. If that fails too, the worker is spoilt,
// perhaps by an earlier mutant, and only a run in a new one counts.
func (r *resident) Try(target lang.Target, mutant int, timeout time.Duration) (lang.Trial, error) {
	timeout += patience
	tried, err := r.harness.Try(target, mutant, timeout)
	if err != nil || tried.Ending == lang.Survived || tried.Ending == lang.TimedOut || r.launchOf(target).fresh {
		return tried, err
	}
	if r.workers.current != nil {
		if control, err := r.harness.Try(target, lang.RandomMutantID(), timeout); err != nil || control.Ending == lang.Survived {
			return tried, err
		}
	}
	r.workers.retire()
	defer r.workers.retire()
	return r.harness.Try(target, mutant, timeout)
}
