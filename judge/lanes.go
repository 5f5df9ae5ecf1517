package judge

import (
	"cmp"
	"slices"

	"lattice/judge/evidence"
	"lattice/judge/gate"
)

// lanes holds the state of each project's commands, by its name, so that a
// failure in one does not stop another. The empty name is the repository's own.
type lanes struct {
	states map[string]gate.Earlier
	tests  []gate.TestRun
}

// add notes a step that has ended. Faulted means that the judge could not run it, and
// leftOut that it runs tests, and the user chose not to run it.
func (l *lanes) add(project string, outcome gate.Outcome, faulted, leftOut bool) {
	state := l.states[project]
	state.Recorded, state.Doubt = state.Recorded || outcome.Recorded, cmp.Or(outcome.Doubt, state.Doubt)
	if faulted || outcome.Status == evidence.StatusFail {
		state.Stopped = outcome.Name
	}
	if leftOut {
		state.LeftOut = outcome.Name
	}
	l.states[project], l.tests = state, append(l.tests, outcome.Tests...)
}

// joined is the state of some projects' commands and the repository's own, with every test that ran.
func (l *lanes) joined(projects ...string) gate.Earlier {
	all := gate.Earlier{Tests: l.tests}
	for _, name := range slices.Concat([]string{""}, projects) {
		state := l.states[name]
		all.Stopped, all.LeftOut, all.Doubt = cmp.Or(all.Stopped, state.Stopped), cmp.Or(all.LeftOut, state.LeftOut), cmp.Or(all.Doubt, state.Doubt)
		all.Recorded = all.Recorded || state.Recorded
	}
	return all
}
