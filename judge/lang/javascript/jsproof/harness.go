package jsproof

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"lattice/judge/lang"
)

// harness finds the way to run each target, and tells how its runs ended.
type harness struct {
	plan      plan
	subjects  map[int]*subject
	processes processes
	builds    builds
}

// processes carry out orders.
type processes interface {
	run(l *launch, o order, timeout time.Duration) (*report, error)
}

// subject is a target, and the way to run it that its first run has found.
type subject struct {
	lang.Target
	// launches are those that may run it. The first is the one in use.
	launches []*launch
	selection
}

// selection narrows a file's tests to a target's.
type selection struct {
	// Stem, when set, is that of the file which must declare the test.
	Stem string
	// At, when set, tells the test from others with the same names.
	At *position
	// Company also runs the tests before it, which it depends on.
	Company bool
}

// position is the place of a declaring call, as node gives it.
type position struct {
	Line, Column int
}

// order tells a waiting process what to do.
type order struct {
	// Secret marks the records that come from our script.
	Secret string
	// Launch is the place of the file among those that a worker was told of.
	Launch int
	Names  []string
	selection
	Mutant    int
	Observe   bool
	Switch    string
	Rewritten map[string]string
}

// Observe also settles how the target's later trials are run.
func (h *harness) Observe(target lang.Target, timeout time.Duration) (lang.Trial, error) {
	s, deadline := h.subjects[target.ID], time.Now().Add(timeout)
	first, err := h.locate(s, deadline)
	if err != nil || first.Ending == lang.Survived || first.Ending == lang.TimedOut {
		return first, err
	}
	s.Company = true
	second, err := h.locate(s, deadline)
	if s.Company = second.Ending == lang.Survived; s.Company {
		return second, err
	}
	return first, err
}

// locate observes a target in the first of its launches that declares it.
func (h *harness) locate(s *subject, deadline time.Time) (lang.Trial, error) {
	for {
		if s.Stem = ""; stem(s.launches[0].Entry) != stem(s.File) {
			s.Stem = stem(s.File)
		}
		seen, err := h.run(s, order{Observe: true}, time.Until(deadline))
		if err != nil {
			return lang.Trial{}, err
		}
		switch more, err := h.trace(s.launches[0], seen.loaded, deadline); {
		case err != nil:
			return lang.Trial{}, err
		case more:
		case len(seen.declared) == 0 && len(s.launches) > 1:
			s.launches = s.launches[1:]
		case len(seen.declared) > 1 && s.At == nil:
			s.At = h.choose(s, seen.declared)
		default:
			trial := h.plan.ending(seen)
			trial.Reached, trial.Spawned = seen.reached, seen.spawned || h.ranUnbroken(s.launches[0], seen.loaded)
			return trial, nil
		}
	}
}

// choose tells tests with one title apart by their line, or by their order
// where a compiler has moved them.
func (h *harness) choose(s *subject, declared []position) *position {
	slices.SortFunc(declared, func(a, b position) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	i := slices.IndexFunc(declared, func(at position) bool { return at.Line == s.Line })
	// Jest and Vitest, which have no arguments to launch with, follow source maps.
	asWritten := strings.HasSuffix(s.File, "js") || s.launches[0].Args == nil
	if i < 0 || !h.plan.isCommitted(s.launches[0].Entry) || !asWritten {
		i = min(h.plan.Ordinals[s.ID], len(declared)-1)
	}
	return &declared[i]
}

// Try runs a target that has been observed.
func (h *harness) Try(target lang.Target, mutant int, timeout time.Duration) (lang.Trial, error) {
	seen, err := h.run(h.subjects[target.ID], order{Mutant: mutant}, timeout)
	if err != nil {
		return lang.Trial{}, err
	}
	return h.plan.ending(seen), nil
}

func (h *harness) run(s *subject, o order, timeout time.Duration) (*report, error) {
	o.Names, o.selection, o.Switch, o.Rewritten = s.Names, s.selection, h.plan.Switch, h.plan.Rewritten
	return h.processes.run(s.launches[0], o, timeout)
}
