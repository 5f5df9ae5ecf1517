package pyproof

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"lattice/judge/lang"
	"lattice/judge/lang/trial"
)

// Shim conducts the experiment for the Python process that started it. It takes
// the runner's folder, and the sockets of the cold and the warm server.
func Shim(args []string) int {
	if err := conduct(args[0], args[1], args[2]); err != nil {
		fmt.Fprintln(os.Stderr, "lattice: could not try the tests against broken code:", err)
		return 1
	}
	return 0
}

func conduct(dir, coldSocket, warmSocket string) error {
	experiment, loadErr := trial.Load(dir)
	cold, coldErr := connect(coldSocket)
	warm, warmErr := connect(warmSocket)
	if err := errors.Join(loadErr, coldErr, warmErr); err != nil {
		return err
	}
	h := &harness{cold: cold, warm: warm, mutants: map[int]bool{}, routes: map[int]*route{}}
	for _, mutant := range experiment.Mutants {
		h.mutants[mutant.ID] = true
	}
	targets := experiment.Targets
	// Where the runner ends before it has collected, each cold run says why.
	hello, err := warm.greeting(experiment.Deadline)
	if err == nil {
		wanted := map[int]bool{}
		for _, id := range slices.Concat(hello.Found, hello.Broken) {
			wanted[id] = true
		}
		targets = slices.DeleteFunc(slices.Clone(targets), func(t lang.Target) bool { return !wanted[t.ID] })
	}
	if !hello.Forkable {
		h.warm = nil
	}
	if len(targets) == 0 {
		return nil
	}
	return trial.Conduct(dir, experiment, targets, h)
}

// harness chooses between two servers. The warm one forks when the tests are
// collected, which is quick. The cold one forks before any of the project is
// imported, for code that runs on import and tests that need a start of their own.
type harness struct {
	cold, warm *server
	mutants    map[int]bool
	routes     map[int]*route
}

// route is where the runs of one target go.
type route struct {
	// usual serves the mutants that the test itself reaches.
	usual *server
	// needsCold has the mutants that ran on import. It is false for those that
	// the test also reaches, until the usual server has tried them in vain.
	needsCold map[int]bool
	// last ran the latest mutant. Controls go the same way, so that they look the same.
	last *server
}

func (h *harness) Observe(target lang.Target, timeout time.Duration) (lang.Trial, error) {
	started := time.Now()
	deadline := started.Add(timeout)
	via, seen, err := h.firstRun(target, deadline)
	r := &route{usual: via, last: via, needsCold: map[int]bool{}}
	for _, id := range seen.Early {
		r.needsCold[id] = !slices.Contains(seen.Reached, id)
	}
	h.routes[target.ID] = r
	switch {
	case err != nil || seen.Ending != lang.Survived:
	case len(seen.Reached) > 0:
		seen.Reached = append(seen.Reached, seen.Early...)
	default:
		// To import a module is not to run its code, unless the test notices.
		patience := 3*time.Since(started) + coldStart
		for _, id := range seen.Early {
			if time.Now().After(deadline) {
				return lang.Trial{Ending: lang.TimedOut}, nil
			}
			tried, err := h.cold.run(target, id, patience)
			if err != nil || tried.Ending == lang.Asserted {
				seen.Reached = []int{id}
				return seen.Trial, err
			}
		}
	}
	return seen.Trial, err
}

// coldStart is the time that a cold run gets for its imports.
const coldStart = 10 * time.Second

// firstRun prefers the warm server for a test that passes there twice. One that
// fails there twice may use up something that an import made, such as a
// database file, and gets a cold start.
func (h *harness) firstRun(target lang.Target, deadline time.Time) (*server, reply, error) {
	var failure *reply
	for passes := 0; h.warm != nil; {
		seen, err := h.warm.run(target, 0, time.Until(deadline))
		if err != nil || seen.Ending == lang.Absent || seen.Ending == lang.TimedOut {
			return h.warm, seen, err
		}
		if seen.Ending != lang.Survived {
			if failure != nil {
				break
			}
			failure = &seen
		} else if failure != nil {
			failure.Detail += "\nIt passed when it was run again, so it is flaky."
			return h.warm, *failure, nil
		} else if passes++; passes == 2 || len(seen.Reached) == 0 {
			return h.warm, seen, nil
		}
	}
	seen, err := h.cold.run(target, 0, time.Until(deadline))
	return h.cold, seen, err
}

func (h *harness) Try(target lang.Target, mutant int, timeout time.Duration) (lang.Trial, error) {
	r := h.routes[target.ID]
	if h.mutants[mutant] {
		r.last = r.usual
		if r.needsCold[mutant] {
			r.last = h.cold
		}
	}
	if r.last != r.usual {
		timeout += coldStart
	}
	seen, err := r.last.run(target, mutant, timeout)
	// What the test does not notice in its own calls, it may in what they made on import.
	if _, early := r.needsCold[mutant]; early && r.last != h.cold && err == nil && seen.Ending == lang.Survived {
		r.needsCold[mutant] = true
		return h.Try(target, mutant, timeout)
	}
	return seen.Trial, err
}
